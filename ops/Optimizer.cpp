#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/Optimizer.h>
#include <tandem/ops/compile.h>
#include <tandem/ops/creation.h>

#include <algorithm>
#include <map>
#include <set>

#include "array/fail.h"
#include "array/overlap.h"
#include "ops/compiler/hostSteps.h"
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

struct Optimizer::Schedule {
  std::vector<NamedArgument> withStep(std::vector<NamedArgument> given) const {
    if (!op->declaration().iArgs.empty()) given.emplace_back("step", steps + 1);
    return given;
  }

  void check(const std::vector<NamedArgument>& given) const {
    op->outputShapesNamed(std::vector<NDArray>(op->declaration().inputs.size()), withStep(given));
  }

  // The arrays are the gradients, and then each parameter with its states.
  void step(List<NDArray> arrays) {
    const size_t each = op->declaration().outputs.size();
    const size_t count = arrays.size() / (each + 1);
    const std::vector<NamedArgument> arguments = withStep(settings);
    for (size_t i = 0; i < count; ++i) {
      const List<NDArray> own = arrays.subspan(count + i * each, each);
      std::vector<NDArray> inputs(own.begin(), own.end());
      inputs.insert(inputs.begin() + 1, arrays[i]);
      op->executeNamed(inputs, own, arguments);
    }
    ++steps;
  }

  const DeclarableOp* op;
  std::vector<NamedArgument> settings;
  int64_t steps = 0;
};

Optimizer::Optimizer(std::string_view method, NamedArrays parameters, std::vector<NamedArgument> settings)
    : schedule_(std::make_shared<Schedule>(Schedule{&updateOf(method), std::move(settings)})) {
  forbidReplay("it makes an Optimizer");
  schedule_->check(schedule_->settings);
  for (auto& [name, parameter] : parameters) {
    if (!isFloat(parameter.dataType()) || parameter.isReadOnly())
      fail(Status::BAD_INPUT, "parameter '", name, "' must be of floats, and not read-only");
    if (name.starts_with("optimizer.") || std::ranges::count(names_, name) > 0)
      fail(Status::BAD_INPUT, "the name '", name, "' is repeated, or starts with 'optimizer.'");
    const DataType type = parameter.dataType() == DataType::FLOAT64 ? DataType::FLOAT64 : DataType::FLOAT32;
    std::vector arrays{parameter};
    while (arrays.size() < schedule_->op->declaration().outputs.size())
      arrays.push_back(ops::fill(parameter.shape(), 0, type));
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

Optimizer::Optimizer(const Optimizer& other)
    : schedule_(std::make_shared<Schedule>(*other.schedule_)), names_(other.names_), arrays_(other.arrays_) {
  forbidReplay("it copies an Optimizer");
}

// The schedule is a new one, so that no trace of a step on the former arrays is replayed.
Optimizer& Optimizer::operator=(const Optimizer& other) {
  if (this == &other) return *this;
  Optimizer copy(other);
  schedule_ = std::move(copy.schedule_);
  names_ = std::move(copy.names_);
  arrays_ = std::move(copy.arrays_);
  return *this;
}

int64_t Optimizer::steps() const {
  forbidReplay("it reads an Optimizer's count of steps");
  return schedule_->steps;
}

void Optimizer::set(const NamedArgument& setting) {
  forbidReplay("it changes an Optimizer's setting");
  std::vector<NamedArgument> changed = schedule_->settings;
  std::erase_if(changed, [&](const NamedArgument& other) { return other.name == setting.name; });
  changed.push_back(setting);
  schedule_->check(changed);
  schedule_->settings = std::move(changed);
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
  Arrays all(gradients.begin(), gradients.end());
  for (const Arrays& own : arrays_) all.insert(all.end(), own.begin(), own.end());
  replayWhileAlive(schedule_);
  const auto takeStep = [known = std::weak_ptr(schedule_)](const Arrays& arrays) {
    if (const auto schedule = known.lock()) schedule->step(arrays);
  };
  atEachCall(takeStep, all, gradients.size());
}

Optimizer::NamedArrays Optimizer::state() const {
  NamedArrays all;
  for (size_t i = 0; i < arrays_.size(); ++i) {
    all.emplace_back(names_[i], arrays_[i][0]);
    for (size_t n = 1; n < arrays_[i].size(); ++n)
      all.emplace_back(text("optimizer.", names_[i], '.', schedule_->op->declaration().inputs[n + 1].name),
                       arrays_[i][n]);
  }
  all.emplace_back(kStepsName, NDArrayFactory::scalar(steps()));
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
  forbidReplay("it restores an Optimizer");
  schedule_->steps = steps;
}

}  // namespace tandem
