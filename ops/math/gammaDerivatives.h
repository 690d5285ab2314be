// Derivatives of the gamma function's kin that would cancel if they were made from digamma. All are for double lanes.
#pragma once

#include "Unbounded.h"
#include "gamma.h"

namespace tandem::math {
namespace steps {

// sin(pi r) / pi for |r| <= 1/2.
template <class V>
TND_INLINE V sineOverPi(V r) {
  return r * fitted::sinc(r * r);
}

// The signed distance from x to the nearest integer.
template <class V>
TND_INLINE Pair<V> fromInteger(Pair<V> x) {
  const Pair<V> r = exactSum(x.high - rint(x.high), x.low);
  return exactSum(r.high - rint(r.high), r.low);
}

// digamma(x + n) - digamma(x) for x > 0 and n >= 0. Both move up to 10, where their series are subtracted as a divided
// difference.
template <class V>
TND_RARE V digammaRise(V x, V n) {
  V sum = V(0);
  for (auto low = x < V(10); any(low); low = x < V(10)) {
    sum = select(low, sum + n / (x + n) / x, sum);
    x = select(low, x + V(1), x);
  }
  const V u = V(1) / x;
  const V v = V(1) / (x + n);
  V atU = V(0);
  V slope = V(0);
  TND_UNROLL
  for (int i = 9; i >= 0; --i) {
    atU = mulAdd(atU, u * u, V(fitted::stirlingSeries(i) * (2 * i + 1)));
    slope = mulAdd(slope, v * v, atU);
  }
  return sum + mulAdd(n * v * u, mulAdd(slope, u + v, V(0.5)), log1p(n * u));
}

}  // namespace steps

/// digamma(x + n), without the rounding of the sum, which matters near a root or a pole.
template <class V>
TND_RARE V digammaOfSum(V x, V n) {
  const Pair<V> sum = exactSum(x, n);
  const auto reflected = sum.high < V(0);
  const Pair<V> at = select(reflected, -sum + V(1), sum);
  const V rounded = steps::digammaAsTerm(at.high);
  const V result = select(at.high > V(1) && at.high < V(2), mulAdd(trigamma(at.high), at.low, rounded), rounded);
  if (!any(reflected)) return result;
  const auto [r, rLow] = steps::fromInteger(sum);
  const V fromHalf = (V(0.5) - abs(r)) - copySign(V(1), r) * rLow;
  const V cot = V(fitted::kPi) * steps::sineOverPi(fromHalf) / steps::sineOverPi(r);
  return select(reflected, select(r == V(0), V(kNaN), result - cot), result);
}

/// factor * (digamma(x + n) - digamma(x)).
template <class V>
TND_RARE V timesDigammaDifference(V factor, V x, V n) {
  const Pair<V> end = exactSum(x, n);
  const auto isFinite = abs(x) < V(kInfinity) && abs(n) < V(kInfinity);
  // The pole at 0 may cancel another, so a small positive end is reflected with a negative one.
  const auto reflected = smaller(x, end.high) < V(0) && larger(x, end.high) < V(0.5);
  const auto onOneSide = isFinite && (reflected || (x > V(0) && end.high > V(0)));
  const V start = select(reflected, V(1) - larger(x, end.high), smaller(x, end.high));
  V difference = copySign(steps::digammaRise(select(onOneSide, start, V(10)), abs(n)), select(reflected, -n, n));
  const V fromPole = select(x < V(0), x - rint(x), x);
  if (any(reflected)) {
    // The difference of the cotangents is a product of sines.
    const V toPole = steps::fromInteger(end).high;
    const V r = n - rint(n);
    const V sine = select(abs(toPole - fromPole - r) > V(0.5), -steps::sineOverPi(r), steps::sineOverPi(r));
    difference =
        select(reflected, difference + sine / steps::sineOverPi(fromPole) / steps::sineOverPi(toPole), difference);
  }
  if (!all(onOneSide)) difference = select(onOneSide, difference, digammaOfSum(x, n) - steps::digammaAsTerm(x));
  // A tiny n could underflow above.
  const auto isLinear = abs(n) < abs(fromPole) * V(0x1p-60);
  if (!any(isLinear)) return factor * difference;
  const auto isTiny = abs(x) < V(0x1p-100);
  const Unbounded<V> slope =
      Unbounded<V>::of(select(isTiny, V(1), trigamma(x))) / select(isTiny, x, V(1)) / select(isTiny, x, V(1));
  return select(isLinear, (slope * n * factor).value(), factor * difference);
}

/// first * second * polygamma(2, x), where that alone is out of range at both ends.
template <class V>
TND_INLINE V timesTetragamma(V first, V second, V x) {
  const auto isTiny = abs(x) < V(0x1p-100);
  const auto isPower = isTiny || x > V(0x1p100);
  const V divisor = select(isPower, x, V(1));
  const V above = select(isPower, select(isTiny, V(-2), V(-1)), steps::polygammaFromTwo(V(2), x));
  return (Unbounded<V>::of(above) / divisor / divisor / select(isTiny, x, V(1)) * first * second).value();
}

}  // namespace tandem::math
