// The inverses of the incomplete gamma and beta functions, and of digamma. V and N are as in incomplete.h.
//
// In the variable v, which is log(x) or logit(x), the logarithm of either tail is concave. Each step fits it with an
// exponential, which is exact far out in both directions and converges cubically.
#pragma once

#include "digamma.h"
#include "incomplete.h"
#include "trigamma.h"

namespace tandem::math {
namespace steps {

// The x whose v is larger by `step`.
template <class V>
TND_INLINE V movedBy(const Distribution<V>& at, V step) {
  step = clamp(step, -700, 700);
  const V growth = exp(step);
  const auto isShort = abs(step) < V(0.125);
  const V excess = step * expSlope(select(isShort, step, V(0)));
  if (at.isGamma) return select(isShort, mulAdd(at.x, excess, at.x), at.x * growth);
  const V y = V(1) - at.x;
  const V total = mulAdd(at.x, growth, y);
  const V far = select(y + y < total, V(1) - y / total, at.x * growth / total);
  return select(isShort, mulAdd(at.x, excess * y / total, at.x), far);
}

template <class V>
struct QuantileStep {
  V x;
  // The step, in units of the distance over which the tail's slope changes.
  V size;
};

// One step towards where the tail that `upper` names is `target`.
template <class N, class V, class Mask>
TND_OUT_OF_LINE QuantileStep<V> quantileStep(const Distribution<V>& at, const V& target, const Mask& upper) {
  // A tail that is a low power of x magnifies its error in x by up to 2^10.
  const BetaTail<N> tail = betaTail(at.template point<N>(), kTailTolerance<N> * 0x1p-10);
  const auto isOther = (tail.isUpper && !upper) || (!tail.isUpper && upper);
  InLogarithms<N> wanted = tail.value;
  if (any(isOther)) {
    const auto [fraction, power] = wanted.evaluated();
    wanted = {select(isOther, -(fraction * powerOfTwo(larger(power, V(-1000)))) + V(1), wanted.factor),
              select(isOther, V(0), wanted.power), select(isOther, number<N>(V(0)), wanted.exponent)};
  }
  Normalized<N> reached = normalized(wanted.factor);
  reached.power = reached.power + wanted.power;
  // With the target's power taken out of both, their difference is in range.
  const Normalized<N> goal = normalized(number<N>(target));
  const Normalized<N> ratio = normalized(reached.fraction / goal.fraction);
  const N logRatio =
      LogRatio<N>::of(ratio, {number<N>(V(1)), V(0)}, ratio.fraction * powerOfTwo(ratio.power) + V(-1)).value();
  const V miss = leading(logRatio + timesLn2<N>(reached.power - goal.power) + wanted.exponent);

  const V logSlope =
      leading(tail.kernel.exponent - wanted.exponent) + (tail.kernel.power - wanted.power) * V(fitted::kLn2);
  const V steepness = leading(tail.kernel.factor) / leading(wanted.factor) * exp(clamp(logSlope, -600, 700));
  const V slope = select(upper, -steepness, steepness);
  const V bend = (at.isGamma ? at.a - at.x : leading(at.template point<V>().gap)) - slope;
  const V newton = -miss / slope;
  const V reach = clamp(bend * newton, -0.875, 0x1p1000);
  const V step =
      select(abs(reach) < V(0x1p-60), newton, log1p(reach) * select(reach > V(1), V(1) / bend, newton / reach));
  return {movedBy(at, step), abs(step) * (abs(bend) + steepness + V(1))};
}

}  // namespace steps

/// The x below which the probability is `at.x`, or with `isUpper` above which.
template <class N, class V>
TND_OUT_OF_LINE V quantile(const Distribution<V>& given, bool isUpper) {
  const V p = given.x;
  const auto isInside = given.hasProperParameters() && p > V(0) && p < V(1);
  const auto upper = isUpper ? p < V(0.5) : p > V(0.5);
  const V target = select(isInside, smaller(p, V(1) - p), V(0.5));
  Distribution<V> at{given.isGamma, select(isInside, given.a, V(0x1p60)),
                     given.isGamma ? given.b : select(isInside, given.b, V(0x1p60)), p};

  // The start is the normal approximation in v, with its correction for skewness.
  const V ofA = V(1) / larger(at.a, V(1));
  const V ofB = at.isGamma ? V(0) : V(1) / larger(at.b, V(1));
  const V z = select(upper, -ndtri(target), ndtri(target));
  const V shift = mulAdd(z, sqrt(ofA + ofB), (ofB - ofA) * mulAdd(z, z, V(2)) * V(1.0 / 6));
  // Beyond these a tail is below every double, by Chernoff's bound.
  const V top = smaller(mulAdd(at.a, V(2), V(2000)) / at.b, V(at.isGamma ? 0x1.fffffffffffffp1023 : 1 - 0x1p-53));
  const V bottom = larger(at.isGamma ? V(0) : V(1 - 0x1p-53) - mulAdd(at.b, V(2), V(2000)) / at.a, V(0x1p-1074));
  const auto inRange = [&](V x) { return select(x < bottom, bottom, select(x > top, top, x)); };
  const V unit = select(larger(at.a, at.b) > V(1), V(0.5), V(1));
  at.x = inRange(at.isGamma ? at.a : at.a * unit / (at.a * unit + at.b * unit));
  V result = steps::movedBy(at, clamp(shift, -2, 2));

  // For vast parameters the start is right already.
  const auto isSolved = ofA + ofB < V(0x1p-48);
  auto running = !isSolved;
  for (int step = 0; step < 40 && any(running); ++step) {
    at.x = inRange(result);
    const auto [next, size] = steps::quantileStep<V>(at, target, upper);
    result = select(running, next, result);
    running = running && size > V(0x1p-10) && abs(inRange(next) - at.x) > at.x * V(0x1p-51);
  }
  if constexpr (kHasPairs<N>) {
    at.x = inRange(result);
    if (!all(isSolved)) result = select(isSolved, result, steps::quantileStep<N>(at, target, upper).x);
  }
  // A parameter of 0 or infinity has no inverse between the ends, unless it has a limit.
  const V limit = select(given.a < given.b, V(0), select(given.a > given.b, V(1), V(kNaN)));
  const V outside = select(p == V(isUpper ? 1 : 0), V(0),
                           select(p == V(isUpper ? 0 : 1), given.end(), given.isGamma ? V(kNaN) : limit));
  const auto isValid = p >= V(0) && p <= V(1) && (given.isGamma ? given.a >= V(0) : given.a > V(0) && given.b > V(0));
  return select(isInside, result, select(isValid, outside, V(kNaN)));
}

/// The x > 0 at which digamma is y: Newton's method from Minka's start.
template <class N, class V>
TND_OUT_OF_LINE V inverseDigamma(V y) {
  const V grown = exp(y);
  const V limited = clamp(y, -0x1p40, 40);
  V x = select(y >= V(-2.22), atMost(grown, 0x1p58) + V(0.5), V(-1) / (limited + V(0.5772156649015329)));
  TND_KEEP_ROLLED
  for (int step = 0; step < (kHasPairs<N> ? 6 : 5); ++step)
    x = x - (steps::digammaDouble<false>(x) - limited) / steps::trigammaDouble(x);
  // digamma's own rounding is magnified by y, so a large x is found again from x - 1/2 = exp(y - tail(x - 1)).
  const V tail = fitted::digammaTail(x - V(1)).value();
  const V large = select(y > V(39), grown, mulAdd(grown, -tail * steps::expSlope(-tail), V(0.5)) + grown);
  return select(y > V(0.5), large, select(y < V(-0x1p40), V(-1) / (y + V(0.5772156649015329)), x));
}

}  // namespace tandem::math
