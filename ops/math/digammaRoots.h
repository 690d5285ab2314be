// float64 digamma near its negative roots, where the two terms of digamma(1 - x) - pi cot(pi x) cancel. Both are taken
// in Pairs, or for the doubles nearest a root in Triples, by series and continued fractions whose coefficients are
// exact.
#pragma once

#include "Triple.h"
#include "coefficients.h"
#include "exponent.h"

namespace tandem::math::steps {

// N is a Pair or a Triple of V.
template <class N, class V>
struct ExtendedDigamma {
  static constexpr bool kIsPair = std::is_same_v<N, Pair<V>>;

  TND_INLINE static N of(V value) {
    if constexpr (kIsPair) {
      return {value, V(0)};
    } else {
      return {value, V(0), V(0)};
    }
  }

  // 1 - t / (3 - w(2) t / (5 - w(3) t / ...)). With w(k) = 1 it is s cot(s) at t = s^2, and with k^2 it is s /
  // atanh(s).
  TND_INLINE static N oddFraction(N t, bool weighsBySquares) {
    constexpr int kDepth = kIsPair ? 12 : 20;
    // The error of a Pair's inner levels shrinks below its bound even if they are plain doubles.
    constexpr int kExtendedLevels = kIsPair ? 5 : kDepth;
    Ratio<V> inner{V(2 * kDepth + 1), V(1)};
    for (int k = kDepth; k > kExtendedLevels; --k)
      inner = {mulAdd(inner.above, V(2 * k - 1), -t.high * V(weighsBySquares ? k * k : 1) * inner.below), inner.above};
    N above = of(inner.above);
    N below = of(inner.below);
    TND_KEEP_ROLLED
    for (int k = kExtendedLevels; k > 0; --k) {
      const N next = above * V(2 * k - 1) - t * V(weighsBySquares ? k * k : 1) * below;
      below = above;
      above = next;
    }
    return above / below;
  }

  // The argument is moved up to where the asymptotic series is good enough.
  TND_INLINE static N ofPositive(N x) {
    N above = of(V(0));
    N below = of(V(1));
    constexpr double kSeriesFrom = kIsPair ? 12 : 64;
    for (auto low = x.high < V(kSeriesFrom); any(low); low = x.high < V(kSeriesFrom)) {
      above = select(low, above * x + below, above);
      below = select(low, below * x, below);
      x = select(low, x + V(1), x);
    }
    const N inverse = of(V(1)) / x;
    const N square = inverse * inverse;
    constexpr int kExtendedTerms = kIsPair ? 1 : 11;
    V later = V(0);
    TND_UNROLL
    for (int i = 10; i >= kExtendedTerms; --i) later = (later + V(fitted::digammaSeriesNumerator(i))) * square.high;
    N series = of(later);
    TND_KEEP_ROLLED
    for (int i = kExtendedTerms - 1; i >= 0; --i) {
      // A device would put a table that is indexed at run time in local memory.
      double numerator = 0;
      TND_UNROLL
      for (int j = 0; j < kExtendedTerms; ++j) numerator = j == i ? fitted::digammaSeriesNumerator(j) : numerator;
      series = (series + V(numerator)) * square;
    }

    const Split<V> parts = split(x.high);
    const N s = (x * parts.scale + V(-1)) / (x * parts.scale + V(1));
    const N ln2 = of(V(fitted::kLn2)) + V(fitted::kLn2Low) + V(fitted::kLn2Lowest);
    const N logarithm = ln2 * parts.exponent + s * V(2) / oddFraction(s * s, true);
    return logarithm - inverse * V(0.5) - series / of(V(fitted::kDigammaSeriesDenominator)) - above / below;
  }

  // The error is below 2^-68 for a Pair, and 2^-130 for a Triple.
  TND_OUT_OF_LINE static V ofNegative(V x) {
    const V r = x - rint(x);
    const N angle = (of(V(fitted::kPi)) + V(fitted::kPiLow) + V(fitted::kPiLowest)) * r;
    const N difference = ofPositive(of(V(1)) + -x) - oddFraction(angle * angle, false) / of(r);
    return difference.high + difference.low;
  }
};

// Replaces the lanes of `result` that are marked. They are few, so each is computed alone.
template <class V, class Mask>
TND_INLINE V digammaNearNegativeRoot(V x, Mask marked, V result) {
  const auto refined = [](double at, double rough) {
    if (at == 0) return rough;
    const double inPairs = ExtendedDigamma<Pair<double>, double>::ofNegative(at);
    return abs(inPairs) < 0x1p-14 ? ExtendedDigamma<Triple<double>, double>::ofNegative(at) : inPairs;
  };
  return eachLane(refined, select(marked, x, V(0)), result);
}

}  // namespace tandem::math::steps
