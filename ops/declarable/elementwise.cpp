#include <tandem/ops/elementwise.h>

#include "ops/building/building.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"

namespace tandem {

std::vector<OpDeclaration> internal::elementwiseOps() {
  using enum Integers;
  return {
      elementwiseOp<math::Sqrt>("sqrt", {"x"}, "The square root of x."),
      elementwiseOp<math::Log>("log", {"x"}, "The natural logarithm of x.", {1, 1}),
      elementwiseOp<math::Exp>("exp", {"x"}, "e to the power x.", {1, 1}),
      elementwiseOp<math::Abs, COMPUTE>("abs", {"x"}, "The magnitude of x. That of the lowest integer is itself."),
      elementwiseOp<math::Ceil, UNCHANGED>("ceil", {"x"}, "The least integer that is not below x."),
      elementwiseOp<math::Floor, UNCHANGED>("floor", {"x"}, "The greatest integer that is not above x."),
      elementwiseOp<math::Round, UNCHANGED>("round", {"x"}, "The nearest integer, with ties away from zero."),
      elementwiseOp<math::Rint, UNCHANGED>("rint", {"x"}, "The nearest integer, with ties to even."),
      elementwiseOp<math::Trunc, UNCHANGED>("trunc", {"x"}, "x with its fraction dropped."),
      elementwiseOp<math::Rsqrt>("rsqrt", {"x"}, "1 / sqrt(x).", {2, 2}),
      elementwiseOp<math::Cbrt>("cbrt", {"x"}, "The cube root of x.", {1, 1}),
      elementwiseOp<math::Exp2>("exp2", {"x"}, "2 to the power x.", {2, 2}),
      elementwiseOp<math::Expm1>("expm1", {"x"}, "exp(x) - 1.", {2, 2}),
      elementwiseOp<math::Log2>("log2", {"x"}, "The logarithm of x to base 2.", {2, 2}),
      elementwiseOp<math::Log10>("log10", {"x"}, "The logarithm of x to base 10.", {2, 2}),
      elementwiseOp<math::Log1p>("log1p", {"x"}, "log(1 + x).", {2, 2}),
      elementwiseOp<math::Sinh>("sinh", {"x"}, "The hyperbolic sine.", {3, 3}),
      elementwiseOp<math::Cosh>("cosh", {"x"}, "The hyperbolic cosine.", {2, 2}),
      elementwiseOp<math::Tanh>("tanh", {"x"}, "The hyperbolic tangent.", {3, 3}),
      elementwiseOp<math::Asinh>("asinh", {"x"}, "The inverse of sinh.", {3, 3}),
      elementwiseOp<math::Acosh>("acosh", {"x"}, "The inverse of cosh.", {3, 3}),
      elementwiseOp<math::Atanh>("atanh", {"x"}, "The inverse of tanh.", {3, 3}),
      elementwiseOp<math::Sin>("sin", {"x"}, "The sine of x radians.", {4, 2}),
      elementwiseOp<math::Cos>("cos", {"x"}, "The cosine of x radians.", {4, 2}),
      elementwiseOp<math::Tan>("tan", {"x"}, "The tangent of x radians.", {4, 2}),
      elementwiseOp<math::Asin>("asin", {"x"}, "The inverse of sin.", {4, 2}),
      elementwiseOp<math::Acos>("acos", {"x"}, "The inverse of cos.", {4, 2}),
      elementwiseOp<math::Atan>("atan", {"x"}, "The inverse of tan.", {4, 2}),
      elementwiseOp<math::Atan2>("atan2", {"y", "x"}, "The angle of the point (x, y), from -pi to pi.", {4, 2}),
      elementwiseOp<math::Hypot>("hypot", {"x", "y"}, "sqrt(x^2 + y^2), with no overflow on the way.", {2, 2}),
      elementwiseOp<math::LogAddExp>("logaddexp", {"x", "y"}, "log(exp(x) + exp(y)).", {3, 3, "of 1 at least"}),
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
