// The factor x^a (1 - x)^b / B(a, b) of the beta distribution's density and tails, and x^a e^-x / gamma(a) of the gamma
// distribution's, which is its limit for a large b. Taken as written it would overflow, and its logarithm would cancel.
// So Stirling's formula turns it into deviation / sqrt(2 pi) * exp(-deviance), where the deviance vanishes at the mean.
#pragma once

#include "Unbounded.h"
#include "numberFunctions.h"

namespace tandem::math::steps {

// Beyond this a parameter is as good as infinite in a ratio such as (a + 1) / a, and its square is still finite.
inline constexpr double kVast = 0x1p400;

template <class N>
TND_INLINE N atMostVast(N x) {
  return select(leading(x) > LaneOf<N>(kVast), number<N>(LaneOf<N>(kVast)), x);
}

// The arguments, which are positive and finite. For the gamma distribution, b and y are not used.
template <class N>
struct BetaPoint {
  bool isGamma;
  N a, b;
  N x;
  // 1 - x.
  N y;
  // a y - b x, or for the gamma distribution a - x. It is positive below the mean.
  N gap;
};

// factor * 2^power * e^exponent.
template <class N>
struct InLogarithms {
  N factor;
  LaneOf<N> power;
  N exponent;

  // An exponent that has overflowed is NaN, and then too the value vanishes.
  TND_INLINE Normalized<N> evaluated() const {
    using V = LaneOf<N>;
    const auto counts = leading(exponent) > V(-4000);
    const Normalized<N> e = exponential(select(counts, exponent, number<N>(V(0))));
    return {select(counts, factor * e.fraction, number<N>(V(0))), select(counts, power + e.power, V(0))};
  }
};

template <class N>
struct BetaKernel {
  InLogarithms<N> value;
  // These two are those of the parameters as given only if neither is below kStirlingFrom.
  N deviance;
  N deviation;
};

// A parameter that has been moved up to where Stirling's series holds.
template <class N>
struct Raised {
  using V = LaneOf<N>;

  TND_INLINE explicit Raised(N from)
      : given(from),
        isMoved(leading(from) < V(kStirlingFrom<N>)),
        steps(select(isMoved, V(kStirlingFrom<N>), V(0))),
        value(from + steps) {}

  N given;
  MaskOf<N> isMoved;
  V steps;
  N value;
};

// Multiplies the kernel by one parameter's share. `expected` is the raised total times x or y, and exceeds the raised
// parameter by `excess`. The move is undone by the product of (a + i) / (start + i) * total / raised over its steps.
template <class N>
TND_OUT_OF_LINE void addShare(BetaKernel<N>& kernel, const Raised<N>& a, const Normalized<N>& expected, const N& excess,
                              const N& start, const N& total) {
  using V = LaneOf<N>;
  const LogRatio<N> ratio = LogRatio<N>::of(expected, normalized(a.value), excess);
  const N deviance = select(ratio.power == V(0) && !a.isMoved, excess * ratio.s - a.given * ratio.rest,
                            excess - a.given * ratio.value());
  kernel.deviance = kernel.deviance + deviance;
  kernel.value.exponent = kernel.value.exponent - deviance - stirlingSeriesAt(a.value);
  if (!any(a.isMoved)) return;

  const N share = a.value / total;
  const Normalized<N> firstAbove = normalized(a.given);
  const Normalized<N> firstBelow = normalized(start);
  N above = firstAbove.fraction;
  N below = firstBelow.fraction * share;
  TND_KEEP_ROLLED
  for (int i = 1; i < kStirlingFrom<N>; ++i) {
    above = above * (a.given + V(i));
    below = below * ((start + V(i)) * share);
  }
  const Normalized<N> product = normalized(above / below);
  kernel.value.factor = select(a.isMoved, kernel.value.factor * product.fraction, kernel.value.factor);
  kernel.value.power =
      kernel.value.power + select(a.isMoved, product.power + firstAbove.power - firstBelow.power, V(0));
}

template <class N>
TND_OUT_OF_LINE BetaKernel<N> betaKernel(const BetaPoint<N>& at) {
  using V = LaneOf<N>;
  const N zero = number<N>(V(0));
  const N one = number<N>(V(1));
  BetaKernel<N> kernel{{one, V(0), -number<N>(V(fitted::kLogSqrtTwoPi), V(fitted::kLogSqrtTwoPiLow))}, zero, zero};
  const Raised<N> a(at.a);
  N variance = a.value;
  if (at.isGamma) {
    const N vast = number<N>(V(kVast));
    addShare(kernel, a, normalized(at.x), -(at.gap + a.steps), vast, vast);
  } else {
    const Raised<N> b(at.b);
    const Normalized<N> half = normalized(a.value * V(0.5) + b.value * V(0.5));
    const auto totalTimes = [&](const Normalized<N>& part) {
      return Normalized<N>{half.fraction * part.fraction, half.power + part.power + V(1)};
    };
    const N gap = at.gap + (at.y * a.steps - at.x * b.steps);
    const N start = atMostVast(at.a) + atMostVast(at.b);
    const N total = start + (a.steps + b.steps);
    addShare(kernel, a, totalTimes(normalized(at.x)), -gap, start, total);
    addShare(kernel, b, totalTimes(normalized(at.y)), gap, start + a.steps, total);
    kernel.value.exponent = kernel.value.exponent + stirlingSeriesAt(total);
    const auto isALess = leading(a.value) < leading(b.value);
    const N less = select(isALess, a.value, b.value);
    variance = less / (less / select(isALess, b.value, a.value) + V(1));
  }
  kernel.deviation = squareRoot(variance);
  kernel.value.factor = kernel.value.factor * kernel.deviation;
  return kernel;
}

}  // namespace tandem::math::steps
