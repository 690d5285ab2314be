// Roots, exponentials, logarithms, trigonometry and rounding.
#include <tandem/ops/activations.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>

#include <numbers>

#include "ops/declarable/common.h"
#include "ops/gradients/derivatives.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/Arithmetic.h"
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

}  // namespace

void declareElementwise(Declarations& family) {
  family.push_back({
      .name = "sqrt",
      .doc = "The square root of x.",
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Sqrt>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.chain(0.5 / v.z()))}),
  });
  family.push_back({
      .name = "log",
      .doc = "The natural logarithm of x.",
      .accuracy = {1, 1},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Log>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(v.dOut / v.x())}),
  });
  family.push_back({
      .name = "exp",
      .doc = "The exponential of x.",
      .accuracy = {1, 1},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Exp>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.dOut * v.z())}),
  });
  family.push_back({
      .name = "abs",
      .doc = "The absolute value of x. That of the lowest integer is itself.",
      .inputs = {{"x"}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::Abs>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(v.chain(ops::sign(v.x())))}),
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
      .inputs = {{"x"}},
      .promotion = Promotion::COMMON,
      .formula = rounding<math::Rint>,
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
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Expm1>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::exp(v.x())))}),
  });
  family.push_back({
      .name = "log2",
      .doc = "The logarithm of x to base 2.",
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Log2>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / v.x() * log2e)}),
  });
  family.push_back({
      .name = "log10",
      .doc = "The logarithm of x to base 10.",
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Log10>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut * log10e / v.x())}),
  });
  family.push_back({
      .name = "log1p",
      .doc = "log(1 + x).",
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Log1p>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / (1 + v.x()))}),
  });
  family.push_back({
      .name = "sinh",
      .doc = "The hyperbolic sine.",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Sinh>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::cosh(v.x())))}),
  });
  family.push_back({
      .name = "cosh",
      .doc = "The hyperbolic cosine.",
      .accuracy = {2, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Cosh>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::sinh(v.x())))}),
  });
  family.push_back({
      .name = "tanh",
      .doc = "The hyperbolic tangent.",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Tanh>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(tanhBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "asinh",
      .doc = "The inverse of sinh.",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Asinh>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / ops::hypot(v.x(), 1))}),
  });
  family.push_back({
      .name = "acosh",
      .doc = "The inverse of cosh.",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Acosh>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / ops::sqrt(v.x() + 1) / ops::sqrt(v.x() - 1))}),
  });
  family.push_back({
      .name = "atanh",
      .doc = "The inverse of tanh.",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Atanh>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / ((1 - v.x()) * (1 + v.x())))}),
  });
  family.push_back({
      .name = "sin",
      .doc = "The sine of x radians.",
      .accuracy = {4, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Sin>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::cos(v.x())))}),
  });
  family.push_back({
      .name = "cos",
      .doc = "The cosine of x radians.",
      .accuracy = {4, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Cos>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(-ops::sin(v.x())))}),
  });
  family.push_back({
      .name = "tan",
      .doc = "The tangent of x radians.",
      .accuracy = {4, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Tan>,
      .gradient = vjps(Keep::OUTPUTS, {TND_VJP(v.chain(1 + ops::square(v.z())))}),
  });
  family.push_back({
      .name = "asin",
      .doc = "The inverse of sin.",
      .accuracy = {4, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Asin>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / ops::sqrt((1 - v.x()) * (1 + v.x())))}),
  });
  family.push_back({
      .name = "acos",
      .doc = "The inverse of cos.",
      .accuracy = {4, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Acos>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.dOut / -ops::sqrt((1 - v.x()) * (1 + v.x())))}),
  });
  family.push_back({
      .name = "atan",
      .doc = "The inverse of tan.",
      .accuracy = {4, 2},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Atan>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(atanBp(v.x(), v.dOut))}),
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
