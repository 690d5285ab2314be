#pragma once

#include "Pair.h"
#include "log.h"

namespace tandem::math {
namespace steps {

template <class V>
TND_RARE V digammaOfExtremes(V x) {
  return select(abs(x) < V(1), V(-1) / x, log(x));
}

template <class V>
TND_INLINE V digammaNearRoot(V d) {
  const V tail = fitted::digammaNearRoot(d) * d;
  const V fromRootLow =
      mulAdd(tail, V(-2 * fitted::kDigammaRootLow), V(-fitted::kDigammaRootSlope * fitted::kDigammaRootLow));
  return mulAdd(d, V(fitted::kDigammaRootSlope), mulAdd(d, tail + V(fitted::kDigammaRootSlopeLow), fromRootLow));
}

// With z = |x|, digamma(x) = log(z + 1/2) + tail(z) - 1/x for x > 0; for x < 0, pi cot(pi x) takes the place of 1/x.
// The logarithm and the pole keep their rounding errors until the last sum, which leaves only the root to a polynomial.
// Without kAnyX, every x must be between 2^-60 and 2^60.
template <bool kAnyX, class V>
TND_INLINE V digammaDouble(V x) {
  const V z = kAnyX ? abs(x) : x;
  const Split<V> shifted = split(z + V(0.5));
  const LogParts<V> log = logParts(shifted.exponent, mulAdd(z, shifted.scale, mulAdd(V(0.5), shifted.scale, V(-1))));
  const V small = log.rest + fitted::digammaTail(z).value();
  const auto negative = x < V(0);
  V toPole = x;
  V cotTail = V(0);
  if (kAnyX && any(negative)) {
    toPole = select(negative, x - rint(x), x);
    cotTail = select(negative, fitted::cotTail(toPole * toPole), V(0));
  }
  const V inverse = V(1) / toPole;
  const V pole = kAnyX ? mulAdd(-toPole, cotTail, inverse) : inverse;
  // At a negative integer this is 0 * inf, which gives the NaN that is due.
  const V poleError = mulAdd(inverse, toPole, V(-1)) * inverse;
  const V large = log.whole - pole;
  V result = large + (log.f + (small + (poleError + ((log.whole - large) - pole))));

  const V fromRoot = x - V(fitted::kDigammaRoot);
  const auto nearRoot = abs(fromRoot) < V(0.125);
  if (any(nearRoot)) result = select(nearRoot, digammaNearRoot(fromRoot), result);
  const auto ordinary = z > V(0x1p-60) && z < V(0x1p60);
  return !kAnyX || all(ordinary) ? result : select(ordinary, result, digammaOfExtremes(x));
}

template <class V>
TND_RARE V digammaDoubleOutOfLine(V x) {
  return digammaDouble<true>(x);
}

// One ratio, with the root and the pole as factors, needs no logarithm.
template <class V>
TND_INLINE V digammaUpTo128(V z) {
  const Ratio<V> ratio = fitted::digammaSingle(z);
  return (z - V(fitted::kDigammaRoot)) * ratio.above / (z * ratio.below);
}

// Beyond 128, digamma(z) = log(y) + 1 / (24 y^2) with y = z - 1/2, to 3e-11.
template <class V>
TND_INLINE V digammaCoarse(V z) {
  const auto near = z <= V(128);
  const V result = any(near) ? digammaUpTo128(z) : z;
  if (all(near)) return result;
  const V y = z - V(0.5);
  const CoarseLog<V> log = coarseLog(y);
  return select(near, result,
                mulAdd(log.exponent, V(fitted::kLn2), (log.ratio + Ratio<V>{V(1.0 / 24), y * y}).value()));
}

// Takes a float32 x and digamma(1 - x) in the lanes where x is negative. Reflection cancels near the negative roots, so
// small results are redone at full precision.
template <class V, class Wide>
TND_INLINE V reflectDigamma(V x, Wide mirrored) {
  const auto negative = x < V(0);
  // In the other lanes r is 1/2, where the cotangent is 0.
  const V toPole = select(negative, x - rint(x), constant<V>(0.5));
  const Wide r = widen(toPole);
  const Ratio<Wide> cot = fitted::cotSingle(r * r);
  const V result = narrow(mirrored + mulAdd(r, r, Wide(-0.25)) * cot.above / (r * cot.below));
  const auto redone = toPole == V(0) || (negative && abs(result) < constant<V>(1.0 / 128));
  return any(redone) ? select(redone, narrow(digammaDoubleOutOfLine(widen(x))), result) : result;
}

}  // namespace steps

/// The logarithmic derivative of the gamma function. float32 is within 1 ULP. float64 is within 2 ULP for x > 0, and
/// for x < 0 within 4 ULP of the largest of 1, |digamma(x)| and digamma(1 - x).
template <class V>
TND_INLINE V digamma(V x) {
  if constexpr (kIsSingle<V>) {
    if (all(x > V(0) && x <= V(128))) return narrow(steps::digammaUpTo128(widen(x)));
    const auto negative = x < V(0);
    const auto mirrored =
        steps::digammaCoarse(widen(select(negative, -x, x)) + widen(select(negative, V(1), V(-0.0F))));
    const V result = any(negative) ? steps::reflectDigamma(x, mirrored) : narrow(mirrored);
    return select(x == constant<V>(kInfinity), x, result);
  } else {
    return all(x > V(0x1p-60) && x < V(0x1p60)) ? steps::digammaDouble<false>(x) : steps::digammaDouble<true>(x);
  }
}

}  // namespace tandem::math
