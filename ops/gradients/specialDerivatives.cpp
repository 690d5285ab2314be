// The derivatives of the special functions, each with its own derivatives.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/special.h>

#include "ops/gradients/DerivativeOp.h"
#include "ops/gradients/derivatives.h"
#include "ops/math/formulas/ActivationDerivatives.h"
#include "ops/math/formulas/GammaDerivatives.h"
#include "ops/math/formulas/Polygammas.h"
#include "ops/math/formulas/Riemann.h"

namespace tandem::internal {
namespace {

// Returns x where a Gaussian has not vanished, so that its product with one is never inf * 0.
NDArray limited(const NDArray& x) { return ops::clip(x, -64, 64); }

NDArray logNdtrBpByX(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("log_ndtr_bp", formula<math::LogNdtrBpByX>, {"x"},
                               {TND_VJP(v.chain(-v.z() * (v.x() + logNdtrBp(v.x(), 2)) - logNdtrBp(v.x(), v.last())))});
  return op({x, dOut});
}

NDArray i1eBend(const VjpArgs& v) {
  const NDArray x = oneIfZero(v.x());
  return v.chain(i0eBp(v.x(), v.last()) - ops::sign(v.x()) * v.z() -
                 (v.z() - v.last() * ops::i1e(x) / x) / x * ops::abs(ops::sign(v.x())));
}

}  // namespace

NDArray erfBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("erf_bp", formula<math::ErfBp>, {"x"}, {TND_VJP(v.chain(v.z() * limited(v.x()) * -2))});
  return op({x, dOut});
}

NDArray erfcBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("erfc_bp", formula<math::ErfcBp>, {"x"},
                               {TND_VJP(v.chain(v.z() * limited(v.x()) * -2))});
  return op({x, dOut});
}

NDArray erfcxBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("erfcx_bp", formula<math::ErfcxBp>, {"x"},
                               {TND_VJP(v.chain(2 * (v.last() * ops::erfcx(v.x()) + v.x() * v.z())))});
  return op({x, dOut});
}

NDArray erfinvBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("erfinv_bp", formula<math::ErfinvBp>, {"x"},
                               {TND_VJP(erfinvBp(v.x(), v.chain(2 * ops::erfinv(v.x()) * v.z())))});
  return op({x, dOut});
}

NDArray ndtrBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("ndtr_bp", formula<math::NdtrBp>, {"x"}, {TND_VJP(v.chain(v.z() * -limited(v.x())))});
  return op({x, dOut});
}

NDArray logNdtrBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("log_ndtr_bp", formula<math::LogNdtrBp>, {"x"},
                               {TND_VJP(logNdtrBpByX(v.x(), v.last() * v.dOut))});
  return op({x, dOut});
}

NDArray ndtriBp(const NDArray& p, const NDArray& dOut) {
  static const DerivativeOp op("ndtri_bp", formula<math::NdtriBp>, {"p"},
                               {TND_VJP(ndtriBp(v.x(), v.chain(ops::ndtri(v.x()) * v.z())))});
  return op({p, dOut});
}

NDArray i0eBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("i0e_bp", formula<math::I0eBp>, {"x"},
                               {TND_VJP(v.chain(i1eBp(v.x(), v.last()) - ops::sign(v.x()) * v.z()))});
  return op({x, dOut});
}

NDArray i1eBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("i1e_bp", formula<math::I1eBp>, {"x"}, {TND_VJP(i1eBend(v))});
  return op({x, dOut});
}

NDArray lgammaBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("lgamma_bp", formula<math::LgammaBp>, {"x"},
                               {TND_VJP(ops::digamma_bp(v.x(), v.last() * v.dOut))});
  return op({x, dOut});
}

NDArray gammaBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op(
      "gamma_bp", formula<math::GammaBp>, {"x"},
      {TND_VJP(v.chain(v.z() * ops::digamma(v.x()) + ops::digamma_bp(v.x(), v.last() * ops::gamma(v.x()))))});
  return op({x, dOut});
}

NDArray digammaBpByX(const NDArray& x, const NDArray& y, const NDArray& dOut) {
  static const DerivativeOp op(
      "digamma_bp", formula<math::DigammaBpByX>, {"x", "y"},
      {TND_VJP(v.chain(v.y() * v.last() * ops::polygamma(3, v.x()))), TND_VJP(digammaBpByX(v.x(), v.last(), v.dOut))});
  return op({x, y, dOut});
}

NDArray logPochByX(const NDArray& x, const NDArray& n, const NDArray& dOut) {
  static const DerivativeOp op(
      "log_poch_bp", formula<math::LogPochByX>, {"x", "n"},
      {TND_VJP(v.chain(ops::digamma_bp(v.x() + v.y(), v.last()) - ops::digamma_bp(v.x(), v.last()))),
       TND_VJP(ops::digamma_bp(v.x() + v.y(), v.last() * v.dOut))});
  return op({x, n, dOut});
}

NDArray logPochByN(const NDArray& x, const NDArray& n, const NDArray& dOut) {
  static const DerivativeOp op("log_poch_bp", formula<math::LogPochByN>, {"x", "n"},
                               {TND_VJP(ops::digamma_bp(v.x() + v.y(), v.last() * v.dOut)),
                                TND_VJP(ops::digamma_bp(v.x() + v.y(), v.last() * v.dOut))});
  return op({x, n, dOut});
}

NDArray zetaByQ(const NDArray& x, const NDArray& q, const NDArray& dOut) {
  static const DerivativeOp op("zeta_bp", formula<math::ZetaByQ>, {"x", "q"},
                               {kNoVjp, TND_VJP(zetaByQ(v.x() + 1, v.y(), v.chain(-v.x() * v.last())))});
  return op({x, q, dOut});
}

NDArray riemannZetaBp(const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("riemann_zeta_bp", formula<math::RiemannZetaBp>, {"x"}, {kNoVjp});
  return op({x, dOut});
}

}  // namespace tandem::internal
