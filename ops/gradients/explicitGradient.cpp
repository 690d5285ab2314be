#include "ops/gradients/explicitGradient.h"

#include "array/fail.h"
#include "array/layout.h"
#include "ops/dispatch/Call.h"
#include "ops/gradients/CheckedBackward.h"
#include "ops/gradients/arrays.h"
#include "ops/schema/builtInOps.h"

namespace tandem::internal {
namespace {

// Collects a rule's results in the outputs of the `_bp` op.
class CollectedBackward final : public CheckedBackward {
 public:
  CollectedBackward(const BoundCall& forward, const Context& own, const NDArray& dOut)
      : CheckedBackward(forward, {dOut}), results_(own.outputCount(), NDArray(0)), own_(own) {}

  bool needs(int input) const override { return input < own_.outputCount(); }

  // Only once the rule has returned is it known which of its arrays nothing else refers to.
  std::vector<NDArray> takeResults() {
    for (int input = 0; NDArray & result : results_) {
      if (!isOwned(result) || result.dataType() != own_.promotedType() || !result.isSameShape(own_.input(input)))
        result = own_.newOutput(input).assign(result);
      ++input;
    }
    return std::move(results_);
  }

 private:
  void take(int input, NDArray gradient) override { results_[input] = std::move(gradient); }

  std::vector<NDArray> results_;
  const Context& own_;
};

// The forward call that a call of the `_bp` op stands for. 16-bit floats are widened, so that they are rounded once.
struct ForwardCall {
  ForwardCall(const std::string& name, const Context& call, bool withValues, bool widens = true)
      : op(builtInOp(name)),
        type(widens ? computeTypeOf(call.promotedType()) : call.promotedType()),
        arguments(argumentsOf(call)) {
    for (int i = 0; i + 1 < call.inputCount(); ++i)
      inputs.push_back(withValues ? asType(call.input(i), type) : nanPlaceholder(type, call.input(i).shape()));
  }

  // The two ops declare the same arguments, and in these none that a call can skip lacks a default.
  static Arguments argumentsOf(const Context& call) {
    return {.t = {call.tArgs()}, .i = {call.iArgs()}, .b = {call.bArgs()}, .isByName = true};
  }

  Shape outputShape() const { return Call(op, listOf(pointersTo(inputs)), arguments).outputShapes()[0].extents(); }

  // Returns the forward result if the rule reads it, and otherwise a placeholder.
  NDArray output() const {
    const Keep keep = op.declaration().gradient.keep;
    if (keep != Keep::ALL && keep != Keep::OUTPUTS) return nanPlaceholder(type, outputShape());
    Call call(op, listOf(pointersTo(inputs)), arguments);
    call.run();
    return call.takeResult(0);
  }

  const DeclarableOp& op;
  DataType type;
  Arguments arguments;
  std::vector<NDArray> inputs;
};

void declareGradients(const std::string& name, Context& call) {
  const NDArray& dOut = call.input(call.inputCount() - 1);
  if (const Shape result = ForwardCall(name, call, false).outputShape(); !broadcastsTo(extentsOf(dOut), result))
    fail(Status::BAD_SHAPE, "dOut ", dOut.shape(), " does not broadcast to the result's shape ", result);
  for (int i = 0; i + 1 < call.inputCount(); ++i) call.declareOutput(call.input(i).shape(), call.promotedType());
}

// Returns nothing if the fused kernel is wanted and does not suit the call.
std::optional<std::vector<NDArray>> gradientsOf(const ForwardCall& forward, const Context& call, bool isFused) {
  const NDArray output = isFused ? nanPlaceholder(forward.type, forward.outputShape()) : forward.output();
  BoundCall restored(forward.op, listOf(pointersTo(forward.inputs)), forward.arguments);
  restored.restore({&output}, forward.type);
  if (isFused && !CheckedBackward::suitsFused(restored)) return {};
  CollectedBackward backward(restored, call,
                             asType(call.input(call.inputCount() - 1), forward.type).broadcastTo(output.shape()));
  if (isFused) backward.useFused();
  backward.run();
  return backward.takeResults();
}

OpResults runRule(const std::string& name, const Context& call) {
  std::optional<std::vector<NDArray>> gradients;
  // Only devices have such kernels, and the CPU's small calls should not pay for asking.
  if (!LaunchContext::current().isCpu() && builtInOp(name).declaration().gradient.fused.suits)
    gradients = gradientsOf(ForwardCall(name, call, true, /*widens=*/false), call, true);
  if (!gradients) gradients = gradientsOf(ForwardCall(name, call, true), call, false);
  return std::move(gradients).value_or(std::vector<NDArray>());
}

}  // namespace

OpDeclaration explicitGradientOf(const OpDeclaration& forward, const Accuracy& accuracy) {
  constexpr DataTypeSet kFloats = TND_TYPE_SET(TND_FLOAT_TYPES);
  OpDeclaration op{
      .name = forward.name + "_bp",
      .doc = "The gradient of " + forward.name + " with respect to each of its inputs. dOut broadcasts to its result.",
      .family = "Gradients",
      .accuracy = accuracy,
      .outputs = {},
      .tArgs = forward.tArgs,
      .iArgs = forward.iArgs,
      .bArgs = forward.bArgs,
      .promotion = Promotion::FLOAT,
      .shape = [name = forward.name](Context& call) { declareGradients(name, call); },
      .composite = [name = forward.name](const Context& call) { return runRule(name, call); },
  };
  for (const OpInput& input : forward.inputs) {
    op.inputs.push_back({input.name, kFloats, input.arity});
    op.outputs.push_back("d" + input.name);
  }
  op.inputs.push_back({"dOut", kFloats});
  if (forward.inputs.back().arity == Arity::OPTIONAL) {
    op.outputs = {"gradients"};
    op.anyOutputCount = true;
  }
  return op;
}

}  // namespace tandem::internal
