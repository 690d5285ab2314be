#include <tandem/ops/elementwise.h>

#include <numbers>

#include "ops/building/building.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/elementwise.h"

namespace tandem {
namespace {

NDArray overSquaredRadius(const internal::Point& p, const NDArray& side) {
  const NDArray radius = internal::orOne(ops::hypot(p.x(), p.y()));
  return side / radius / radius;
}

// exp(x) / (exp(x) + exp(y)), which equal infinities share too.
NDArray shareOfSum(const NDArray& x, const NDArray& y) {
  return ops::sigmoid(ops::select(ops::logical_and(ops::isinf(x), ops::equals(x, y)), 0, x - y));
}

}  // namespace

std::vector<OpDeclaration> internal::elementwiseOps() {
  using enum Integers;
  using namespace ops;
  using namespace std::numbers;
  return {

      withPartials(elementwiseOp<math::Sqrt>("sqrt", {"x"}, "The square root of x."), Keep::OUTPUTS,
                   {TND_PARTIAL(p.by(0.5 / p.z()))}),
      withPartials(elementwiseOp<math::Log>("log", {"x"}, "The natural logarithm of x.", {1, 1}), Keep::INPUTS,
                   {TND_PARTIAL(p.g / p.x())}),
      withPartials(elementwiseOp<math::Exp>("exp", {"x"}, "e to the power x.", {1, 1}), Keep::OUTPUTS,
                   {TND_PARTIAL(p.g * p.z())}),
      withPartials(
          elementwiseOp<math::Abs, COMPUTE>("abs", {"x"}, "The magnitude of x. That of the lowest integer is itself."),
          Keep::INPUTS, {TND_PARTIAL(p.by(sign(p.x())))}),
      withZeroGradient(elementwiseOp<math::Ceil, UNCHANGED>("ceil", {"x"}, "The least integer that is not below x.")),
      withZeroGradient(
          elementwiseOp<math::Floor, UNCHANGED>("floor", {"x"}, "The greatest integer that is not above x.")),
      withZeroGradient(
          elementwiseOp<math::Round, UNCHANGED>("round", {"x"}, "The nearest integer, with ties away from zero.")),
      withZeroGradient(elementwiseOp<math::Rint, UNCHANGED>("rint", {"x"}, "The nearest integer, with ties to even.")),
      withZeroGradient(elementwiseOp<math::Trunc, UNCHANGED>("trunc", {"x"}, "x with its fraction dropped.")),
      withPartials(elementwiseOp<math::Rsqrt>("rsqrt", {"x"}, "1 / sqrt(x).", {2, 2}), Keep::OUTPUTS,
                   {TND_PARTIAL(p.by(-0.5 * p.z() * square(p.z())))}),
      withPartials(elementwiseOp<math::Cbrt>("cbrt", {"x"}, "The cube root of x.", {1, 1}), Keep::OUTPUTS,
                   {TND_PARTIAL(p.g / (3 * square(p.z())))}),
      withPartials(elementwiseOp<math::Exp2>("exp2", {"x"}, "2 to the power x.", {2, 2}), Keep::OUTPUTS,
                   {TND_PARTIAL(p.by(p.z() * ln2))}),
      withPartials(elementwiseOp<math::Expm1>("expm1", {"x"}, "exp(x) - 1.", {2, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(exp(p.x())))}),
      withPartials(elementwiseOp<math::Log2>("log2", {"x"}, "The logarithm of x to base 2.", {2, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(log2e / p.x()))}),
      withPartials(elementwiseOp<math::Log10>("log10", {"x"}, "The logarithm of x to base 10.", {2, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(log10e / p.x()))}),
      withPartials(elementwiseOp<math::Log1p>("log1p", {"x"}, "log(1 + x).", {2, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.g / (1 + p.x()))}),
      withPartials(elementwiseOp<math::Sinh>("sinh", {"x"}, "The hyperbolic sine.", {3, 3}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(cosh(p.x())))}),
      withPartials(elementwiseOp<math::Cosh>("cosh", {"x"}, "The hyperbolic cosine.", {2, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(sinh(p.x())))}),
      withPartials(elementwiseOp<math::Tanh>("tanh", {"x"}, "The hyperbolic tangent.", {3, 3}), Keep::OUTPUTS,
                   {TND_PARTIAL(p.fused<math::TanhSlope>(p.z(), [](const NDArray& z) { return 1 - square(z); }))}),
      withPartials(elementwiseOp<math::Asinh>("asinh", {"x"}, "The inverse of sinh.", {3, 3}), Keep::INPUTS,
                   {TND_PARTIAL(p.g / hypot(p.x(), 1))}),
      withPartials(elementwiseOp<math::Acosh>("acosh", {"x"}, "The inverse of cosh.", {3, 3}), Keep::INPUTS,
                   {TND_PARTIAL(p.g / (sqrt(p.x() - 1) * sqrt(p.x() + 1)))}),
      withPartials(elementwiseOp<math::Atanh>("atanh", {"x"}, "The inverse of tanh.", {3, 3}), Keep::INPUTS,
                   {TND_PARTIAL(p.g / ((1 - p.x()) * (1 + p.x())))}),
      withPartials(elementwiseOp<math::Sin>("sin", {"x"}, "The sine of x radians.", {4, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(cos(p.x())))}),
      withPartials(elementwiseOp<math::Cos>("cos", {"x"}, "The cosine of x radians.", {4, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(-sin(p.x())))}),
      withPartials(elementwiseOp<math::Tan>("tan", {"x"}, "The tangent of x radians.", {4, 2}), Keep::OUTPUTS,
                   {TND_PARTIAL(p.by(1 + square(p.z())))}),
      withPartials(elementwiseOp<math::Asin>("asin", {"x"}, "The inverse of sin.", {4, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.g / sqrt((1 - p.x()) * (1 + p.x())))}),
      withPartials(elementwiseOp<math::Acos>("acos", {"x"}, "The inverse of cos.", {4, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.g / -sqrt((1 - p.x()) * (1 + p.x())))}),
      withPartials(elementwiseOp<math::Atan>("atan", {"x"}, "The inverse of tan.", {4, 2}), Keep::INPUTS,
                   {TND_PARTIAL(p.g / (1 + square(p.x())))}),
      withPartials(
          elementwiseOp<math::Atan2>("atan2", {"y", "x"}, "The angle of the point (x, y), from -pi to pi.", {4, 2}),
          Keep::INPUTS,
          {TND_PARTIAL(p.by(overSquaredRadius(p, p.in(1)))), TND_PARTIAL(p.by(overSquaredRadius(p, -p.in(0))))}),
      withPartials(
          elementwiseOp<math::Hypot>("hypot", {"x", "y"}, "sqrt(x^2 + y^2), with no overflow on the way.", {2, 2}),
          Keep::ALL, {TND_PARTIAL(p.by(p.x() / orOne(p.z()))), TND_PARTIAL(p.by(p.y() / orOne(p.z())))}),
      withPartials(
          elementwiseOp<math::LogAddExp>("logaddexp", {"x", "y"}, "log(exp(x) + exp(y)).", {3, 3, "of 1 at least"}),
          Keep::INPUTS, {TND_PARTIAL(p.by(shareOfSum(p.x(), p.y()))), TND_PARTIAL(p.by(shareOfSum(p.y(), p.x())))}),
  };
}

namespace ops {
TND_DEFINE_UNARY(sqrt);
TND_DEFINE_UNARY(log);
TND_DEFINE_UNARY(exp);
TND_DEFINE_UNARY(abs);
TND_DEFINE_UNARY(ceil);
TND_DEFINE_UNARY(floor);
TND_DEFINE_UNARY(round);
TND_DEFINE_UNARY(rint);
TND_DEFINE_UNARY(trunc);
TND_DEFINE_UNARY(rsqrt);
TND_DEFINE_UNARY(cbrt);
TND_DEFINE_UNARY(exp2);
TND_DEFINE_UNARY(expm1);
TND_DEFINE_UNARY(log2);
TND_DEFINE_UNARY(log10);
TND_DEFINE_UNARY(log1p);
TND_DEFINE_UNARY(sinh);
TND_DEFINE_UNARY(cosh);
TND_DEFINE_UNARY(tanh);
TND_DEFINE_UNARY(asinh);
TND_DEFINE_UNARY(acosh);
TND_DEFINE_UNARY(atanh);
TND_DEFINE_UNARY(sin);
TND_DEFINE_UNARY(cos);
TND_DEFINE_UNARY(tan);
TND_DEFINE_UNARY(asin);
TND_DEFINE_UNARY(acos);
TND_DEFINE_UNARY(atan);
TND_DEFINE_BINARY(atan2, y, x);
TND_DEFINE_BINARY(hypot, x, y);
TND_DEFINE_BINARY(logaddexp, x, y);
}  // namespace ops
}  // namespace tandem
