// Makes an op of another's gradient.
#include "array/fail.h"
#include "array/layout.h"
#include "ops/Invocation.h"
#include "ops/building/building.h"
#include "ops/building/compute.h"
#include "ops/builtInOps.h"
#include "ops/gradients/CheckedBackward.h"
#include "ops/gradients/arrays.h"
#include "ops/gradients/declared.h"

namespace tandem::internal {
namespace {

class IntoOutputs final : public CheckedBackward {
 public:
  IntoOutputs(const OpDeclaration& op, const Context& forward, const Context& own, const NDArray& dOut)
      : CheckedBackward(op, forward, {dOut}), own_(own) {}

  bool needs(int input) const override { return input < own_.outputCount(); }

 private:
  void take(int input, NDArray gradient) override { own_.output(input).assign(gradient); }

  const Context& own_;
};

// The forward call that a call of the gradient stands for. 16-bit floats are widened, so that they are rounded once.
struct Forward {
  Forward(const std::string& name, const Context& call, bool forShape)
      : op(builtInOp(name)),
        type(computeTypeOf(call.promotedType())),
        arguments{call.tArgs(), call.iArgs(), call.bArgs()} {
    for (int i = 0; i + 1 < call.inputCount(); ++i)
      inputs.push_back(forShape ? standIn(type, call.input(i).shape()) : inType(call.input(i), type));
  }

  Shape outputShape() const { return op.outputShapes(inputs, arguments.t, arguments.i, arguments.b)[0].extents(); }

  const DeclarableOp& op;
  DataType type;
  Arguments arguments;
  std::vector<NDArray> inputs;
};

}  // namespace

OpDeclaration explicitGradientOf(const OpDeclaration& forward, const Accuracy& accuracy) {
  OpDeclaration op{.name = forward.name + "_bp",
                   .doc = "The gradient of " + forward.name + " with respect to each of its inputs. dOut comes last, " +
                          "and broadcasts to its result.",
                   .accuracy = accuracy,
                   .inputs = forward.inputs,
                   .outputs = {},
                   .tArgs = forward.tArgs,
                   .iArgs = forward.iArgs,
                   .bArgs = forward.bArgs,
                   .promotion = Promotion::FLOAT};
  for (OpInput& input : op.inputs) {
    input.types = TND_TYPE_SET(TND_FLOAT_TYPES);
    op.outputs.push_back("d" + input.name);
  }
  op.inputs.push_back({"dOut", TND_TYPE_SET(TND_FLOAT_TYPES)});
  // With an optional input left out, dOut takes its place.
  if (forward.inputs.back().arity == Arity::OPTIONAL) {
    std::swap(op.inputs.back().arity, op.inputs[forward.inputs.size() - 1].arity);
    op.outputs = {"gradients"};
    op.anyOutputCount = true;
  }
  op.shape = [name = forward.name](Context& call) {
    const NDArray& dOut = call.input(call.inputCount() - 1);
    if (const Shape result = Forward(name, call, true).outputShape(); !broadcastsTo(extentsOf(dOut), result))
      fail(Status::BAD_SHAPE, "dOut ", dOut.shape(), " does not broadcast to the result's shape ", result);
    for (int i = 0; i + 1 < call.inputCount(); ++i) call.declareOutput(call.input(i).shape(), call.promotedType());
  };
  return seenThrough(composite(std::move(op), [name = forward.name](const Context& call) {
    const Forward given(name, call, false);
    const auto& [t, i, b, d, s, where] = given.arguments;
    const Keep keep = given.op.declaration().gradient.keep;
    const NDArray result = keep == Keep::ALL || keep == Keep::OUTPUTS ? given.op.evaluate(given.inputs, t, i, b)[0]
                                                                      : standIn(given.type, given.outputShape());
    const NDArray dOut = inType(call.input(call.inputCount() - 1), given.type).broadcastTo(result.shape());
    Invocation replayed(given.op, listOf(pointersTo(given.inputs)), given.arguments);
    replayed.replay({&result}, given.type, [&] { IntoOutputs(given.op.declaration(), replayed, call, dOut).run(); });
  }));
}

}  // namespace tandem::internal
