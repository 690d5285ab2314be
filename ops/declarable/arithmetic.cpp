#include <tandem/ops/arithmetic.h>
#include <tandem/ops/reductions.h>

#include <cmath>

#include "array/fail.h"
#include "array/layout.h"
#include "array/typeTable.h"
#include "ops/building/building.h"
#include "ops/building/compute.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"
#include "ops/gradients/pairs.h"
#include "ops/promotion.h"

namespace tandem {
namespace internal {
namespace {

// A whole number, moved into the range of an integer dtype.
NDArray integerNear(double whole, DataType type) {
  const long double limited = std::clamp<long double>(whole, spanOf(type).least, spanOf(type).greatest);
  return limited < 0 ? NDArray(static_cast<int64_t>(limited)) : NDArray(static_cast<uint64_t>(limited));
}

// An integer's bounds are moved inwards to integers.
void clipByValue(const Context& context) {
  const DataType type = context.promotedType();
  const auto bound = [&](double value, double whole) {
    return isFloat(type) ? NDArray(value) : integerNear(whole, type);
  };
  const NDArray low = bound(context.tArg(0), std::ceil(context.tArg(0)));
  const NDArray high = bound(context.tArg(1), std::floor(context.tArg(1)));
  mapArrays<math::Clip>(context, {&context.input(0), &low, &high, &context.output(0)});
}

OpDeclaration clipByValueOp() {
  OpDeclaration op = elementwiseOp<math::Clip, Integers::COMPUTE_BUT_NOT_BOOL>(
      "clipbyvalue", {"x"}, "x limited to [min, max], in its own dtype.");
  op.tArgs = {{"min"}, {"max"}};
  op.shape = [](Context& call) {
    if (!(call.tArg(0) <= call.tArg(1)))
      fail(Status::BAD_PARAMS, "min ", call.tArg(0), " must not be above max ", call.tArg(1));
    if (!isFloat(call.promotedType()) && std::ceil(call.tArg(0)) > call.tArg(1))
      fail(Status::BAD_PARAMS, "no integer is from min ", call.tArg(0), " to max ", call.tArg(1));
    for (int i = 0; i < 2 && !isFloat(call.promotedType()); ++i) {
      // A bound that is beyond the dtype's range on its own side limits nothing.
      const Span range = spanOf(call.promotedType());
      if (i == 0 ? call.tArg(0) > range.least : call.tArg(1) < range.greatest)
        checkArgumentFits(i == 0 ? std::ceil(call.tArg(0)) : std::floor(call.tArg(1)), i == 0 ? "min" : "max",
                          call.promotedType());
    }
    call.declareOutput(call.input(0).shape(), call.promotedType());
  };
  return withHelper(std::move(op), clipByValue);
}

DataType clipType(const Context& context) {
  TypePromoter promoter;
  for (int i = 0; i < 3; ++i) promoter.add(context.input(i));
  return promoter.result().value_or(context.promotedType());
}

// A weak bound that is beyond the dtype's range on its own side limits nothing.
NDArray clipOperand(const Context& context, int index, DataType type) {
  const NDArray& operand = context.input(index);
  if (!weakScalarFits(operand, type) && index == (operand.e<double>() < 0 ? 1 : 2))
    return integerNear(operand.e<double>(), type);
  checkWeakScalarFits(operand, type);
  return operand;
}

OpDeclaration clipOp() {
  OpDeclaration op =
      elementwiseOp<math::Clip, Integers::COMPUTE>("clip", {"x", "low", "high"}, "x limited to low and then to high.");
  op.promotion = Promotion::WIDENED;
  op.shape = [](Context& call) {
    for (int i = 0; i < 3; ++i) clipOperand(call, i, clipType(call));
    call.declareOutput(call.broadcastShape(0, 3), clipType(call));
  };
  return withHelper(std::move(op), [](const Context& call) {
    const DataType type = clipType(call);
    if (isFloat(type)) return formulaHelper<math::Clip>()(call);
    apply<math::Clip>(type, {clipOperand(call, 0, type), clipOperand(call, 1, type), clipOperand(call, 2, type)},
                      call.output(0));
  });
}

void checkDivisors(const Context& context) {
  const NDArray& y = context.input(1);
  if (!(y.lengthOf() == 1 ? y : ops::all(y)).e<bool>()) fail(Status::BAD_INPUT, "an integer is divided by zero");
}

void checkExponents(const Context& context) {
  const NDArray& y = context.input(1);
  if (rowOf(y.dataType()).kind == TypeKind::SIGNED && (y.lengthOf() == 1 ? y : ops::reduce_min(y)).e<int64_t>() < 0)
    fail(Status::BAD_INPUT, "an integer to a negative integer power is no integer: make one of them a float");
}

template <class Formula>
OpDeclaration checkedOp(void (*check)(const Context&), const char* name, const char* doc, const Accuracy& accuracy = {},
                        List<const char*> aliases = {}) {
  return withHelper(elementwiseOp<Formula, Integers::COMPUTE_BUT_NOT_BOOL>(name, {"x", "y"}, doc, accuracy, aliases),
                    FormulaHelper{math::AllFormulas::indexOf<Formula>(), false, check});
}

OpDeclaration positiveOp() {
  return withHelper(elementwiseOp<math::Negative, Integers::COMPUTE_BUT_NOT_BOOL>("positive", {"x"}, "A copy of x.", {},
                                                                                  {"real", "conj"}),
                    [](const Context& call) { copyArray(call, call.input(0), call.promotedType(), call.output(0)); });
}

OpDeclaration nextAfterOp() {
  return withHelper(
      elementwiseOp<math::NextAfter>("nextafter", {"x", "y"}, "The next value of the dtype after x, towards y."),
      [](const Context& call) {
        const DataType type = call.promotedType();
        (type == DataType::FLOAT16    ? formulaHelper<math::NextFloat16>()
         : type == DataType::BFLOAT16 ? formulaHelper<math::NextBfloat16>()
                                      : formulaHelper<math::NextAfter>())(call);
      });
}

// What clip(x, low, high) gives is one of the three. On a bound it counts as x.
template <int kInput>
NDArray ofClip(const Point& p) {
  const NDArray low = ops::less(p.x(), p.in(1));
  const NDArray high = ops::greater(ops::maximum(p.x(), p.in(1)), p.in(2));
  const NDArray rest = ops::select(high, 0, p.g);
  return kInput == 2 ? ops::select(high, p.g, 0) : kInput == 1 ? ops::select(low, rest, 0) : ops::select(low, 0, rest);
}

}  // namespace

std::vector<OpDeclaration> arithmeticOps() {
  using enum Integers;
  return {

      withPartials(elementwiseOp<math::Add, COMPUTE>("add", {"x", "y"}, "x + y. For bools it is x or y."),
                   Keep::NOTHING, {gradients::kAdd.ofX, gradients::kAdd.ofY}),
      withPartials(elementwiseOp<math::Subtract, COMPUTE_BUT_NOT_BOOL>("subtract", {"x", "y"}, "x - y."), Keep::NOTHING,
                   {gradients::kSubtract.ofX, gradients::kSubtract.ofY}),
      withGradient(elementwiseOp<math::Multiply, COMPUTE>("multiply", {"x", "y"}, "x * y. For bools it is x and y."),
                   gradients::multiply()),
      withPartials(elementwiseOp<math::Divide>("divide", {"x", "y"}, "x / y, as true division."), Keep::INPUTS,
                   {gradients::kDivide.ofX, gradients::kDivide.ofY}, "divide_bp"),
      withZeroGradient(checkedOp<math::FloorDivide>(
          checkDivisors, "floordiv",
          "The floor of the exact x / y. Dividing an integer by 0 is an error, here and in the other divisions of "
          "integers.",
          {.note = "while the quotient is below 2^22 in float32 and 2^51 in float64"}, {"floor_divide"})),
      withPartials(
          checkedOp<math::FloorMod>(checkDivisors, "floormod", "The remainder of floordiv, which has y's sign.", {},
                                    {"mod", "remainder"}),
          Keep::ALL, {TND_PARTIAL(p.g), TND_PARTIAL(p.by(ops::rint((p.z() - p.x()) / p.y())))}),
      withZeroGradient(checkedOp<math::TruncateDivide>(checkDivisors, "truncatediv", "x / y with its fraction dropped.",
                                                       {.note = "the division, before the fraction is dropped"})),
      withPartials(checkedOp<math::Fmod>(checkDivisors, "fmod", "The remainder that has x's sign."), Keep::ALL,
                   {TND_PARTIAL(p.g), TND_PARTIAL(p.by(ops::rint((p.z() - p.x()) / p.y())))}),
      withPartials(
          checkedOp<math::Pow>(
              checkExponents, "pow",
              "x to the power y, with C's special cases. A negative integer power of an integer is an error.", {2, 2}),
          Keep::INPUTS, {gradients::kPow.ofX, gradients::kPow.ofY}, "pow_bp"),
      withPartials(
          elementwiseOp<math::Maximum, COMPUTE>("maximum", {"x", "y"}, "The greater of x and y, or NaN if either is."),
          Keep::INPUTS, {gradients::kMaximum.ofX, gradients::kMaximum.ofY}, "maximum_bp"),
      withPartials(
          elementwiseOp<math::Minimum, COMPUTE>("minimum", {"x", "y"}, "The lesser of x and y, or NaN if either is."),
          Keep::INPUTS, {gradients::kMinimum.ofX, gradients::kMinimum.ofY}, "minimum_bp"),
      withPartials(clipOp(), Keep::INPUTS, {ofClip<0>, ofClip<1>, ofClip<2>}),
      withPartials(clipByValueOp(), Keep::ALL, {TND_PARTIAL(ops::select(ops::equals(p.x(), p.z()), p.g, 0))}),
      withPartials(elementwiseOp<math::Negative, COMPUTE_BUT_NOT_BOOL>("negative", {"x"}, "-x.", {}, {"neg"}),
                   Keep::NOTHING, {TND_PARTIAL(-p.g)}),
      withPartials(positiveOp(), Keep::NOTHING, {TND_PARTIAL(p.g)}),
      withPartials(elementwiseOp<math::Square, COMPUTE_BUT_NOT_BOOL>("square", {"x"}, "x times x."), Keep::INPUTS,
                   {TND_PARTIAL(p.by(2 * p.x()))}),
      withPartials(elementwiseOp<math::Reciprocal>("reciprocal", {"x"}, "1 / x."), Keep::OUTPUTS,
                   {TND_PARTIAL(p.by(-ops::square(p.z())))}),
      withZeroGradient(elementwiseOp<math::Sign, COMPUTE_BUT_NOT_BOOL>("sign", {"x"}, "-1, 0 or 1, or NaN for NaN.")),
      withPartials(elementwiseOp<math::CopySign>("copysign", {"x", "y"}, "The size of x with the sign of y."),
                   Keep::ALL, {TND_PARTIAL(p.by(ops::sign(p.x()) * ops::sign(p.z()))), noSlope}),
      withPartials(nextAfterOp(), Keep::NOTHING, {TND_PARTIAL(p.g), noSlope}),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;

TND_DEFINE_BINARY(add, x, y);
TND_DEFINE_BINARY(subtract, x, y);
TND_DEFINE_BINARY(multiply, x, y);
TND_DEFINE_BINARY(divide, x, y);
TND_DEFINE_BINARY(floordiv, x, y);
TND_DEFINE_BINARY(floormod, x, y);
TND_DEFINE_BINARY(truncatediv, x, y);
TND_DEFINE_BINARY(fmod, x, y);
TND_DEFINE_BINARY(pow, x, y);
TND_DEFINE_BINARY(maximum, x, y);
TND_DEFINE_BINARY(minimum, x, y);
TND_DEFINE_BINARY(copysign, x, y);
TND_DEFINE_BINARY(nextafter, x, y);
TND_DEFINE_UNARY(negative);
TND_DEFINE_UNARY(positive);
TND_DEFINE_UNARY(square);
TND_DEFINE_UNARY(reciprocal);
TND_DEFINE_UNARY(sign);
TND_DEFINE_TERNARY(clip, x, low, high);

NDArray clipbyvalue(const NDArray& x, double min, double max, Out out) {
  return internal::call(builtIn<"clipbyvalue">(), {&x}, {.t = {min, max}}, out);
}

}  // namespace ops
}  // namespace tandem
