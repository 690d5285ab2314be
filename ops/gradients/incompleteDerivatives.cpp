// The derivatives of the incomplete gamma and beta functions and of their inverses. Their own derivatives follow from
// those of the logarithm of the density, except the second ones by the parameters, which there are none of.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/logic.h>
#include <tandem/ops/special.h>

#include "ops/gradients/DerivativeOp.h"
#include "ops/gradients/derivatives.h"
#include "ops/math/formulas/Incomplete.h"
#include "ops/math/formulas/IncompleteByParameters.h"

namespace tandem::internal {
namespace {

// These return the derivatives of the logarithm of the density, at the inputs (a, x) or (a, b, x).

NDArray gammaScoreOfA(const VjpArgs& v) { return ops::log(oneIfZero(v.input(1))) - ops::digamma(v.input(0)); }
NDArray gammaScoreOfX(const VjpArgs& v) { return quotientOrZero(v.input(0) - 1, v.input(1)) - 1; }

NDArray betaScoreOfA(const VjpArgs& v) {
  return logPochByX(v.input(0), v.input(1), 1) + ops::log(oneIfZero(v.input(2)));
}
NDArray betaScoreOfB(const VjpArgs& v) {
  return logPochByX(v.input(1), v.input(0), 1) + ops::log1p(ops::select(ops::equals(v.input(2), 1), 0, -v.input(2)));
}
NDArray betaScoreOfX(const VjpArgs& v) {
  return quotientOrZero(v.input(0) - 1, v.input(2)) - quotientOrZero(v.input(1) - 1, 1 - v.input(2));
}

// Returns the density times (a - 1) / x. Near 0 those are out of range, so there it is `lowered(a - 1)`: the same, from
// the density with that parameter.
template <class Lowered>
NDArray densityOverX(const NDArray& density, const NDArray& a, const NDArray& x, const Lowered& lowered) {
  const NDArray isNear =
      ops::logical_and(ops::less(x, 0x1p-20), ops::logical_and(ops::greater(a, 1), ops::less(a, 64)));
  const NDArray isGone = ops::logical_or(isNear, ops::logical_and(ops::equals(density, 0), ops::less(x, 0x1p-20)));
  return ops::select(isNear, lowered(ops::select(isNear, a - 1, 1)),
                     density * quotientOrZero(a - 1, ops::select(isGone, 1, x)));
}

NDArray gammaDensityByX(const VjpArgs& v) {
  const auto lowered = [&](const NDArray& a) { return igammaByX(a, v.input(1), v.last()); };
  return v.chain(densityOverX(v.z(), v.input(0), v.input(1), lowered) - v.z());
}

NDArray betaDensityByX(const VjpArgs& v) {
  const NDArray factor = v.last() * (v.input(0) + v.input(1) - 1);
  const auto loweredA = [&](const NDArray& a) { return betaincByX(a, v.input(1), v.input(2), factor); };
  const auto loweredB = [&](const NDArray& b) { return betaincByX(v.input(0), b, v.input(2), factor); };
  return v.chain(densityOverX(v.z(), v.input(0), v.input(2), loweredA) -
                 densityOverX(v.z(), v.input(1), 1 - v.input(2), loweredB));
}

NDArray timesBetaDensity(const VjpArgs& v, const NDArray& score) {
  return betaincByX(v.input(0), v.input(1), v.input(2), v.chain(v.last() * score));
}

}  // namespace

NDArray igammaByA(const NDArray& a, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op(
      "igamma_bp", formula<math::IgammaByA>, {"a", "x"},
      {kNoVjp, TND_VJP(igammaByX(v.input(0), v.input(1), v.chain(v.last() * gammaScoreOfA(v))))});
  return op({a, x, dOut});
}

NDArray igammaByX(const NDArray& a, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("igamma_bp", formula<math::IgammaByX>, {"a", "x"},
                               {TND_VJP(v.chain(v.z() * gammaScoreOfA(v))), gammaDensityByX});
  return op({a, x, dOut});
}

NDArray gammaincinvByA(const NDArray& a, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("gammaincinv_bp", formula<math::GammaincinvByA>, {"a", "x"},
                               {kNoVjp, TND_VJP(-v.chain(v.last() * gammaScoreOfA(v) + v.z() * gammaScoreOfX(v)))});
  return op({a, x, dOut});
}

NDArray gammaincinvByP(const NDArray& a, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op(
      "gammaincinv_bp", formula<math::GammaincinvByP>, {"a", "x"},
      {TND_VJP(-v.chain(v.z() * gammaScoreOfA(v))), TND_VJP(-v.chain(v.z() * gammaScoreOfX(v)))});
  return op({a, x, dOut});
}

NDArray betaincByA(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("betainc_bp", formula<math::BetaincByA>, {"a", "b", "x"},
                               {kNoVjp, kNoVjp, TND_VJP(timesBetaDensity(v, betaScoreOfA(v)))});
  return op({a, b, x, dOut});
}

NDArray betaincByB(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("betainc_bp", formula<math::BetaincByB>, {"a", "b", "x"},
                               {kNoVjp, kNoVjp, TND_VJP(timesBetaDensity(v, betaScoreOfB(v)))});
  return op({a, b, x, dOut});
}

NDArray betaincByX(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op(
      "betainc_bp", formula<math::BetaincByX>, {"a", "b", "x"},
      {TND_VJP(v.chain(v.z() * betaScoreOfA(v))), TND_VJP(v.chain(v.z() * betaScoreOfB(v))), betaDensityByX});
  return op({a, b, x, dOut});
}

NDArray betaincinvByA(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op(
      "betaincinv_bp", formula<math::BetaincinvByA>, {"a", "b", "x"},
      {kNoVjp, kNoVjp, TND_VJP(-v.chain(v.last() * betaScoreOfA(v) + v.z() * betaScoreOfX(v)))});
  return op({a, b, x, dOut});
}

NDArray betaincinvByB(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op(
      "betaincinv_bp", formula<math::BetaincinvByB>, {"a", "b", "x"},
      {kNoVjp, kNoVjp, TND_VJP(-v.chain(v.last() * betaScoreOfB(v) + v.z() * betaScoreOfX(v)))});
  return op({a, b, x, dOut});
}

// p has the place of dOut.
NDArray restOfBetaincinv(const NDArray& a, const NDArray& b, const NDArray& p) {
  static const DerivativeOp op("betaincinv_bp", formula<math::RestOfBetaincinv>, {"a", "b"}, {kNoVjp, kNoVjp});
  return op({ops::stop_gradient(a), ops::stop_gradient(b), ops::stop_gradient(p)});
}

NDArray betaincinvByP(const NDArray& a, const NDArray& b, const NDArray& x, const NDArray& dOut) {
  static const DerivativeOp op("betaincinv_bp", formula<math::BetaincinvByP>, {"a", "b", "x"},
                               {TND_VJP(-v.chain(v.z() * betaScoreOfA(v))), TND_VJP(-v.chain(v.z() * betaScoreOfB(v))),
                                TND_VJP(-v.chain(v.z() * betaScoreOfX(v)))});
  return op({a, b, x, dOut});
}

}  // namespace tandem::internal
