// Activations and their inverse. Each keeps its relative accuracy far into the negative tail.
#pragma once

#include "erf.h"

namespace tandem::math {
namespace steps {

// factor / (1 + e^-z), for a finite factor where z < 0.
template <class V>
TND_INLINE V timesSigmoid(V factor, V z, V zLow) {
  const auto negative = z < V(0);
  const auto e = Exponential<V>::of(-atMost(abs(z), kExpReach<V>), select(negative, zLow, -zLow));
  return select(negative, scaled(mulAdd(factor, e.excess(), factor), e.k), factor) / (V(1) + scaled(e.fraction(), e.k));
}

template <class V>
TND_INLINE V atLeast(V x, double low) {
  return select(x < constant<V>(low), constant<V>(low), x);
}

// The argument of the sigmoid in geluByTanh.
template <class V>
TND_INLINE Pair<V> geluCubic(V x) {
  const Pair<V> quadratic =
      looseProduct(exactProduct(x, x), constantPair<V>(fitted::kGeluCubic, fitted::kGeluCubicLow));
  const Pair<V> linear = constantPair<V>(fitted::kGeluLinear, fitted::kGeluLinearLow);
  Pair<V> slope = exactSum(linear.high, quadratic.high);
  slope.low = slope.low + (linear.low + quadratic.low);
  return looseProduct(slope, {x, V(0)});
}

}  // namespace steps

template <class V>
TND_INLINE V sigmoid(V x) {
  const V e = exp(-abs(x));
  return select(x < V(0), e, V(1)) / (V(1) + e);
}

template <class V>
TND_INLINE V silu(V x) {
  return steps::timesSigmoid(steps::atLeast(x, -kExpReach<V>), x, V(0));
}

template <class V>
TND_INLINE V softplus(V x) {
  return steps::atLeast(x, 0) + steps::log1pDoubled(exp(-abs(x)), V(0));
}

template <class V>
TND_INLINE V gelu(V x) {
  const V a = atMost(abs(x), steps::kNormalReach<V>);
  return copySign(steps::atLeast(x, 0) - steps::timesNormalTail(a, a), x);
}

/// x (1 + tanh(u)) / 2 = x sigmoid(2u). The cubic 2u is taken in Pairs, as the exponential magnifies its error.
template <class V>
TND_INLINE V geluByTanh(V x) {
  const Pair<V> z = steps::geluCubic(clamp(x, -32, 32));
  return steps::timesSigmoid(steps::atLeast(x, -32), z.high, z.low);
}

/// With m the smaller of p and 1 - p, it is +-log1p((1 - 2m) / m).
template <class V>
TND_INLINE V logit(V p) {
  const V m = select(p > constant<V>(0.5), V(1) - p, p);
  const auto tiny = m < constant<V>(0x1p-100);
  const V size = steps::log1pDoubled(mulAdd(m, V(-2), V(1)) / m, V(0));
  return copySign(any(tiny) ? select(tiny, log(m), size) : size, p - constant<V>(0.5));
}

/// e^(x - top) for x <= top, without the rounding of the difference. It has no branch, so loops of it vectorise.
template <class V>
TND_INLINE V expBelow(V x, V top) {
  constexpr double kVanishes = kIsSingle<V> ? -104 : -746;
  const Pair<V> gap = exactSum(x, -top);
  const auto vanishes = gap.high < constant<V>(kVanishes);
  const auto e = Exponential<V>::of(select(vanishes, V(0), gap.high), gap.low);
  // The power of two is kept normal, so that a subnormal result is rounded once.
  return select(vanishes, V(0), e.fraction() * powerOfTwo(e.k + V(64)) * constant<V>(0x1p-64));
}

}  // namespace tandem::math
