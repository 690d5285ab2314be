// The derivatives of the elementary functions and the activations, each with its own derivatives.
#include <tandem/ops/activations.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>

#include "ops/gradients/DerivativeOp.h"
#include "ops/gradients/derivatives.h"
#include "ops/math/formulas/ActivationDerivatives.h"
#include "ops/math/formulas/Derivatives.h"
#include "ops/math/formulas/Libm.h"

namespace tandem::internal {
namespace {

// Returns the derivative of pow by both of its inputs, x^(y - 1) (1 + y log(x)).
NDArray powByBoth(const VjpArgs& v) {
  const NDArray base = ops::select(ops::logical_or(v.x(), v.y()), v.x(), 1);
  return v.chain(v.last() * ops::pow(base, v.y() - 1) + powByY(base, v.y() - 1, v.last() * v.y()));
}

// x^0 is constant in x.
NDArray powByXTwice(const VjpArgs& v) { return powByX(v.x(), oneIfZero(v.y()) - 1, v.chain(v.last() * v.y())); }

NDArray hypotByBoth(const VjpArgs& v, const NDArray& side, const NDArray& other) {
  return v.chain(hypotByX(side, other, v.last()) * atan2ByY(v.x(), v.y(), 1));
}

// The second derivative of x sigmoid(u), given u and its first two derivatives.
NDArray gatedBend(const VjpArgs& v, const NDArray& x, const NDArray& u, const NDArray& slope, const NDArray& bend) {
  return v.chain(sigmoidBp(u, v.last()) * (2 * slope + x * (bend - slope * slope * ops::tanh(0.5 * u))));
}

NDArray siluBend(const VjpArgs& v) {
  const NDArray x = ops::clip(v.x(), -2000, 2000);
  return gatedBend(v, x, x, 1.0, 0.0);
}

NDArray geluBend(const VjpArgs& v) {
  const NDArray x = ops::clip(v.x(), -64, 64);
  return v.chain(ndtrBp(x, v.last()) * (2 - ops::square(x)));
}

NDArray geluByTanhBend(const VjpArgs& v) {
  using math::fitted::kGeluCubic;
  using math::fitted::kGeluLinear;
  const NDArray x = ops::clip(v.x(), -32, 32);
  const NDArray quadratic = kGeluCubic * ops::square(x);
  return gatedBend(v, x, x * (kGeluLinear + quadratic), kGeluLinear + 3 * quadratic, 6 * kGeluCubic * x);
}

}  // namespace

NDArray divideByY(const NDArray& x, const NDArray& y, const NDArray& dOut) {
  static const DerivativeOp op("divide_bp", formula<math::DivideByY>, {"x", "y"},
                               {TND_VJP(divideByY(v.last(), v.y(), v.dOut)), TND_VJP(v.chain(v.z() / v.y() * -2))});
  return op({x, y, dOut});
}

NDArray powByX(const NDArray& x, const NDArray& y, const NDArray& dOut) {
  static const DerivativeOp op("pow_bp", formula<math::PowByX>, {"x", "y"},
                               {TND_VJP(powByXTwice(v)), TND_VJP(powByBoth(v))});
  return op({x, y, dOut});
}

NDArray powByY(const NDArray& x, const NDArray& y, const NDArray& dOut) {
  static const DerivativeOp op("pow_bp", formula<math::PowByY>, {"x", "y"},
                               {TND_VJP(powByBoth(v)), TND_VJP(v.chain(v.z() * ops::log(oneIfZero(v.x()))))});
  return op({x, y, dOut});
}

NDArray exp2Bp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("exp2_bp", formula<math::Exp2Bp>, {"x"}, {TND_VJP(v.chain(v.z() * math::fitted::kLn2))});
  return op({x, dOut});
}

NDArray atanBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("atan_bp", formula<math::AtanBp>, {"x"},
                               {TND_VJP(v.chain(atanBp(v.x(), v.x()) * v.z() * -2))});
  return op({x, dOut});
}

NDArray atan2ByY(const NDArray& y, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op(
      "atan2_bp", formula<math::Atan2ByY>, {"y", "x"},
      {TND_VJP(v.chain(v.z() * atan2ByY(v.input(1), v.input(0), -2))),
       TND_VJP(v.chain(atan2ByY(v.input(1), v.input(0), v.last()) * atan2ByY(v.input(1), v.input(0), 1) -
                       v.z() * atan2ByY(v.input(0), v.input(1), 1)))});
  return op({y, x, dOut});
}

NDArray hypotByX(const NDArray& x, const NDArray& y, const NDArray& dOut) {
  static const DerivativeOp op("hypot_bp", formula<math::HypotByX>, {"x", "y"},
                               {TND_VJP(hypotByBoth(v, v.y(), v.x())), TND_VJP(-hypotByBoth(v, v.x(), v.y()))});
  return op({x, y, dOut});
}

NDArray logAddExpByX(const NDArray& x, const NDArray& y, const NDArray& dOut) {
  static const DerivativeOp op(
      "logaddexp_bp", formula<math::LogAddExpByX>, {"x", "y"},
      {TND_VJP(v.chain(logAddExpByX(v.y(), v.x(), v.z()))), TND_VJP(v.chain(logAddExpByX(v.y(), v.x(), -v.z())))});
  return op({x, y, dOut});
}

NDArray reluBp(const NDArray& z, const NDArray& dOut) {
  static const DerivativeOp op("relu_bp", formula<math::ReluBp>, {"z"}, {zeroVjp});
  return op({z, dOut});
}

NDArray sigmoidBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("sigmoid_bp", formula<math::SigmoidBp>, {"x"},
                               {TND_VJP(v.chain(v.z() * ops::tanh(-0.5 * v.x())))});
  return op({x, dOut});
}

NDArray tanhBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("tanh_bp", formula<math::TanhBp>, {"x"},
                               {TND_VJP(v.chain(v.z() * ops::tanh(v.x()) * -2))});
  return op({x, dOut});
}

NDArray siluBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("silu_bp", formula<math::SiluBp>, {"x"}, {TND_VJP(siluBend(v))});
  return op({x, dOut});
}

NDArray geluBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("gelu_bp", formula<math::GeluBp>, {"x"}, {TND_VJP(geluBend(v))});
  return op({x, dOut});
}

NDArray geluByTanhBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("gelu_bp", formula<math::GeluByTanhBp>, {"x"}, {TND_VJP(geluByTanhBend(v))});
  return op({x, dOut});
}

// `top` has the place of dOut, and gets no gradient.
NDArray expOfGap(const NDArray& x, const NDArray& top) {
  static const DerivativeOp op("reduce_logsumexp_bp", formula<math::ExpOfGap>, {"x"}, {TND_VJP(v.dOut * v.z())});
  return op({x, ops::stop_gradient(top)});
}

}  // namespace tandem::internal
