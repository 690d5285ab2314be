#pragma once

#include "Pair.h"
#include "log.h"

namespace tandem::math {
namespace steps {

// u (u - 1), for u from -1/2 to 3. In each case the difference inside is exact.
template <class V>
TND_INLINE Pair<V> timesLessOne(V u) {
  const V high = mulAdd(u, u, -u);
  return {high, select(u > constant<V>(0.5), mulAdd(u, u - V(1), -high), mulAdd(u, u, -(u + high)))};
}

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
  const auto [roots, rootsLow] = timesLessOne(u);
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

// lgamma(1 + u) for a float32 u from -1/2 to 3, as u (u - 1) over a line and a small bend, each in a Pair.
template <class V>
TND_INLINE V lgammaOfOnePlusSingle(V u) {
  const V start = constant<V>(fitted::kLgammaLineStart);
  const V slope = constant<V>(fitted::kLgammaLineSlope);
  const V bend = fitted::lgammaBendSingle(u).value();
  const V divisor = mulAdd(u, slope, start) + bend;
  const V divisorLow = mulAdd(u, slope, start - divisor) + bend;
  const V inverse = V(1) / divisor;
  const Pair<V> roots = timesLessOne(u);
  const V quotient = roots.high * inverse;
  return mulAdd(mulAdd(-quotient, divisorLow, mulAdd(-quotient, divisor, roots.high) + roots.low), inverse, quotient);
}

// log(x) - 1 for a positive normal float32 x, as three terms of falling size. The first two are exact.
template <class V>
struct LogLessOne {
  TND_INLINE explicit LogLessOne(V x) {
    const auto k = exponentBits(x, kSqrtHalf);
    whole = mulAdd(fromSigned(k), constant<V>(fitted::kLn2ShortSingle * kPerExponentBit), V(-1));
    f = fromBits(toBits(x) - k) - V(1);
    rest = mulAdd(f * f, fitted::logTailAroundOneSingle(f),
                  fromSigned(k) * constant<V>(fitted::kLn2ShortSingleLow * kPerExponentBit));
  }

  V whole, f, rest;
};

// Stirling's series, for a float32 x from 4 on. Without kAnySize it must be below 2^23, where x - 1/2 is exact.
template <bool kAnySize, class V>
TND_INLINE V stirlingSingle(V x, const LogLessOne<V>& log) {
  const V inverse = V(1) / x;
  V series = mulAdd(inverse, fitted::stirlingRestSingle(inverse), constant<V>(fitted::kStirlingOffset));
  const Pair<V> large = exactOrderedSum(log.whole, log.f);
  const Pair<V> factor = exactOrderedSum(x, constant<V>(-0.5));
  if constexpr (kAnySize) series = mulAdd(factor.low, large.high, series);
  return mulAdd(factor.high, large.high, mulAdd(factor.high, large.low + log.rest, series));
}

// For a positive normal float32 x, in float32. An x below 1/2 is moved up by one.
template <class V>
TND_INLINE V lgammaSingle(V x) {
  const LogLessOne<V> log(x);
  const auto small = x < V(4);
  const V result = all(small) ? x : stirlingSingle<true>(x, log);
  if (!any(small)) return result;
  const auto moved = x < constant<V>(0.5);
  const V ofOnePlusU = lgammaOfOnePlusSingle(select(moved, x, x - V(1)));
  return select(small, select(moved, ((ofOnePlusU - log.rest) - log.f) - (log.whole + V(1)), ofOnePlusU), result);
}

// Reflection cancels, so negative arguments are computed in double.
template <class V>
TND_RARE V lgammaSingleOfAny(V x) {
  const auto ordinary = isOrdinary(x);
  const V result = any(ordinary) ? lgammaSingle(x) : x;
  return all(ordinary) ? result : select(ordinary, result, narrow(lgammaDoubleOfAny(widen(x))));
}

}  // namespace steps

/// log|gamma(x)|. float32 is within 1 ULP. float64 is within 3 ULP for x > 0, and for x < 0 within 4 ULP of the largest
/// of 1, |lgamma(x)| and lgamma(-x).
template <class V>
TND_INLINE V lgamma(V x) {
  if constexpr (kIsSingle<V>) {
    return all(isOrdinary(x)) ? steps::lgammaSingle(x) : steps::lgammaSingleOfAny(x);
  } else {
    return all(isOrdinary(x)) ? steps::lgammaDouble(x, split(x)) : steps::lgammaDoubleOfAny(x);
  }
}

}  // namespace tandem::math
