#pragma once

#include "Pair.h"
#include "log.h"

namespace tandem::math {
namespace steps {

// lgamma(x) for finite x > -1/2, given `parts` = split(|x|). From 3 on it is Stirling's series, whose terms are all
// positive. Below, lgamma(1 + u) = u (u - 1) (3/8 + ratio(u)) has both roots as factors, and x < 1/2 is moved up by
// one.
template <class V>
TND_INLINE V lgammaDouble(V x, Split<V> parts) {
  const LogParts<V> log = logParts(parts.exponent, parts.fraction - V(1));
  const auto small = x < V(3);
  V result = V(0);
  if (!all(small)) {
    const V inverse = V(1) / x;
    const V series = mulAdd(inverse, fitted::stirlingTail(inverse * inverse), V(fitted::kStirlingOffset));
    const Pair<V> logLessOne = exactOrderedSum(log.whole - V(1), log.f);
    const V factor = x - V(0.5);
    result = mulAdd(factor, logLessOne.high, mulAdd(factor, logLessOne.low + log.rest, series));
  }
  if (!any(small)) return result;
  const auto moved = x < V(0.5);
  const V u = select(moved, x, x - V(1));
  const V roots = mulAdd(u, u, -u);
  // In each case the difference inside is exact.
  const V rootsLow = select(u > V(0.5), mulAdd(u, u - V(1), -roots), mulAdd(u, u, -(u + roots)));
  const V ratio = fitted::lgammaSmall(u + V(0.5)).value();
  const V ofOnePlusU = mulAdd(roots, V(0.375), mulAdd(roots, ratio, rootsLow * (ratio + V(0.375))));
  return select(small, select(moved, (ofOnePlusU - (log.f + log.rest)) - log.whole, ofOnePlusU), result);
}

// Reflection: lgamma(x) = -log|x sin(pi x) / pi| - lgamma(-x).
template <class V>
TND_RARE V lgammaDoubleOfAny(V x) {
  const V z = abs(x);
  const auto reflected = x <= V(-0.5);
  const V direct = lgammaDouble(select(reflected, z, x), splitAny(z));
  const V r = x - rint(x);
  const V result = select(reflected, -log(abs(x * r * fitted::sinc(r * r))) - direct, direct);
  return select(z == V(kInfinity) || (x <= V(0) && r == V(0)), V(kInfinity), select(isNan(x), x, result));
}

// lgamma(x) = (x - 1/2) log(x / 2) + (x - 2) ratio(x), or below 3/2, -log(x) + (x - 1) ratio(x). Both terms vanish at
// the root that each form covers.
template <class V>
TND_INLINE V lgammaCoarse(V x) {
  const CoarseLog<V> log = coarseLog(x);
  Ratio<V> tail = fitted::lgammaLargeSingle(x);
  V factor = x - V(0.5);
  V shift = V(1);
  const auto small = x < V(1.5);
  if (any(small)) {
    const Ratio<V> other = fitted::lgammaSmallSingle(x);
    tail = {select(small, other.above, tail.above), select(small, other.below, tail.below)};
    factor = select(small, V(-1), factor);
    shift = select(small, V(0), shift);
  }
  const V logAbove = mulAdd((log.exponent - shift) * V(fitted::kLn2), log.ratio.below, log.ratio.above);
  return (Ratio<V>{factor * logAbove, log.ratio.below} + Ratio<V>{(x - (shift + V(1))) * tail.above, tail.below})
      .value();
}

}  // namespace steps

/// log|gamma(x)|. float32 is within 1 ULP. float64 is within 3 ULP for x > 0, and for x < 0 within 4 ULP of the largest
/// of 1, |lgamma(x)| and lgamma(-x).
template <class V>
TND_INLINE V lgamma(V x) {
  const auto ordinary = isOrdinary(x);
  if constexpr (kIsSingle<V>) {
    const V result = narrow(steps::lgammaCoarse(widen(x)));
    return all(ordinary) ? result : select(ordinary, result, narrow(steps::lgammaDoubleOfAny(widen(x))));
  } else {
    return all(ordinary) ? steps::lgammaDouble(x, split(x)) : steps::lgammaDoubleOfAny(x);
  }
}

}  // namespace tandem::math
