// The binary ops that have an explicit gradient op, `<name>_bp`, which computes both gradients in one pass.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/specialForms.h>

#include "ops/declarable/common.h"
#include "ops/gradients/derivatives.h"
#include "ops/gradients/vjp.h"
#include "ops/launchers/reductions.h"
#include "ops/math/formulas/Arithmetic.h"
#include "ops/math/formulas/ComplexArithmetic.h"
#include "ops/math/formulas/ComplexFunctions.h"
#include "ops/math/formulas/Derivatives.h"
#include "ops/math/formulas/Libm.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal {
namespace {

struct BinaryVjps {
  Vjp ofX;
  Vjp ofY;
};

constexpr BinaryVjps kAdd{TND_VJP(v.dOut), TND_VJP(v.dOut)};
constexpr BinaryVjps kSubtract{TND_VJP(v.dOut), TND_VJP(-v.dOut)};
constexpr BinaryVjps kMultiply{TND_VJP(ops::multiply(v.dOut, v.y())), TND_VJP(ops::multiply(v.dOut, v.x()))};

NDArray divisorVjp(const VjpArgs& v) {
  return isComplex(v.dOut.dataType()) ? -(v.dOut / v.y()) * (v.x() / v.y()) : divideByY(v.x(), v.y(), v.dOut);
}
constexpr BinaryVjps kDivide{TND_VJP(v.dOut / v.y()), divisorVjp};

// x^0 is constant in x, and so is 0^y in y.
NDArray baseVjp(const VjpArgs& v) {
  if (!isComplex(v.dOut.dataType())) return powByX(v.x(), v.y(), v.dOut);
  return v.chain(v.y() * ops::pow(ops::select(v.x() == 0 && v.y() == 0, 1, v.x()), v.y() - 1));
}
NDArray exponentVjp(const VjpArgs& v) {
  if (!isComplex(v.dOut.dataType())) return powByY(v.x(), v.y(), v.dOut);
  return v.chain(ops::pow(v.x(), v.y()) * ops::log(oneIfZero(v.x())));
}
constexpr BinaryVjps kPow{baseVjp, exponentVjp};

// Equal operands get half each, and a NaN gets all.
template <bool kGreater, bool kOfX>
NDArray extremeVjp(const VjpArgs& v) {
  const NDArray xWins =
      ops::logical_or(kGreater ? ops::greater(v.x(), v.y()) : ops::less(v.x(), v.y()), ops::isnan(v.x()));
  return ops::select(ops::equals(v.x(), v.y()), v.dOut * 0.5,
                     kOfX ? ops::select(xWins, v.dOut, 0) : ops::select(xWins, 0, v.dOut));
}
constexpr BinaryVjps kMaximum{extremeVjp<true, true>, extremeVjp<true, false>};
constexpr BinaryVjps kMinimum{extremeVjp<false, true>, extremeVjp<false, false>};

using BothGradients = std::pair<NDArray, NDArray> (*)(const NDArray&, const NDArray&, const NDArray&, ops::Out,
                                                      ops::Out);

// Returns the rule that calls the `_bp` op when both gradients are needed, and otherwise one VJP.
Gradient inOnePass(BothGradients both, BinaryVjps each) {
  return {[both, one = oneStepVjps(Keep::INPUTS, {each.ofX, each.ofY})](const Context& call, Backward& grads) {
            if (!grads.needs(0) || !grads.needs(1) || isComplex(call.promotedType())) return one.backward(call, grads);
            const auto [dx, dy] = both(call.input(0), call.input(1), grads.dOut(0), {}, {});
            grads.give(0, dx);
            grads.give(1, dy);
          },
          Keep::INPUTS,
          false,
          {},
          /*holomorphic=*/true};
}

void checkExponents(const Context& call) {
  const NDArray& y = call.input(1);
  if (isInexact(call.promotedType()) || rowOf(y.dataType()).kind != TypeKind::SIGNED || call.input(0).isEmpty() ||
      y.isEmpty())
    return;
  if ((y.lengthOf() == 1 ? y : ops::reduce_min(y)).e<int64_t>() < 0)
    fail(Status::BAD_INPUT, "an integer to a negative integer power is no integer: make one of them a float");
}

// The loop over an exponent's bits is not vectorised.
const KernelId& powFormula(const Context& call) {
  if (isComplex(call.promotedType())) return kernelId<math::ComplexPow>;
  const NDArray& y = call.input(1);
  const double exponent = !isFloat(call.promotedType()) && y.isWeakScalar() ? y.e<double>() : 0;
  return exponent == 2   ? kernelId<math::IntegerSquare>
         : exponent == 3 ? kernelId<math::IntegerCube>
                         : kernelId<math::Pow>;
}

void declareBothGradients(Context& call) {
  const Shape result = call.broadcastShape(0, 2);
  const NDArray& dOut = call.input(2);
  if (!broadcastsTo(extentsOf(dOut), result))
    fail(Status::BAD_SHAPE, "dOut ", dOut.shape(), " does not broadcast to the result's shape ", result);
  // This throws if broadcasting two views describes more elements than any array can have.
  std::ignore = ShapeInfo(call.promotedType(), result);
  call.declareOutput(call.input(0).shape(), call.promotedType());
  call.declareOutput(call.input(1).shape(), call.promotedType());
}

// dx and dy are sums of dOut times `y` and times `x`, or with a formula, of what it makes of the three.
void launchBothGradients(const Context& call, const NDArray& x, const NDArray& y, const KernelId* formula = nullptr) {
  const auto ifWanted = [&](int output) { return call.wantsOutput(output) ? &call.output(output) : nullptr; };
  binaryGradientInto({call.broadcastShape(0, 2), x, y, call.input(2), ifWanted(0), ifWanted(1)}, formula,
                     call.promotedType());
}

template <class Formula>
void launchWithFormula(const Context& call) {
  launchBothGradients(call, call.input(0), call.input(1), &kernelId<Formula>);
}

// The same with ops, which is how a tape differentiates a `_bp` op.
OpResults composeBothGradients(const Context& call, BinaryVjps each) {
  const VjpArgs args{call, asType(call.input(2), call.promotedType()).broadcastTo(call.broadcastShape(0, 2))};
  OpResults gradients(size_t{2});
  for (int i = 0; i < 2; ++i) {
    if (call.wantsOutput(i))
      gradients[i] = call.newOutput(i).assign(summedTo((i == 0 ? each.ofX : each.ofY)(args), call.input(i).shape()));
  }
  return gradients;
}

// `extraUlps` is the error of one term, beyond that of a product.
OpDeclaration gradientOp(const OpDeclaration& forward, Promotion promotion, BinaryVjps each, double extraUlps,
                         void (*kernel)(const Context&)) {
  const DataTypeSet types = promotion == Promotion::FLOAT ? kFloats : kNumbers;
  return {
      .name = forward.name + "_bp",
      .doc = "The gradients of " + forward.name +
             "(x, y), each summed back to its operand's shape. dOut broadcasts to the result, is read once, and may be "
             "one of the outputs.",
      .family = "Gradients",
      .accuracy = {2 + extraUlps, 4 + extraUlps, kUlpOfAbsoluteSum},
      .inputs = {{"x", types}, {"y", types}, {"dOut", types}},
      .outputs = {"dx", "dy"},
      .promotion = promotion,
      .inPlace = true,
      .convertsTypes = true,
      .shape = declareBothGradients,
      .kernel = kernel,
      .composite = [each](const Context& call) { return composeBothGradients(call, each); },
  };
}

}  // namespace

void declareBinary(Declarations& family) {
  family.push_back({
      .name = "add",
      .doc = "x + y. Integers wrap, and for bools it is x or y.",
      .inputs = {{"x", kAnyOrComplex}, {"y", kAnyOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = formulas<math::Add, math::ComplexAdd>,
      .gradient = vjps(Keep::NOTHING, {kAdd.ofX, kAdd.ofY}),
  });
  family.push_back(gradientOp(family.back(), Promotion::COMMON, kAdd, 0,
                              [](const Context& call) { launchBothGradients(call, 1, 1); }));

  family.push_back({
      .name = "subtract",
      .doc = "x - y. Integers wrap.",
      .inputs = {{"x", kNumbersOrComplex}, {"y", kNumbersOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = formulas<math::Subtract, math::ComplexSubtract>,
      .gradient = vjps(Keep::NOTHING, {kSubtract.ofX, kSubtract.ofY}),
  });
  family.push_back(gradientOp(family.back(), Promotion::COMMON, kSubtract, 0,
                              [](const Context& call) { launchBothGradients(call, -1, 1); }));

  family.push_back({
      .name = "multiply",
      .doc = "x * y. Integers wrap, and for bools it is x and y.",
      .accuracy = {.complex64 = 2, .complex128 = 2},
      .inputs = {{"x", kAnyOrComplex}, {"y", kAnyOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = formulas<math::Multiply, math::ComplexMultiply>,
      .gradient = {[](const Context& call, Backward& grads) { giveProductGradients(call, grads, grads.dOut(0)); },
                   Keep::OTHER_INPUTS},
  });
  family.push_back(gradientOp(family.back(), Promotion::COMMON, kMultiply, 0,
                              [](const Context& call) { launchBothGradients(call, call.input(0), call.input(1)); }));

  family.push_back({
      .name = "divide",
      .doc = "x / y, as true division.",
      .accuracy = {.complex64 = 5, .complex128 = 5},
      .inputs = {{"x", kFloatsOrComplex}, {"y", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Divide, math::ComplexDivide>,
      .gradient = inOnePass(ops::divide_bp, kDivide),
  });
  family.push_back(gradientOp(family.back(), Promotion::FLOAT, kDivide, 2, launchWithFormula<math::DivideBp>));

  family.push_back({
      .name = "pow",
      .doc = "x to the power y, with C's special cases. Throws if an integer is raised to a negative integer.",
      .accuracy = {2, 2,
                   "For complex numbers it is 4 (1 + abs(y) + abs(y log(x))) ulp of the result's absolute value."},
      .inputs = {{"x", kNumbersOrComplex}, {"y", kNumbersOrComplex}},
      .promotion = Promotion::COMMON,
      .checkValues = checkExponents,
      .formula = powFormula,
      .gradient = inOnePass(ops::pow_bp, kPow),
  });
  family.push_back(gradientOp(family.back(), Promotion::FLOAT, kPow, 6, launchWithFormula<math::PowBp>));

  family.push_back({
      .name = "maximum",
      .doc = "The greater of x and y, or NaN if either is.",
      .inputs = {{"x"}, {"y"}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::Maximum>,
      .gradient = inOnePass(ops::maximum_bp, kMaximum),
  });
  family.push_back(gradientOp(family.back(), Promotion::FLOAT, kMaximum, 0, launchWithFormula<math::MaximumBp>));

  family.push_back({
      .name = "minimum",
      .doc = "The lesser of x and y, or NaN if either is.",
      .inputs = {{"x"}, {"y"}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::Minimum>,
      .gradient = inOnePass(ops::minimum_bp, kMinimum),
  });
  family.push_back(gradientOp(family.back(), Promotion::FLOAT, kMinimum, 0, launchWithFormula<math::MinimumBp>));
}

}  // namespace tandem::internal
