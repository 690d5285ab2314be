// Riemann's zeta function on the whole real line, and its derivative. V and N are as in incomplete.h.
#pragma once

#include "betaKernel.h"

namespace tandem::math {
namespace steps {

// For s >= -1: nine terms, and Euler-Maclaurin from the tenth. Only the primes' powers take an exponential.
template <class N>
TND_OUT_OF_LINE N zetaByTerms(const N& s) {
  using V = LaneOf<N>;
  constexpr int kStart = 10;
  N powers[kStart + 1];
  N sum = number<N>(V(1));
  TND_KEEP_ROLLED
  for (int k = 2; k <= kStart; ++k) {
    const int factor = k % 2 == 0 ? 2 : k % 3 == 0 ? 3 : k;
    if (factor < k) {
      powers[k] = powers[factor] * powers[k / factor];
    } else {
      const auto [fraction, power] =
          exponential(s * -number<N>(V(fitted::logOfInteger(k)), V(fitted::logOfIntegerLow(k))));
      const V half = floor(larger(power, V(-2000)) * V(0.5));
      powers[k] = fraction * powerOfTwo(half) * powerOfTwo(larger(power, V(-2000)) - half);
    }
    if (k < kStart) sum = sum + powers[k];
  }
  CoarseOf<N> series = number<CoarseOf<N>>(V(0));
  TND_KEEP_ROLLED
  for (int j = 12; j >= 2; --j) {
    const auto growth = (coarse(s) + V(2 * j - 3)) * (coarse(s) + V(2 * j - 2)) * V(1.0 / (kStart * kStart));
    series = (series + V(fitted::bernoulliOverFactorial(j))) * growth;
  }
  const N corrections = s * (refined<N>(series) * V(12) + V(1)) / number<N>(V(12 * kStart));
  return sum + powers[kStart] * (number<N>(V(kStart)) / (s + V(-1)) + corrections + V(0.5));
}

// sin(pi s / 2), which needs no Pairs as it is a factor of the result.
template <class N>
TND_INLINE CoarseOf<N> sineOfQuarterTurns(N s) {
  using V = LaneOf<N>;
  const V half = leading(s) * V(0.5);
  const V r = half - rint(half);
  const V sign = select(isOdd(rint(half)), V(-fitted::kPi), V(fitted::kPi));
  const V sine = sign * (r * fitted::sinc(r * r));
  if constexpr (kIsDual<N>) {
    const V rest = V(0.5) - abs(r);
    return {sine, sign * (rest * fitted::sinc(rest * rest)) * V(fitted::kPi / 2)};
  } else {
    return sine;
  }
}

// For a finite s other than 1. Below -1 it is reflected: zeta(s) = 2 sin(pi s / 2) zeta(a) gamma(a) / (2 pi)^a, at a =
// 1 - s.
template <class N>
TND_OUT_OF_LINE Normalized<N> riemannZetaOf(const N& s) {
  using V = LaneOf<N>;
  const auto reflected = leading(s) < V(-1);
  const N argument = select(reflected, -s + V(1), s);
  // Beyond this the terms have vanished, and the gamma function has overflowed.
  const N a = select(leading(argument) > V(2000), argument + (V(2000) - leading(argument)), argument);
  const N sum = zetaByTerms(a);
  if (!any(reflected)) return {sum, V(0)};
  const N twoPi = number<N>(V(2 * fitted::kPi), V(2 * fitted::kPiLow));
  const N shape = select(reflected, a, twoPi);
  const InLogarithms<N> kernel = betaKernel<N>({true, shape, shape, twoPi, twoPi, shape - twoPi}).value;
  const auto [fraction, power] = exponential(-(kernel.exponent + twoPi));
  const N product = refined<N>(sineOfQuarterTurns(s)) * sum * fraction / kernel.factor;
  return {select(reflected, product, sum), select(reflected, power - kernel.power + V(1), V(0))};
}

}  // namespace steps

template <class N, class V>
TND_INLINE V riemannZeta(V s) {
  const auto [fraction, power] = steps::riemannZetaOf(number<N>(clamp(s, -0x1p60, 2000)));
  const V result = Unbounded<V>{leading(fraction), power}.value();
  return select(s == V(1), V(kInfinity), select(s > V(-kInfinity), result + V(0), V(kNaN)));
}

template <class N, class V>
TND_INLINE V timesRiemannZetaSlope(V factor, V s) {
  const auto [fraction, power] = steps::riemannZetaOf(Dual<N>{number<N>(clamp(s, -0x1p60, 2000)), number<N>(V(1))});
  const V result = (Unbounded<V>::of(leading(fraction.tangent), power) * factor).value();
  return select(s == V(1), factor * V(-kInfinity), select(s > V(-kInfinity), result, V(kNaN)));
}

}  // namespace tandem::math
