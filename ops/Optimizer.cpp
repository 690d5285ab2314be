#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/Optimizer.h>
#include <tandem/ops/creation.h>

#include <algorithm>
#include <map>
#include <set>

#include "array/fail.h"
#include "array/overlap.h"
#include "ops/schema/BoundCall.h"
#include "ops/schema/builtInOps.h"

namespace tandem {
namespace {

using namespace internal;

constexpr const char* kStepsName = "optimizer.steps";

const DeclarableOp& updateOf(std::string_view method) {
  if (!std::set<std::string_view>{"sgd", "adam", "adamw", "rmsprop", "adagrad"}.contains(method))
    fail(Status::BAD_PARAMS, "an optimizer's method must be sgd, adam, adamw, rmsprop or adagrad, not '", method, "'");
  return builtInOp(text(method, "_update"));
}

}  // namespace

Optimizer::Optimizer(std::string_view method, NamedArrays parameters, std::vector<NamedArgument> settings)
    : op_(&updateOf(method)), settings_(std::move(settings)) {
  check(settings_);
  for (auto& [name, parameter] : parameters) {
    if (!isFloat(parameter.dataType()) || parameter.isReadOnly())
      fail(Status::BAD_INPUT, "parameter '", name, "' must be of floats, and not read-only");
    if (name.starts_with("optimizer.") || std::ranges::count(names_, name) > 0)
      fail(Status::BAD_INPUT, "the name '", name, "' is repeated, or starts with 'optimizer.'");
    const DataType type = parameter.dataType() == DataType::FLOAT64 ? DataType::FLOAT64 : DataType::FLOAT32;
    std::vector arrays{parameter};
    while (arrays.size() < op_->declaration().outputs.size()) arrays.push_back(ops::fill(parameter.shape(), 0, type));
    names_.push_back(std::move(name));
    arrays_.push_back(std::move(arrays));
  }
  const std::vector<NDArray> all = this->parameters();
  if (const auto pair = firstOverlap(listOf(pointersTo(all))))
    fail(Status::BAD_INPUT, "parameters '", names_[pair->first], "' and '", names_[pair->second], "' share elements");
}

std::vector<NDArray> Optimizer::parameters() const {
  std::vector<NDArray> all(arrays_.size());
  std::ranges::transform(arrays_, all.begin(), [](const auto& arrays) { return arrays[0]; });
  return all;
}

std::vector<NamedArgument> Optimizer::withStep(std::vector<NamedArgument> settings) const {
  if (!op_->declaration().iArgs.empty()) settings.emplace_back("step", steps_ + 1);
  return settings;
}

void Optimizer::check(const std::vector<NamedArgument>& settings) const {
  op_->outputShapesNamed(std::vector<NDArray>(op_->declaration().inputs.size()), withStep(settings));
}

void Optimizer::set(const NamedArgument& setting) {
  std::vector<NamedArgument> changed = settings_;
  std::erase_if(changed, [&](const NamedArgument& other) { return other.name == setting.name; });
  changed.push_back(setting);
  check(changed);
  settings_ = std::move(changed);
}

void Optimizer::step(List<NDArray> gradients) {
  if (gradients.size() != arrays_.size())
    fail(Status::BAD_ARGUMENTS, "the optimizer has ", arrays_.size(), " parameters, but got ", gradients.size(),
         " gradients");
  for (size_t i = 0; i < gradients.size(); ++i) {
    if (isFloat(gradients[i].dataType()) && gradients[i].isSameShape(arrays_[i][0])) continue;
    fail(Status::BAD_INPUT, "the gradient of '", names_[i], "' must be of floats and have shape ",
         arrays_[i][0].shape(), ", but is ", gradients[i].dataType(), ' ', gradients[i].shape());
  }
  const std::vector<NamedArgument> arguments = withStep(settings_);
  for (size_t i = 0; i < gradients.size(); ++i) {
    std::vector<NDArray> inputs = arrays_[i];
    inputs.insert(inputs.begin() + 1, gradients[i]);
    op_->executeNamed(inputs, arrays_[i], arguments);
  }
  ++steps_;
}

Optimizer::NamedArrays Optimizer::state() const {
  NamedArrays all;
  for (size_t i = 0; i < arrays_.size(); ++i) {
    all.emplace_back(names_[i], arrays_[i][0]);
    for (size_t n = 1; n < arrays_[i].size(); ++n)
      all.emplace_back(text("optimizer.", names_[i], '.', op_->declaration().inputs[n + 1].name), arrays_[i][n]);
  }
  all.emplace_back(kStepsName, NDArrayFactory::scalar(steps_));
  return all;
}

void Optimizer::restore(const NamedArrays& checkpoint) {
  const std::map<std::string, NDArray> saved(checkpoint.begin(), checkpoint.end());
  const NamedArrays own = state();
  for (const auto& [name, array] : own) {
    const auto found = saved.find(name);
    if (found == saved.end()) fail(Status::BAD_INPUT, "the checkpoint has no array '", name, "'");
    if (!found->second.isSameShape(array) || found->second.dataType() != array.dataType()) {
      fail(Status::BAD_INPUT, "the checkpoint's '", name, "' is ", found->second.dataType(), ' ', found->second.shape(),
           ", and not ", array.dataType(), ' ', array.shape());
    }
  }
  const auto steps = saved.at(kStepsName).e<int64_t>();
  if (steps < 0 || steps > INT64_MAX / 2) fail(Status::BAD_INPUT, "the checkpoint's count of steps is ", steps);
  for (const auto& [name, array] : own) array.assign(saved.at(name));
  steps_ = steps;
}

}  // namespace tandem
