// The elementary functions that are built on exp and log, and roots. float32 is computed in float32.
#pragma once

#include "power.h"

namespace tandem::math {
namespace steps {

// Just past where e^x / 2 overflows.
template <class V>
inline constexpr double kHalfExpOverflow = kIsSingle<V> ? 90 : 711;

// e^x - 1, for an x whose 2^k is a normal number.
template <class V>
TND_INLINE V lessOne(Exponential<V> e) {
  const V power = powerOfTwo(e.k);
  return mulAdd(e.excess(), power, power - V(1));
}

// log(1 + f) - f.
template <class V>
TND_INLINE V logRest(V f) {
  if constexpr (kIsSingle<V>) {
    return fitted::logTailSingle(f) * f * f;
  } else {
    return logParts(V(0), f).rest;
  }
}

// log(x) in the base in which log(2) and log(e) are these.
template <class V>
TND_INLINE V logInBase(V x, Pair<V> ofTwo, Pair<V> ofE) {
  const bool ordinary = all(isOrdinary(x));
  const Split<V> parts = ordinary ? split(x, kLogSplit<V>) : splitAny(x, kLogSplit<V>);
  const V f = parts.fraction - V(1);
  const V small = mulAdd(logRest(f), ofE.high, mulAdd(f, ofE.low, parts.exponent * ofTwo.low));
  const V result = mulAdd(parts.exponent, ofTwo.high, mulAdd(f, ofE.high, small));
  return ordinary ? result : select(x > V(0) && x < constant<V>(kInfinity), result, logOfExtreme(x));
}

// log(1 + x) + doublings log(2). The fraction of 1 + x comes from x itself, so it has one rounding.
template <class V>
TND_INLINE V log1pDoubled(V x, V doublings) {
  const V sum = V(1) + x;
  const Split<V> parts = split(sum, kLogSplit<V>);
  const V f = mulAdd(x, parts.scale, parts.scale - V(1));
  const auto usual = sum > V(0) && x < constant<V>(0x1p20);
  if (all(usual)) return logOf(parts.exponent + doublings, f);
  const V result = logOf(parts.exponent + doublings, select(usual, f, parts.fraction - V(1)));
  return select(sum > V(0) && sum < constant<V>(kInfinity), result, logOfExtreme(sum));
}

// Above this, x^2 + 1 is x^2.
template <class V>
inline constexpr double kSquareDominates = kIsSingle<V> ? 0x1p14 : 0x1p28;

}  // namespace steps

template <class V>
TND_INLINE V expm1(V x) {
  const auto e = Exponential<V>::of(clamp(x, -60, steps::kHalfExpOverflow<V>), V(0));
  const auto usual = x < V(64);
  return copySign(all(usual) ? steps::lessOne(e) : select(usual, steps::lessOne(e), timesPowerOfTwo(e.fraction(), e.k)),
                  x);
}

template <class V>
TND_INLINE V exp2(V x) {
  const V limited = clamp(x, -kExpReach<V>, kExpReach<V>);
  const V k = rint(limited);
  return scaled(steps::expOfSmall((limited - k) * constant<V>(fitted::kLn2)), k);
}

template <class V>
TND_INLINE V log1p(V x) {
  return select(x == V(0), x, steps::log1pDoubled(x, V(0)));
}

template <class V>
TND_INLINE V log2(V x) {
  return steps::logInBase<V>(x, {V(1), V(0)}, constantPair<V>(fitted::kLog2E, fitted::kLog2ELow));
}

template <class V>
TND_INLINE V log10(V x) {
  return steps::logInBase(x, constantPair<V>(fitted::kLog10Of2, fitted::kLog10Of2Low),
                          constantPair<V>(fitted::kLog10E, fitted::kLog10ELow));
}

template <class V>
TND_INLINE V logAddExp(V x, V y) {
  const V gap = select(x == y, V(0), -abs(x - y));
  return select(x > y, x, y) + log1p(exp(gap));
}

/// With t = e^|x| - 1 it is (t + t / (t + 1)) / 2, whose terms have one sign.
template <class V>
TND_INLINE V sinh(V x) {
  const auto e = Exponential<V>::of(atMost(abs(x), steps::kHalfExpOverflow<V>), V(0));
  const V t = steps::lessOne(e);
  const V near = (t + t / (t + V(1))) * constant<V>(0.5);
  const auto usual = abs(x) < V(64);
  return copySign(all(usual) ? near : select(usual, near, timesPowerOfTwo(e.fraction(), e.k - V(1))), x);
}

template <class V>
TND_INLINE V cosh(V x) {
  const auto e = Exponential<V>::of(atMost(abs(x), steps::kHalfExpOverflow<V>), V(0));
  const V half = scaled(e.fraction(), e.k - V(1));
  return half + constant<V>(0.25) / half;
}

template <class V>
TND_INLINE V tanh(V x) {
  const V t = steps::lessOne(Exponential<V>::of(atMost(abs(x + x), 40), V(0)));
  return copySign(t / (t + V(2)), x);
}

template <class V>
TND_INLINE V asinh(V x) {
  const V a = abs(x);
  const auto large = a > constant<V>(steps::kSquareDominates<V>);
  const V excess = mulAdd(a, a / (V(1) + sqrt(mulAdd(a, a, V(1)))), a);
  return copySign(steps::log1pDoubled(select(large, a - V(1), excess), select(large, V(1), V(0))), x);
}

template <class V>
TND_INLINE V acosh(V x) {
  const V t = select(x < V(1), constant<V>(kNaN), x - V(1));
  const auto large = x > constant<V>(steps::kSquareDominates<V>);
  return steps::log1pDoubled(select(large, t, t + sqrt(mulAdd(t, t, t + t))), select(large, V(1), V(0)));
}

template <class V>
TND_INLINE V atanh(V x) {
  const V a = abs(x);
  const V twice = a + a;
  const V excess = select(a < constant<V>(0.5), mulAdd(twice, a / (V(1) - a), twice), twice / (V(1) - a));
  return copySign(steps::log1pDoubled(excess, V(0)) * constant<V>(0.5), x);
}

template <class V>
TND_INLINE V hypot(V x, V y) {
  constexpr double kFar = kIsSingle<V> ? 0x1p50 : 0x1p450;
  constexpr double kRescale = kIsSingle<V> ? 0x1p90 : 0x1p700;
  const auto yLarger = abs(y) > abs(x);
  const V large = abs(select(yLarger, y, x));
  const V small = abs(select(yLarger, x, y));
  if (all(large < constant<V>(kFar) && large > constant<V>(1 / kFar))) return sqrt(mulAdd(large, large, small * small));
  const V scale = select(large >= constant<V>(kFar), constant<V>(1 / kRescale),
                         select(large > constant<V>(1 / kFar), V(1), constant<V>(kRescale)));
  const V root = sqrt(mulAdd(large * scale, large * scale, (small * scale) * (small * scale))) / scale;
  return select(large == constant<V>(kInfinity) || small == constant<V>(kInfinity), constant<V>(kInfinity), root);
}

/// A cubic guess, Halley's steps, and a last Newton step on the exact residual, so that a cube gives its root exactly.
template <class V>
TND_INLINE V cbrt(V x) {
  const Split<V> parts = splitAny(abs(x), 1);
  const V third = floor((parts.exponent + constant<V>(0.5)) * constant<V>(1.0 / 3));
  const V m = parts.fraction * powerOfTwo(mulAdd(third, V(-3), parts.exponent));
  V y = fitted::cbrtGuess(m);
  TND_UNROLL
  for (int step = 0; step < (kIsSingle<V> ? 1 : 2); ++step) {
    const V cube = y * y * y;
    y = y * (mulAdd(m, V(2), cube) / mulAdd(cube, V(2), m));
  }
  const Pair<V> square = exactProduct(y, y);
  y = y - mulAdd(square.low, y, mulAdd(square.high, y, -m)) / (V(3) * square.high);
  return select(abs(x) > V(0) && abs(x) < constant<V>(kInfinity), copySign(y * powerOfTwo(third), x), x);
}

}  // namespace tandem::math
