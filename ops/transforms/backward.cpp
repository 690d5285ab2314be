// The backward half of a Recording.
#include <tandem/ops/copying.h>
#include <tandem/ops/creation.h>

#include <algorithm>

#include "array/fail.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/InterceptorStack.h"
#include "ops/gradients/CheckedBackward.h"
#include "ops/gradients/arrays.h"
#include "ops/helpers/FloatEnvironment.h"
#include "ops/schema/promotion.h"
#include "ops/transforms/Recording.h"
#include "ops/transforms/threadTapes.h"

namespace tandem::internal {

class Recording::NodeBackward final : public CheckedBackward, public InterceptedGradient {
 public:
  NodeBackward(Recording& recording, const TapeNode& node, const BoundCall& call,
               std::vector<std::optional<NDArray>> dOuts)
      : CheckedBackward(call, std::move(dOuts)), recording_(recording), node_(node) {}

  // Interceptors see the rule's own gradients, so they are added to those of other nodes only afterwards.
  void runIntercepted() {
    if (first_ == nullptr) return run();
    for (const std::optional<NDArray>& gradient : dOuts()) {
      if (gradient) outputGradients_.push_back(*gradient);
    }
    proceed();
    if (!hasRun_) fail(Status::KERNEL_FAILURE, op().name(), ": an interceptor returned, though the rule has not run");
    outputGradients_.clear();
    for (size_t i = 0; i < takers_.size(); ++i) add(takers_[i], std::move(inputGradients_[i]));
  }

  bool needs(int input) const override {
    return static_cast<size_t>(input) < node_.inputs.size() && recording_.leadsToSource(node_.inputs[input].version);
  }

 private:
  const DeclarableOp& op() const override { return node_.within != nullptr ? *node_.within : *node_.op; }
  List<NDArray> outputGradients() const override { return outputGradients_; }
  List<NDArray> inputGradients() const override { return inputGradients_; }

  void proceed() override {
    if (Interceptor* interceptor = next_) {
      const InterceptorStack::StartAt older(next_ = InterceptorStack::after(*interceptor));
      return interceptor->onGradient(*this);
    }
    if (std::exchange(hasStarted_, true))
      fail(Status::KERNEL_FAILURE, op().name(), ": an interceptor tried to run the rule twice");
    const InterceptorStack::StartAt all(first_);
    run();
    hasRun_ = true;
  }

  void take(int input, NDArray gradient) override {
    if (first_ == nullptr) return add(input, std::move(gradient));
    takers_.push_back(input);
    inputGradients_.push_back(std::move(gradient));
  }

  void add(int input, NDArray gradient) {
    const Slot& slot = node_.inputs[input];
    recording_.versions_[slot.version].gradient.add(slot.geometry, std::move(gradient));
  }

  Recording& recording_;
  const TapeNode& node_;
  Interceptor* const first_ = InterceptorStack::ofThisThread().first();
  Interceptor* next_ = first_;
  bool hasStarted_ = false;
  bool hasRun_ = false;
  std::vector<NDArray> outputGradients_;
  std::vector<NDArray> inputGradients_;
  std::vector<int> takers_;
};

namespace {

std::vector<NDArray> arraysOf(const TapeNode& node, const std::vector<Slot>& slots, const char* role) {
  std::vector<NDArray> arrays;
  arrays.reserve(slots.size());
  for (const Slot& slot : slots) {
    if (slot.kept && slot.kept->dataBuffer()->writeCount() != slot.keptAt) {
      fail(Status::BAD_INPUT, node.within != nullptr ? node.within->name() + ": " : "", node.op->name(), ": its ", role,
           " ", arrays.size(), " was changed in place after the tape saved it for the gradient");
    }
    arrays.push_back(slot.kept ? *slot.kept
                               : nanPlaceholder(slot.geometry.info.dataType(), slot.geometry.info.extents()));
  }
  return arrays;
}

// Makes them those of the same call on float32, from operands that are rounded as the call itself rounded them.
void widen(const TapeNode& node, std::vector<NDArray>& inputs, std::vector<NDArray>& outputs) {
  const DataType type = outputs[0].dataType();
  for (NDArray& input : inputs) {
    if (!input.isWeakScalar()) {
      input = widened(input);
    } else if (isFloat(input.dataType()) && isInNormalRange(input, type)) {
      input = NDArray(type == DataType::FLOAT16 ? float{input.e<float16>()} : float{input.e<bfloat16>()});
    }
  }
  if (const Keep keep = node.op->declaration().gradient.keep; keep != Keep::ALL && keep != Keep::OUTPUTS) {
    for (NDArray& output : outputs) output = nanPlaceholder(computeTypeOf(output.dataType()), output.shape());
    return;
  }
  const Arguments arguments = node.arguments.view();
  Call call(*node.op, listOf(pointersTo(inputs)), arguments);
  call.run();
  outputs = call.takeResults();
}

// A fused kernel needs the inputs. A gradient that has come in float32 is not rounded to 16 bits for it.
bool mayBeFused(const TapeNode& node, const std::vector<std::optional<NDArray>>& dOuts) {
  const std::optional<NDArray>& dOut = dOuts[0];
  return node.op->declaration().gradient.fused.suits && dOut &&
         dOut->dataType() == node.outputs[0].geometry.info.dataType() &&
         std::ranges::all_of(node.inputs, [](const Slot& slot) { return slot.kept.has_value(); });
}

}  // namespace

void Recording::backward(const TapeNode& node) {
  std::vector<std::optional<NDArray>> dOuts(node.outputs.size());
  for (size_t o = dOuts.size(); o-- > 0;) {
    const Slot& slot = node.outputs[o];
    if (slot.version == kUntracked) continue;
    Version& version = versions_[slot.version];
    BufferGradient gradient = version.isSource ? version.gradient : std::exchange(version.gradient, {});
    std::optional<NDArray>& dOut = dOuts[o];
    dOut = gradient.at(slot.geometry);
    if (!leadsToSource(slot.replaced)) continue;
    // A view would make clear() copy all of the gradient, for each row that was written.
    if (dOut && !gradient.isOnlyAt(slot.geometry)) dOut = dOut->dup();
    // What the op did not write has come through from before it.
    gradient.clear(slot.geometry);
    versions_[slot.replaced].gradient.merge(std::move(gradient));
  }
  if (std::ranges::none_of(dOuts, &std::optional<NDArray>::has_value) ||
      std::ranges::none_of(node.inputs, [&](const Slot& slot) { return leadsToSource(slot.version); }))
    return;

  std::vector<NDArray> inputs = arraysOf(node, node.inputs, "input");
  std::vector<NDArray> outputs = arraysOf(node, node.outputs, "output");
  const Arguments arguments = node.arguments.view();
  const FloatEnvironment environment;
  if (mayBeFused(node, dOuts)) {
    BoundCall call(*node.op, listOf(pointersTo(inputs)), arguments);
    call.restore(listOf(pointersTo(outputs)), node.promoted);
    if (CheckedBackward::suitsFused(call)) {
      NodeBackward fused(*this, node, call, std::move(dOuts));
      fused.useFused();
      return fused.runIntercepted();
    }
  }
  if (node.isWidened) widen(node, inputs, outputs);
  BoundCall call(*node.op, listOf(pointersTo(inputs)), arguments);
  call.restore(listOf(pointersTo(outputs)), node.isWidened && node.promoted ? DataType::FLOAT32 : node.promoted);
  NodeBackward(*this, node, call, std::move(dOuts)).runIntercepted();
}

std::vector<NDArray> Recording::gradient(List<NDArray> targets, List<NDArray> sources, List<NDArray> seeds) {
  for (const NDArray& source : sources) {
    Version& version = versions_[currentOf(source)];
    version.isSource = version.leadsToSource = true;
  }
  for (const TapeNode& node : nodes_) {
    const bool leads = std::ranges::any_of(node.inputs, [&](const Slot& slot) { return leadsToSource(slot.version); });
    for (const Slot& slot : node.outputs) {
      if (slot.version != kUntracked) versions_[slot.version].leadsToSource |= leads || leadsToSource(slot.replaced);
    }
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    if (const int64_t version = currentOf(targets[i]); version != kUntracked)
      versions_[version].gradient.add(ViewGeometry(targets[i]), seeds[i]);
  }
  for (; !nodes_.empty(); nodes_.pop_back()) backward(nodes_.back());
  if (std::ranges::any_of(versions_,
                          [](const Version& version) { return version.isLost && !version.gradient.isZero(); })) {
    fail(
        Status::BAD_INPUT,
        "the target comes of an array that was computed from a watched one on another thread or through raw pointers, ",
        "which a tape cannot record. Compute it with ops on the tape's thread; or for a constant, take its "
        "stop_gradient");
  }
  for (const NDArray& source : sources) versions_[currentOf(source)].gradient.expect(ViewGeometry(source));

  std::vector<NDArray> results;
  results.reserve(sources.size());
  for (const NDArray& source : sources) {
    std::optional<NDArray> gradient = versions_[currentOf(source)].gradient.at(ViewGeometry(source));
    results.push_back(gradient ? asType(*gradient, source.dataType()) : ops::zeros_as(source));
  }
  clear();
  for (size_t i = 0; i < results.size(); ++i) {
    // To an outer tape it is a function of its source, even where that is a constant one.
    if (isRecording()) results[i] = ops::assign(sources[i], results[i]);
    if (!isOwned(results[i])) results[i] = results[i].dup();
  }
  return results;
}

}  // namespace tandem::internal
