#include <tandem/ops/arithmetic.h>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/declarable/building.h"
#include "ops/declarable/families.h"
#include "ops/declarable/typedCall.h"

namespace tandem {
namespace internal {
namespace {

void multiplyBpShape(Context& context) {
  const Shape product = context.broadcastShape(0, 2);
  const NDArray& dOut = context.input(2);
  if (!broadcastsTo(extentsOf(dOut), product)) {
    fail(Status::BAD_SHAPE, "dOut ", dOut.shape(), " does not broadcast to the product's shape ", product);
  }
  // Broadcasting two views can describe more elements than any array has.
  std::ignore = ShapeInfo(context.promotedType(), product);
  context.declareOutput(context.input(0).shape(), context.promotedType());
  context.declareOutput(context.input(1).shape(), context.promotedType());
}

void multiplyBp(const Context& context) {
  const Shape product = context.broadcastShape(0, 2);
  const int64_t length = ShapeInfo(context.promotedType(), product).length();
  const NDArray& dOut = context.input(2);

  const NDArray* operands[LoopPlan::kMaxOperands] = {&dOut};
  SumTerm terms[2];
  int count = 0;
  bool sums = length == 0;
  for (int side = 0; side < 2; ++side) {
    if (!static_cast<const Invocation&>(context).wants(side)) continue;
    terms[count] = {.factor = 2 * count + 1, .target = 2 * count + 2};
    operands[terms[count].factor] = &context.input(1 - side);
    operands[terms[count++].target] = &context.output(side);
    sums = sums || context.output(side).lengthOf() != length;
  }
  if (sums) {
    sumArrays(context, product, std::span(operands, 2 * count + 1), std::span(terms, count), context.promotedType());
  } else if (count == 1) {
    mapArrays<math::Multiply>(context, std::span(operands, 3));
  } else {
    mapArrays<math::MultiplyBp>(context,
                                {&context.input(0), &context.input(1), &dOut, &context.output(0), &context.output(1)});
  }
}

OpDeclaration multiplyBpOp() {
  constexpr DataTypeSet kNumeric = TND_TYPE_SET(TND_NUMERIC_TYPES);
  return withHelper(
      {
          .name = "multiply_bp",
          .doc = "The gradients of x * y, each summed back to its operand's shape.",
          .inputs = {{"x", kNumeric}, {"y", kNumeric}, {"dOut", kNumeric}},
          .outputs = {"dx", "dy"},
          .promotion = Promotion::COMMON,
          .inPlace = true,
          .shape = multiplyBpShape,
      },
      multiplyBp);
}

int outputFor(ops::Operand operand) { return operand == ops::Operand::X ? 0 : 1; }

constexpr Arguments kNoArguments;

}  // namespace

std::vector<OpDeclaration> arithmeticOps() {
  using enum Integers;
  return {
      elementwiseOp<math::Add, COMPUTE>("add", {"x", "y"}, "x + y. For bools it is x or y."),
      elementwiseOp<math::Subtract, COMPUTE_BUT_NOT_BOOL>("subtract", {"x", "y"}, "x - y."),
      elementwiseOp<math::Multiply, COMPUTE>("multiply", {"x", "y"}, "x * y. For bools it is x and y."),
      elementwiseOp<math::Divide>("divide", {"x", "y"}, "x / y, as true division."),
      multiplyBpOp(),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::Invocation;
using internal::kNoArguments;

TND_DEFINE_BINARY(add, x, y);
TND_DEFINE_BINARY(subtract, x, y);
TND_DEFINE_BINARY(multiply, x, y);
TND_DEFINE_BINARY(divide, x, y);

std::pair<NDArray, NDArray> multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut) {
  Invocation call(builtIn<"multiply_bp">(), {&x, &y, &dOut}, kNoArguments);
  call.run(std::nullopt);
  return {call.takeResult(0), call.takeResult(1)};
}

void multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, const NDArray& dx, const NDArray& dy) {
  const NDArray* const outputs[] = {&dx, &dy};
  Invocation(builtIn<"multiply_bp">(), {&x, &y, &dOut}, kNoArguments).run(outputs);
}

NDArray multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Operand of) {
  Invocation call(builtIn<"multiply_bp">(), {&x, &y, &dOut}, kNoArguments);
  call.wantOnly(internal::outputFor(of));
  call.run(std::nullopt);
  return call.takeResult(0);
}

void multiply_bp(const NDArray& x, const NDArray& y, const NDArray& dOut, Operand of, const NDArray& out) {
  const NDArray* const outputs[] = {&out};
  Invocation call(builtIn<"multiply_bp">(), {&x, &y, &dOut}, kNoArguments);
  call.wantOnly(internal::outputFor(of));
  call.run(outputs);
}

}  // namespace ops
}  // namespace tandem
