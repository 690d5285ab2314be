// Roots, exponentials, logarithms, trigonometry and rounding.
#include <tandem/ops/activations.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>

#include <numbers>

#include "ops/declarable/common.h"
#include "ops/gradients/derivatives.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/Arithmetic.h"
#include "ops/math/formulas/ComplexArithmetic.h"
#include "ops/math/formulas/ComplexFunctions.h"
#include "ops/math/formulas/Exponentials.h"
#include "ops/math/formulas/Libm.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal {
namespace {

using std::numbers::log10e;
using std::numbers::log2e;

// Integers and bools are whole already, so they are copied.
template <class Formula>
const KernelId& rounding(const Context& call) {
  return isFloat(call.promotedType()) ? formula<Formula>(call) : formula<math::Copy>(call);
}

const KernelId& roundingToEven(const Context& call) {
  return isComplex(call.promotedType()) ? kernelId<math::ComplexRint> : rounding<math::Rint>(call);
}

// The derivatives whose forms for real numbers would cancel, overflow or take the wrong branch with complex ones.

// Returns dOut / sqrt(1 - x^2), or with `turns` dOut / sqrt(1 + x^2); or with `power` 2 the same without the root.
NDArray overRoots(const VjpArgs& v, bool turns, int power = 1) {
  const NDArray re = turns ? ops::imag(v.x()) : ops::real(v.x());
  const NDArray im = turns ? -ops::real(v.x()) : ops::imag(v.x());
  const auto factor = [=](const NDArray& z) { return power == 1 ? ops::sqrt(z) : z; };
  return v.dOut / factor(ops::complex(1 - re, -im)) / factor(ops::complex(1 + re, im));
}

// Beyond 40, where cosh itself may overflow, its square is exp(2 x) / 4.
NDArray overSquareOfCosh(const NDArray& dOut, const NDArray& x) {
  const NDArray isFar = ops::abs(ops::real(x)) > 40;
  const NDArray near = ops::cosh(ops::select(isFar, 0, x));
  return ops::select(isFar, dOut * 4 * ops::exp(-2 * ops::select(ops::real(x) < 0, -x, x)), dOut / near / near);
}

bool isReal(const VjpArgs& v) { return !isComplex(v.dOut.dataType()); }

NDArray asinVjp(const VjpArgs& v) {
  return isReal(v) ? v.dOut / ops::sqrt((1 - v.x()) * (1 + v.x())) : overRoots(v, false);
}

NDArray tanVjp(const VjpArgs& v) {
  return isReal(v) ? v.chain(1 + ops::square(v.z()))
                   : overSquareOfCosh(v.dOut, ops::complex(-ops::imag(v.x()), ops::real(v.x())));
}

}  // namespace

void declareElementwise(Declarations& family) {
  family.push_back({
      .name = "sqrt",
      .doc = "The square root of x.",
      .accuracy = {.complex64 = 1, .complex128 = 3},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Sqrt, math::ComplexSqrt>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.chain(0.5 / v.z()))}),
  });
  family.push_back({
      .name = "log",
      .doc = "The natural logarithm of x.",
      .accuracy = {1, 1, {}, 1, 3},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Log, math::ComplexLog>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(v.dOut / v.x())}),
  });
  family.push_back({
      .name = "exp",
      .doc = "The exponential of x.",
      .accuracy = {1, 1, {}, 1, 3},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Exp, math::ComplexExp>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.dOut * v.z())}),
  });
  family.push_back({
      .name = "abs",
      .doc = "The absolute value of x. That of the lowest integer is itself.",
      .accuracy = {.note = "That of a complex number has the bound of hypot."},
      .inputs = {{"x", kAnyOrComplex}},
      .promotion = Promotion::COMMON,
      .realResult = true,
      .formula = formulas<math::Abs, math::Hypot>,
      .gradient = notHolomorphic(oneStepVjps(Keep::INPUTS, {TND_VJP(v.chain(ops::sign(v.call.input(0))))})),
  });
  family.push_back({
      .name = "ceil",
      .doc = "The least integer that is not below x.",
      .inputs = {{"x"}},
      .promotion = Promotion::COMMON,
      .formula = rounding<math::Ceil>,
      .gradient = zeroGradient(),
  });
  family.push_back({
      .name = "floor",
      .doc = "The greatest integer that is not above x.",
      .inputs = {{"x"}},
      .promotion = Promotion::COMMON,
      .formula = rounding<math::Floor>,
      .gradient = zeroGradient(),
  });
  family.push_back({
      .name = "round",
      .doc = "The nearest integer, with ties away from zero.",
      .inputs = {{"x"}},
      .promotion = Promotion::COMMON,
      .formula = rounding<math::Round>,
      .gradient = zeroGradient(),
  });
  family.push_back({
      .name = "rint",
      .doc = "The nearest integer, with ties to even.",
      .inputs = {{"x", kAnyOrComplex}},
      .promotion = Promotion::COMMON,
      .formula = roundingToEven,
      .gradient = zeroGradient(),
  });
  family.push_back({
      .name = "trunc",
      .doc = "x with its fraction dropped.",
      .inputs = {{"x"}},
      .promotion = Promotion::COMMON,
      .formula = rounding<math::Trunc>,
      .gradient = zeroGradient(),
  });
  family.push_back({
      .name = "rsqrt",
      .doc = "1 / sqrt(x).",
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Rsqrt>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.chain(-0.5 * v.z()) * v.z() * v.z())}),
  });
  family.push_back({
      .name = "cbrt",
      .doc = "The cube root of x.",
      .accuracy = {1, 1},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Cbrt>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.dOut / (3 * ops::square(v.z())))}),
  });
  family.push_back({
      .name = "exp2",
      .doc = "2 to the power x.",
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Exp2>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(exp2Bp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "expm1",
      .doc = "exp(x) - 1.",
      .accuracy = {2, 2, "For complex numbers the ulp is that of the result's absolute value.", 1, 4},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Expm1, math::ComplexExpm1>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::exp(v.x())))}),
  });
  family.push_back({
      .name = "log2",
      .doc = "The logarithm of x to base 2.",
      .accuracy = {2, 2, {}, 1, 4},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Log2, math::ComplexLog2>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / v.x() * log2e)}),
  });
  family.push_back({
      .name = "log10",
      .doc = "The logarithm of x to base 10.",
      .accuracy = {2, 2, {}, 1, 4},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Log10, math::ComplexLog10>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut * log10e / v.x())}),
  });
  family.push_back({
      .name = "log1p",
      .doc = "log(1 + x).",
      .accuracy = {2, 2, {}, 1, 4},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Log1p, math::ComplexLog1p>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / (1 + v.x()))}),
  });
  family.push_back({
      .name = "sinh",
      .doc = "The hyperbolic sine.",
      .accuracy = {3, 3, {}, 1, 4},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Sinh, math::ComplexSinh>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::cosh(v.x())))}),
  });
  family.push_back({
      .name = "cosh",
      .doc = "The hyperbolic cosine.",
      .accuracy = {2, 2, {}, 1, 4},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Cosh, math::ComplexCosh>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::sinh(v.x())))}),
  });
  family.push_back({
      .name = "tanh",
      .doc = "The hyperbolic tangent.",
      .accuracy = {3, 3, {}, 1, 8},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Tanh, math::ComplexTanh>,
      .gradient =
          oneStepVjps(Keep::INPUTS, {TND_VJP(isReal(v) ? tanhBp(v.x(), v.dOut) : overSquareOfCosh(v.dOut, v.x()))}),
  });
  family.push_back({
      .name = "asinh",
      .doc = "The inverse of sinh.",
      .accuracy = {3, 3, {}, 1, 6},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Asinh, math::ComplexAsinh>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(isReal(v) ? v.dOut / ops::hypot(v.x(), 1) : overRoots(v, true))}),
  });
  family.push_back({
      .name = "acosh",
      .doc = "The inverse of cosh.",
      .accuracy = {3, 3, {}, 1, 6},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Acosh, math::ComplexAcosh>,
      // Unlike a sum, a difference keeps an imaginary part of -0.
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / ops::sqrt(v.x() - -1) / ops::sqrt(v.x() - 1))}),
  });
  family.push_back({
      .name = "atanh",
      .doc = "The inverse of tanh.",
      .accuracy = {3, 3, {}, 1, 6},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Atanh, math::ComplexAtanh>,
      .gradient =
          vjps(Keep::INPUTS, {TND_VJP(isReal(v) ? v.dOut / ((1 - v.x()) * (1 + v.x())) : overRoots(v, false, 2))}),
  });
  family.push_back({
      .name = "sin",
      .doc = "The sine of x radians.",
      .accuracy = {4, 2, {}, 1, 4},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Sin, math::ComplexSin>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::cos(v.x())))}),
  });
  family.push_back({
      .name = "cos",
      .doc = "The cosine of x radians.",
      .accuracy = {4, 2, {}, 1, 4},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Cos, math::ComplexCos>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(-ops::sin(v.x())))}),
  });
  family.push_back({
      .name = "tan",
      .doc = "The tangent of x radians.",
      .accuracy = {4, 2, {}, 1, 8},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Tan, math::ComplexTan>,
      .gradient = vjps(Keep::ALL, {tanVjp}),
  });
  family.push_back({
      .name = "asin",
      .doc = "The inverse of sin.",
      .accuracy = {4, 2, {}, 1, 6},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Asin, math::ComplexAsin>,
      .gradient = vjps(Keep::INPUTS, {asinVjp}),
  });
  family.push_back({
      .name = "acos",
      .doc = "The inverse of cos.",
      .accuracy = {4, 2, {}, 1, 6},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Acos, math::ComplexAcos>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(-asinVjp(v))}),
  });
  family.push_back({
      .name = "atan",
      .doc = "The inverse of tan.",
      .accuracy = {4, 2, {}, 1, 6},
      .inputs = {{"x", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .formula = formulas<math::Atan, math::ComplexAtan>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(isReal(v) ? atanBp(v.x(), v.dOut) : overRoots(v, true, 2))}),
  });
  family.push_back({
      .name = "atan2",
      .doc = "The angle of the point (x, y), from -pi to pi.",
      .accuracy = {4, 2},
      .inputs = {{"y", kFloats}, {"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Atan2>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(atan2ByY(v.input(0), v.input(1), v.dOut)),
                                             TND_VJP(-atan2ByY(v.input(1), v.input(0), v.dOut))}),
  });
  family.push_back({
      .name = "hypot",
      .doc = "sqrt(x^2 + y^2), with no overflow on the way.",
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}, {"y", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Hypot>,
      .gradient =
          oneStepVjps(Keep::INPUTS, {TND_VJP(hypotByX(v.x(), v.y(), v.dOut)), TND_VJP(hypotByX(v.y(), v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "logaddexp",
      .doc = "log(exp(x) + exp(y)).",
      .accuracy = {3, 3, "The ulp is that of max(1, abs(result))."},
      .inputs = {{"x", kFloats}, {"y", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::LogAddExp>,
      .gradient = oneStepVjps(
          Keep::INPUTS, {TND_VJP(logAddExpByX(v.x(), v.y(), v.dOut)), TND_VJP(logAddExpByX(v.y(), v.x(), v.dOut))}),
  });
}

}  // namespace tandem::internal
