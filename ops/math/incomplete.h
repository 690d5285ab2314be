// The regularised incomplete gamma and beta functions, and their derivatives. V is a lane of doubles. N is V for a
// result that is good enough for float32, and Pair<V> for float64.
#pragma once

#include "betaTail.h"

namespace tandem::math {

/// A beta distribution and a point, or a gamma distribution, which has no b.
template <class V>
struct Distribution {
  bool isGamma;
  V a, b, x;

  TND_INLINE static Distribution gamma(V a, V x) { return {true, a, V(1), x}; }
  TND_INLINE static Distribution beta(V a, V b, V x) { return {false, a, b, x}; }

  TND_INLINE V end() const { return V(isGamma ? kInfinity : 1); }

  /// A parameter of 0 or infinity stands for its limit, where that is unique.
  TND_INLINE auto isValid() const {
    const V other = isGamma ? x : b;
    return a >= V(0) && b >= V(0) && x >= V(0) && x <= end() && !(a == other && (a == V(0) || a == V(kInfinity)));
  }
  TND_INLINE auto hasProperParameters() const { return a > V(0) && a < V(kInfinity) && b > V(0) && b < V(kInfinity); }
  TND_INLINE auto isInside() const { return hasProperParameters() && x > V(0) && x < end(); }

  /// The other lanes get arguments that take few steps.
  template <class N>
  TND_INLINE steps::BetaPoint<N> point() const {
    const auto inside = isInside();
    const V p = select(inside, a, V(16));
    const V q = select(inside, b, V(16));
    const V at = select(inside, x, V(0x1p-100));
    Pair<V> gap = exactSum(p, -at);
    if (!isGamma) {
      // With large parameters the products cancel to far below their rounding errors.
      const Pair<V> first = exactProduct(-p, at);
      const Pair<V> second = exactProduct(-q, at);
      const Pair<V> left = exactSum(p, first.high);
      gap =
          accurateSum(accurateSum(exactSum(left.high, second.high), exactSum(left.low, first.low)), {second.low, V(0)});
    }
    const Pair<V> y = exactSum(V(1), -at);
    return {isGamma, number<N>(p), number<N>(q), number<N>(at), number<N>(y.high, y.low), number<N>(gap.high, gap.low)};
  }
};

namespace steps {

template <class N>
inline constexpr double kTailTolerance = kHasPairs<N> ? 0x1p-60 : 0x1p-28;

// The kernel over x (1 - x), or over x.
template <class N, class V>
TND_INLINE Unbounded<V> densityOf(const Distribution<V>& at, const InLogarithms<N>& kernel) {
  const Normalized<N> value = kernel.evaluated();
  return Unbounded<V>{leading(value.fraction), value.power} / (at.isGamma ? at.x : at.x * (V(1) - at.x));
}

// The derivative of the lower tail with respect to a or b, and the density. If only their ratio is wanted, they lack a
// common factor, which might underflow.
template <class V>
struct TailSlopes {
  Unbounded<V> byParameter;
  Unbounded<V> density;
};

template <class N, class V>
TND_OUT_OF_LINE TailSlopes<V> tailSlopes(const Distribution<V>& at, bool byB, bool forRatio) {
  // The variable is the parameter's logarithm, so that every tangent is about as large as its value.
  BetaPoint<Dual<N>> point = at.template point<Dual<N>>();
  Dual<N>& parameter = byB ? point.b : point.a;
  parameter.tangent = parameter.value;
  point.gap.tangent = at.isGamma ? parameter.value : parameter.value * (byB ? -point.x.value : point.y.value);
  BetaTail<Dual<N>> tail = betaTail(point, kTailTolerance<N>);
  if (forRatio) {
    tail.kernel.exponent.value = tail.kernel.exponent.value - tail.value.exponent.value;
    tail.value.exponent.value = number<N>(V(0));
  }
  const Normalized<Dual<N>> value = tail.value.evaluated();
  const V slope = leading(value.fraction.tangent);
  return {Unbounded<V>::of(select(tail.isUpper, -slope, slope), value.power) / leading(parameter),
          densityOf(at, tail.kernel)};
}

}  // namespace steps

/// The probability below x, or with `upper` above it.
template <class N, class V>
TND_OUT_OF_LINE V tailProbability(const Distribution<V>& at, bool upper) {
  const steps::BetaTail<N> tail =
      steps::betaTail(at.template point<N>(), steps::kTailTolerance<N>, kHasPairs<N> ? -780 : -140);
  const auto [fraction, power] = tail.value.evaluated();
  const N scaled = fraction * powerOfTwo(larger(power, V(-1000)));
  const V small = kHasPairs<N> ? Unbounded<V>{leading(fraction), power}.value() : leading(scaled);
  const V large = leading(-scaled + V(1));
  const V result = upper ? select(tail.isUpper, small, large) : select(tail.isUpper, large, small);
  if (all(at.isInside())) return result;
  const auto isPast = at.x == at.end() || (at.x > V(0) && (at.a == V(0) || at.b == V(kInfinity)));
  return select(at.isInside(), result,
                select(at.isValid(), select(isPast, V(upper ? 0 : 1), V(upper ? 1 : 0)), V(kNaN)));
}

/// The derivative of that with respect to x.
template <class N, class V>
TND_OUT_OF_LINE Unbounded<V> density(const Distribution<V>& at) {
  const Unbounded<V> inside = steps::densityOf(at, steps::betaKernel(at.template point<N>()).value);
  if (all(at.isInside())) return inside;
  // At an end, it depends on whether that end's parameter is below 1.
  const V near = select(at.x == V(0), at.a, at.b);
  const V atEnd = select(near < V(1), V(kInfinity), select(near == V(1), select(at.x == V(0), at.b, at.a), V(0)));
  const V limit = select(at.isValid(), select(at.hasProperParameters() && at.x < V(kInfinity), atEnd, V(0)), V(kNaN));
  const Unbounded<V> outside = Unbounded<V>::of(limit);
  return {select(at.isInside(), inside.fraction, outside.fraction),
          select(at.isInside(), inside.exponent, outside.exponent)};
}

/// factor times the derivative of the probability below x with respect to a, or with `byB` to b. With `ofQuantile`, it
/// is that of the x at which the probability stays the same.
template <class N, class V>
TND_INLINE V timesParameterSlope(V factor, const Distribution<V>& given, bool byB, bool ofQuantile) {
  // At 0 it is the derivative from above.
  Distribution<V> at = given;
  V& parameter = byB ? at.b : at.a;
  parameter = select(parameter == V(0), V(0x1p-1074), parameter);
  const steps::TailSlopes<V> slopes = steps::tailSlopes<N>(at, byB, ofQuantile);
  const V inside = (ofQuantile ? slopes.byParameter / slopes.density * -factor : slopes.byParameter * factor).value();
  return select(given.isValid(), select(at.isInside(), inside, factor * V(0)), V(kNaN));
}

}  // namespace tandem::math
