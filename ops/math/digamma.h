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
  const V fromRootLow = mulAdd(tail, V(-2 * fitted::kDigammaRootLow), V(-fitted::kDigammaRootSlope * fitted::kDigammaRootLow));
  return mulAdd(d, V(fitted::kDigammaRootSlope), mulAdd(d, tail + V(fitted::kDigammaRootSlopeLow), fromRootLow));
}

// With z = |x|, digamma(x) = log(z + 1/2) + tail(z) - 1/x for x > 0; for x < 0, pi cot(pi x) takes the place of 1/x. The
// logarithm and the pole keep their rounding errors until the last sum, which leaves only the root to a polynomial.
template <class V>
TND_INLINE V digammaDouble(V x) {
  const V z = abs(x);
  const Split<V> shifted = split(z + V(0.5));
  const LogParts<V> log = logParts(shifted.exponent, mulAdd(z, shifted.scale, mulAdd(V(0.5), shifted.scale, V(-1))));
  const V small = log.rest + fitted::digammaTail(z).value();
  const auto negative = x < V(0);
  const V toPole = any(negative) ? select(negative, x - rint(x), x) : x;
  V pole = V(1) / toPole;
  // At a negative integer this is 0 * inf, which gives the NaN that is due.
  const V poleError = mulAdd(pole, toPole, V(-1)) * pole;
  if (any(negative)) pole = select(negative, mulAdd(-toPole, fitted::cotTail(toPole * toPole), pole), pole);
  const V large = log.whole - pole;
  V result = large + (log.f + (small + (poleError + ((log.whole - large) - pole))));

  const V fromRootLow = mulAdd(tail, V(-2 * fitted::kDigammaRootLow), V(-fitted::kDigammaRootSlope * fitted::kDigammaRootLow));
  return mulAdd(d, V(fitted::kDigammaRootSlope), mulAdd(d, tail + V(fitted::kDigammaRootSlopeLow), fromRootLow));
}

// With z = |x|, digamma(x) = log(z + 1/2) + tail(z) - 1/x for x > 0; for x < 0, pi cot(pi x) takes the place of 1/x. The
// logarithm and the pole keep their rounding errors until the last sum, which leaves only the root to a polynomial.
template <class V>
TND_INLINE V digammaDouble(V x) {
  const V z = abs(x);
  const Split<V> shifted = split(z + V(0.5));
  const LogParts<V> log = logParts(shifted.exponent, mulAdd(z, shifted.scale, mulAdd(V(0.5), shifted.scale, V(-1))));
  V small = log.rest + fitted::digammaTail(z).value();
  V toPole = x;
  const auto negative = x < V(0);
  if (any(negative)) {
    const V r = x - rint(x);
    toPole = select(negative, r, x);
    small = select(negative, mulAdd(r, fitted::cotTail(r * r), small), small);
  }
  // At a negative integer the residual is 0 * inf, which gives the NaN that is due.
  const V inverse = V(1) / toPole;
  const V large = log.whole - inverse;
  const V lost = mulAdd(mulAdd(inverse, toPole, V(-1)), inverse, (log.whole - large) - inverse);
  V result = large + (log.f + (small + lost));

  const V fromRoot = x - V(fitted::kDigammaRoot);
  const auto nearRoot = abs(fromRoot) < V(0.125);
  const auto ordinary = z > V(0x1p-60) && z < V(0x1p60);
  if (all(ordinary && !nearRoot)) return result;
  result = select(nearRoot, digammaNearRoot(fromRoot), result);
  return all(ordinary) ? result : select(ordinary, result, digammaOfExtremes(x));
}

template <class V>
TND_RARE V digammaDoubleOutOfLine(V x) {
  return digammaDouble(x);
}

// digamma(z) = log((z + 1) / (root + 1)) + (z - root) ratio(z) / z. Both terms vanish at the root and have one sign,
// so nothing cancels.
template <class V>
TND_INLINE V digammaCoarse(V z) {
  const V d = z - V(fitted::kDigammaRoot);
  const CoarseLog<V> log = coarseLog(mulAdd(d, V(1 / (fitted::kDigammaRoot + 1)), V(1)));
  const Ratio<V> tail = fitted::digammaSingle(z);
  return mulAdd(log.exponent, V(fitted::kLn2), (log.ratio + Ratio<V>{tail.above * d, tail.below * z}).value());
}

// Reflection cancels near the negative roots, so small results are redone at full precision.
template <class V>
TND_INLINE V digammaCoarseOfAnySign(V x) {
  const auto negative = x < V(0);
  const V r = x - rint(x);
  const Ratio<V> cot = fitted::cotSingle(r * r);
  const V piCot = select(r == V(0), V(kNaN), mulAdd(-r, r, V(0.25)) * cot.above / (r * cot.below));
  const V result = digammaCoarse(select(negative, V(1) - x, x)) - select(negative, piCot, V(0));
  const auto cancelled = negative && abs(result) < V(1.0 / 32);
  return any(cancelled) ? select(cancelled, digammaDoubleOutOfLine(x), result) : result;
}

}  // namespace steps

/// The logarithmic derivative of the gamma function. float32 is within 1 ULP. float64 is within 2 ULP for x > 0, and for
/// x < 0 within 4 ULP of the largest of 1, |digamma(x)| and digamma(1 - x).
template <class V>
TND_INLINE V digamma(V x) {
  if constexpr (kIsSingle<V>) {
    if (all(isOrdinary(x))) return narrow(steps::digammaCoarse(widen(x)));
    return select(x == constant<V>(kInfinity), x, narrow(steps::digammaCoarseOfAnySign(widen(x))));
  } else {
    return steps::digammaDouble(x);
  }
}

}  // namespace tandem::math
