// The error function and the normal distribution. Tails are e^(-x^2) erfcx(x), with the square taken exactly.
#pragma once

#include "elementary.h"

namespace tandem::math {
namespace steps {

inline constexpr double kSqrtTwo = 2 * kSqrtHalf;

// erfcx(a) for an a from 0 to 2^20.
template <class V>
TND_INLINE V erfcxOfModerate(V a) {
  Ratio<V> tail;
  if constexpr (kIsSingle<V>) {
    tail = fitted::erfcxTailSingle(a);
  } else {
    tail = fitted::erfcxTail(a);
  }
  return tail.below / mulAdd(a * constant<V>(fitted::kSqrtPi), tail.below, tail.above);
}

template <class V>
TND_INLINE V erfcxOfPositive(V a) {
  const auto moderate = a <= constant<V>(0x1p20);
  if (all(moderate)) return erfcxOfModerate(a);
  const V leading = constant<V>(1 / fitted::kSqrtPi) / a;
  return select(moderate, erfcxOfModerate(atMost(a, 0x1p20)), mulAdd(constant<V>(-0.5) / a / a, leading, leading));
}

// factor e^(-a b), for a product that is at most kExpReach.
template <class V>
TND_INLINE V timesGaussian(V factor, V a, V b) {
  const Pair<V> exponent = exactProduct(-a, b);
  const auto e = Exponential<V>::of(exponent.high, exponent.low);
  return scaled(mulAdd(factor, e.excess(), factor), e.k);
}

template <class V>
TND_INLINE V erfcOfPositive(V a) {
  a = atMost(a, kIsSingle<V> ? 11 : 28);
  return timesGaussian(erfcxOfModerate(a), a, a);
}

// factor times the probability that a normal variable exceeds a >= 0. Past kNormalReach that vanishes.
template <class V>
inline constexpr double kNormalReach = kIsSingle<V> ? 16 : 40;

template <class V>
TND_INLINE V timesNormalTail(V factor, V a) {
  return timesGaussian(factor * constant<V>(0.5) * erfcxOfModerate(a * constant<V>(kSqrtHalf)), a,
                       a * constant<V>(0.5));
}

// erfinv(x), given also q = 1 - |x| without its rounding.
template <class V>
TND_INLINE V erfinvOf(V x, V q) {
  const auto central = q >= constant<V>(0.25);
  const V w = mulAdd(-x, x, constant<V>(0.5625));
  Ratio<V> ratio;
  if constexpr (kIsSingle<V>) {
    ratio = fitted::erfinvCentreSingle(w);
  } else {
    ratio = fitted::erfinvCentre(w);
  }
  if (all(central)) return mulAdd(x, ratio.value(), x);
  const V t = sqrt(-log(q));
  Ratio<V> tail;
  if constexpr (kIsSingle<V>) {
    tail = fitted::erfcinvTailSingle(t - constant<V>(1.125));
  } else {
    tail = fitted::erfcinvTail(t - constant<V>(1.125));
  }
  const V quotient = select(central, ratio.above, tail.above) / select(central, ratio.below, tail.below);
  return select(central, mulAdd(x, quotient, x), copySign(select(q == V(0), t, t - quotient), x));
}

}  // namespace steps

template <class V>
TND_INLINE V erf(V x) {
  const V a = abs(x);
  const auto near = a < V(1);
  V result;
  if constexpr (kIsSingle<V>) {
    result = mulAdd(x, fitted::erfTailSingle(x * x), x);
    if (all(near)) return result;
    return select(near, result, copySign(V(1) - exp(fitted::logErfcSingle(clamp(a, 1, 4) - V(1))), x));
  } else {
    result = mulAdd(x, fitted::erfTail(x * x), x);
    return all(near) ? result : select(near, result, copySign(V(1) - steps::erfcOfPositive(atMost(a, 6)), x));
  }
}

template <class V>
TND_INLINE V erfc(V x) {
  const V tail = steps::erfcOfPositive(abs(x));
  return select(x < V(0), V(2) - tail, tail);
}

template <class V>
TND_INLINE V erfcx(V x) {
  const V positive = steps::erfcxOfPositive(abs(x));
  return any(x < V(0)) ? select(x < V(0), timesExp(V(2), exactProduct(x, x)) - positive, positive) : positive;
}

template <class V>
TND_INLINE V erfinv(V x) {
  return steps::erfinvOf(x, V(1) - abs(x));
}

template <class V>
TND_INLINE V ndtr(V x) {
  const V tail = steps::timesNormalTail(V(1), atMost(abs(x), steps::kNormalReach<V>));
  return select(x < V(0), tail, V(1) - tail);
}

template <class V>
TND_INLINE V logNdtr(V x) {
  const V a = abs(x);
  const V above = log1p(-steps::timesNormalTail(V(1), atMost(a, steps::kNormalReach<V>)));
  if (!any(x < V(0))) return above;
  const V below =
      mulAdd(a, a * constant<V>(-0.5), log(constant<V>(0.5) * steps::erfcxOfPositive(a * constant<V>(kSqrtHalf))));
  return select(x < V(0), below, above);
}

template <class V>
TND_INLINE V ndtri(V p) {
  const V twice = p + p;
  return constant<V>(steps::kSqrtTwo) * steps::erfinvOf(twice - V(1), select(twice < V(1), twice, V(2) - twice));
}

/// A standard normal value. The size of u, from (0, 1], is the probability of both tails, and its sign picks one.
template <class V>
TND_INLINE V normalOf(V u) {
  return constant<V>(steps::kSqrtTwo) * steps::erfinvOf(copySign(V(1) - abs(u), u), abs(u));
}

}  // namespace tandem::math
