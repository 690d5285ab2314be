// Elementary functions of the Numbers of Dual.h. Each is good to about 2^-46 in plain doubles, and 2^-78 in Pairs.
#pragma once

#include "Dual.h"
#include "erf.h"

namespace tandem::math::steps {

// The sum of coefficient(i) x^i over i < kTerms. Terms from kLarge on are too small to need Pairs.
template <int kTerms, int kLarge, class N, class Coefficient>
TND_INLINE N powerSeries(N x, const Coefficient& coefficient) {
  using V = LaneOf<N>;
  using Coarse = CoarseOf<N>;
  constexpr int kInPairs = kHasPairs<N> ? kLarge : 0;
  Coarse small = number<Coarse>(V(coefficient(kTerms - 1).high));
  TND_UNROLL
  for (int i = kTerms - 2; i >= kInPairs; --i) small = mulAdd(small, coarse(x), number<Coarse>(V(coefficient(i).high)));
  N sum = refined<N>(small);
  TND_KEEP_ROLLED
  for (int i = kInPairs - 1; i >= 0; --i)
    sum = mulAdd(sum, x, number<N>(V(coefficient(i).high), V(coefficient(i).low)));
  return sum;
}

TND_INLINE Pair<double> inverseOfInteger(double n) { return {1 / n, mulAdd(-1 / n, n, 1.0) / n}; }

// A Number times 2^power.
template <class N>
struct Normalized {
  N fraction;
  LaneOf<N> power;
};

// For any positive finite x. The fraction is between sqrt(1/2) and sqrt(2).
template <class N>
TND_INLINE Normalized<N> normalized(N x) {
  using V = LaneOf<N>;
  V power = V(0);
  if (const V size = leading(x); !all(size > V(0x1p-500) && size < V(0x1p500))) {
    power = select(size < V(0x1p-500), V(-600), select(size > V(0x1p500), V(600), V(0)));
    x = x * powerOfTwo(-power);
  }
  const Split<V> parts = split(leading(x));
  return {x * parts.scale, power + parts.exponent};
}

template <class N>
TND_INLINE N timesLn2(LaneOf<N> k) {
  return number<N>(LaneOf<N>(fitted::kLn2), LaneOf<N>(fitted::kLn2Low)) * k;
}

template <class N>
TND_INLINE N squareRoot(N x) {
  if constexpr (kIsDual<N>) {
    const auto root = squareRoot(x.value);
    return {root, x.tangent / (root + root)};
  } else if constexpr (kHasPairs<N>) {
    const auto root = sqrt(x.high);
    return exactOrderedSum(root, (mulAdd(-root, root, x.high) + x.low) / (root + root));
  } else {
    return sqrt(x);
  }
}

// (e^x - 1) / x for |x| <= 3/4.
template <class N>
TND_INLINE N expSlope(N x) {
  constexpr int kTerms = kHasPairs<N> ? 20 : 14;
  return powerSeries<kTerms, 8>(
      x, [](int i) { return Pair<double>{fitted::inverseFactorial(i + 1), fitted::inverseFactorialLow(i + 1)}; });
}

// e^x, for |x| up to 2^20.
template <class N>
TND_OUT_OF_LINE Normalized<N> exponential(const N& x) {
  using V = LaneOf<N>;
  if constexpr (kIsDual<N>) {
    const auto [fraction, power] = exponential(x.value);
    return {{fraction, fraction * x.tangent}, power};
  } else if constexpr (kHasPairs<N>) {
    const V power = rint(x.high * V(fitted::kLog2E));
    const N r = x - timesLn2<N>(power);
    return {r * expSlope(r) + V(1), power};
  } else {
    const auto e = Exponential<V>::of(x, V(0));
    return {e.fraction(), e.k};
  }
}

// log(u / v) = power log(2) + 2 s + rest, where s = (r - 1) / (r + 1) for r = u / (2^power v).
template <class N>
struct LogRatio {
  LaneOf<N> power;
  N s;
  N rest;

  // `excess` is u - v. Where the two are close, s has its relative accuracy.
  TND_OUT_OF_LINE static LogRatio of(const Normalized<N>& u, const Normalized<N>& v, const N& excess) {
    using V = LaneOf<N>;
    const Split<V> rough = split(leading(u.fraction) / leading(v.fraction));
    const V power = u.power - v.power + rough.exponent;
    const N scaled = u.fraction * rough.scale;
    const V half = floor(v.power * V(-0.5));
    const N close = excess * powerOfTwo(half) * powerOfTwo(-v.power - half);
    const N s = select(power == V(0), close, scaled - v.fraction) / (scaled + v.fraction);
    const N square = s * s;
    constexpr int kTerms = kHasPairs<N> ? 15 : 9;
    return {power, s,
            (s + s) * square * powerSeries<kTerms, 4>(square, [](int i) { return inverseOfInteger(2 * i + 3); })};
  }

  TND_INLINE N value() const { return timesLn2<N>(power) + (s + s + rest); }
};

// Stirling's series is good enough from here on.
template <class N>
inline constexpr int kStirlingFrom = kHasPairs<N> ? 12 : 8;

// What Stirling's formula leaves of lgamma(z).
template <class N>
TND_INLINE N stirlingSeriesAt(N z) {
  constexpr int kTerms = kHasPairs<N> ? 14 : 7;
  const N inverse = number<N>(LaneOf<N>(1)) / z;
  return inverse * powerSeries<kTerms, 2>(inverse * inverse, [](int i) {
           return i < 2 ? inverseOfInteger(i == 0 ? 12 : -360) : Pair<double>{fitted::stirlingSeries(i), 0};
         });
}

// Mills's ratio, the normal distribution's upper tail over its density, for z from 0 to 3.
template <class N>
TND_OUT_OF_LINE N millsRatio(const N& z) {
  using V = LaneOf<N>;
  if constexpr (kIsDual<N>) {
    const auto ratio = millsRatio(z.value);
    return {ratio, (z.value * ratio + V(-1)) * z.tangent};
  } else if constexpr (kHasPairs<N>) {
    const N square = z * z;
    const auto [fraction, power] = exponential(square * V(0.5));
    const N fromZero = powerSeries<38, 20>(
        square, [](int i) { return Pair<double>{fitted::inverseOddFactorial(i), fitted::inverseOddFactorialLow(i)}; });
    return number<N>(V(fitted::kSqrtHalfPi), V(fitted::kSqrtHalfPiLow)) * fraction * powerOfTwo(power) - z * fromZero;
  } else {
    return V(fitted::kSqrtHalfPi) * erfcxOfModerate(z * V(kSqrtHalf));
  }
}

}  // namespace tandem::math::steps
