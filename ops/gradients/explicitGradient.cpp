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
      : CheckedBackward(forward, {dOut}), results(own.outputCount()), own_(own) {}

  bool needs(int input) const override { return input < own_.outputCount(); }

  std::vector<NDArray> results;

 private:
  void take(int input, NDArray gradient) override {
    const bool isUsable = isOwned(gradient) && gradient.dataType() == own_.promotedType();
    results[input] = isUsable ? std::move(gradient) : NDArray(own_.newOutput(input).assign(gradient));
  }

  const Context& own_;
};

// The forward call that a call of the `_bp` op stands for. 16-bit floats are widened, so that they are rounded once.
struct ForwardCall {
  ForwardCall(const std::string& name, const Context& call, bool withValues)
      : op(builtInOp(name)), type(computeTypeOf(call.promotedType())), arguments(argumentsOf(call)) {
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

OpResults runRule(const std::string& name, const Context& call) {
  const ForwardCall forward(name, call, true);
  const NDArray output = forward.output();
  BoundCall restored(forward.op, listOf(pointersTo(forward.inputs)), forward.arguments);
  restored.restore({&output}, forward.type);
  CollectedBackward backward(restored, call,
                             asType(call.input(call.inputCount() - 1), forward.type).broadcastTo(output.shape()));
  backward.run();
  return std::move(backward.results);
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
