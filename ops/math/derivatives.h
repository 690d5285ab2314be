// First derivatives of the elementary functions and the activations, times a factor. The textbook formulas lose every
// digit in a tail, or overflow on the way; these do neither.
#pragma once

#include "Unbounded.h"
#include "activations.h"

namespace tandem::math {
namespace steps {

inline constexpr double kNormalPeak = kSqrtHalf / fitted::kSqrtPi;

// e^x for x <= 0, with its power of two kept apart until it has met the factor.
template <class V>
class Decay {
 public:
  TND_INLINE explicit Decay(Pair<V> x) {
    const auto vanishes = x.high < constant<V>(-kExpReach<V>);
    const auto e =
        Exponential<V>::of(select(vanishes, constant<V>(-kExpReach<V>), x.high), select(vanishes, V(0), x.low));
    fraction_ = select(vanishes, V(0), e.fraction());
    k_ = e.k;
  }

  TND_INLINE V times(V factor) const { return timesPowerOfTwo(factor * fraction_, k_); }
  // Its value where that counts beside 1.
  TND_INLINE V besideOne() const { return fraction_ * powerOfTwo(larger(k_, V(-100))); }

 private:
  V fraction_, k_;
};

template <class V>
TND_INLINE Decay<V> decayOfSize(Pair<V> x) {
  return Decay<V>(select(x.high < V(0), x, -x));
}

// e^(-x^2 / 2).
template <class V>
TND_INLINE Decay<V> gaussian(V x) {
  return Decay<V>(exactProduct(x, x * constant<V>(-0.5)));
}

// 1 / erfcx(a) - sqrt(pi) a for a >= 0, which is about sqrt(pi) / (2 a) far out.
template <class V>
TND_INLINE V erfcxExcess(V a) {
  const V moderate = atMost(a, 0x1p20);
  Ratio<V> ratio;
  if constexpr (kIsSingle<V>) {
    ratio = fitted::erfcxExcessSingle(moderate);
  } else {
    ratio = fitted::erfcxExcess(moderate);
  }
  if (all(a == moderate)) return ratio.value();
  const V leading = constant<V>(fitted::kSqrtPi / 2) / a;
  return select(a == moderate, ratio.value(), mulAdd(V(-1) / a / a, leading, leading));
}

// The derivative of x sigmoid(u(x)), given x u'(x).
template <class V>
TND_INLINE V timesGatedSlope(V factor, Pair<V> u, V growth) {
  const Decay<V> e = decayOfSize(u);
  const V upper = V(1) / (V(1) + e.besideOne());
  const auto negative = u.high < V(0);
  const V product = factor * (upper * mulAdd(growth, select(negative, upper, e.besideOne() * upper), V(1)));
  return select(negative, e.times(product), product);
}

// Whether a step has kept its digits.
template <class V>
TND_INLINE auto isNormal(V x) {
  return isOrdinary(abs(x));
}

// The two sides of a right triangle times the power of two that keeps their squares in range. Beside an infinite side,
// the other is 0.
template <class V>
struct ScaledSides {
  TND_INLINE ScaledSides(V x, V y) {
    constexpr double kFar = kIsSingle<V> ? 0x1p50 : 0x1p450;
    constexpr double kRescale = kIsSingle<V> ? 0x1p90 : 0x1p700;
    const V large = select(abs(x) > abs(y), abs(x), abs(y));
    scale = select(large >= constant<V>(kFar), constant<V>(1 / kRescale),
                   select(large > constant<V>(1 / kFar), V(1), constant<V>(kRescale)));
    isInfinite = large == constant<V>(kInfinity);
    const auto scaled = [&](V side) {
      return select(abs(side) == constant<V>(kInfinity), copySign(V(1), side), side * select(isInfinite, V(0), scale));
    };
    first = scaled(x);
    const V sum = mulAdd(first, first, scaled(y) * scaled(y));
    squares = select(sum == V(0), V(1), sum);
  }

  V scale;
  decltype(V(0) < V(1)) isInfinite;
  V first;
  // The sum of their squares, or 1 at the origin.
  V squares;
};

}  // namespace steps

/// The derivative of sigmoid at x, times kWeight.
template <int kWeight, class V>
TND_INLINE V timesSigmoidSlope(V factor, V x) {
  const steps::Decay<V> e({-abs(x), V(0)});
  const V sum = V(1) + e.besideOne();
  return e.times(factor * (V(kWeight) / (sum * sum)));
}

/// e^x / (e^x + e^y), which is 1/2 for equal infinities too.
template <class V>
TND_INLINE V timesShareOfSum(V factor, V x, V y) {
  const Pair<V> gap = select(x == y, {V(0), V(0)}, exactSum(x, -y));
  const steps::Decay<V> e = steps::decayOfSize(gap);
  const V share = factor / (V(1) + e.besideOne());
  return select(gap.high < V(0), e.times(share), share);
}

template <class V>
TND_INLINE V timesGeluSlope(V factor, V x) {
  const V a = atMost(abs(x), 64);
  const steps::Decay<V> e = steps::gaussian(a);
  const V tail = mulAdd(a, constant<V>(-steps::kNormalPeak),
                        constant<V>(0.5) * steps::erfcxOfModerate(a * constant<V>(kSqrtHalf)));
  return select(x < V(0), e.times(factor * tail), factor * mulAdd(-e.besideOne(), tail, V(1)));
}

template <class V>
TND_INLINE V timesGeluByTanhSlope(V factor, V x) {
  x = clamp(x, -32, 32);
  const V growth = x * mulAdd(x * x, constant<V>(3 * fitted::kGeluCubic), constant<V>(fitted::kGeluLinear));
  return steps::timesGatedSlope(factor, steps::geluCubic(x), growth);
}

/// 2 x erfcx(x) - 2 / sqrt(pi), whose terms cancel for x > 0.
template <class V>
TND_INLINE V timesErfcxSlope(V factor, V x) {
  const V value = erfcx(x);
  const V above = factor * (constant<V>(-2 / fitted::kSqrtPi) * steps::erfcxExcess(abs(x))) * value;
  return select(x < V(0), factor * mulAdd(x + x, value, constant<V>(-2 / fitted::kSqrtPi)), above);
}

/// The normal density over the distribution function.
template <class V>
TND_INLINE V timesLogNdtrSlope(V factor, V x) {
  const V a = atMost(abs(x), 64);
  const steps::Decay<V> e = steps::gaussian(a);
  const V tail = constant<V>(0.5) * steps::erfcxOfModerate(a * constant<V>(kSqrtHalf));
  const V above = e.times(factor * (constant<V>(steps::kNormalPeak) / mulAdd(-e.besideOne(), tail, V(1))));
  if (!any(x < V(0))) return above;
  const V excess = steps::erfcxExcess(abs(x) * constant<V>(kSqrtHalf));
  return select(x < V(0), factor * mulAdd(excess, constant<V>(2 * steps::kNormalPeak), -x), above);
}

/// The derivative of that slope s is -s (x + s), where the sum cancels for x < 0.
template <class V>
TND_INLINE V timesLogNdtrBend(V factor, V x) {
  x = clamp(x, -0x1p60, 64);
  const V slope = timesLogNdtrSlope(V(1), x);
  const V excess = constant<V>(2 * steps::kNormalPeak) * steps::erfcxExcess(abs(x) * constant<V>(kSqrtHalf));
  return -factor * (slope * select(x < V(0), excess, x + slope));
}

/// exp(z^2) at z = erfinv(x), given q = 1 - |x|. It is erfcx(z) / q, which does not magnify the rounding of z.
template <class V>
TND_INLINE V timesErfinvGrowth(V factor, V x, V q) {
  return factor * steps::erfcxOfModerate(atMost(abs(steps::erfinvOf(x, q)), 64)) / q;
}

/// A result of softmax, or of its logarithm, that is above this has most of its row's probability. Its own gradient
/// would cancel, so that is found from the others', as a row's gradients add up to 0.
template <bool kLogarithm>
inline constexpr double kDominant = kLogarithm ? -0.25 : 0.75;

/// The gradient for one of those others, or 0. `total` is the row's sum of dOut, for softmax weighted by z.
template <bool kLogarithm, class V>
TND_INLINE V softmaxSlopeOfOthers(V z, V dOut, V total) {
  const V slope = kLogarithm ? mulAdd(-exp(z), total, dOut) : (dOut - total) * z;
  return select(z > constant<V>(kDominant<kLogarithm>), V(0), slope);
}

/// x / hypot(x, y), and 0 at the origin.
template <class V>
TND_INLINE V timesHypotSlope(V factor, V x, V y) {
  const steps::ScaledSides<V> sides(x, y);
  // A short side could vanish if it were scaled down first.
  const auto scalesLast = sides.scale < V(1) && !sides.isInfinite;
  return factor * (select(scalesLast, x, sides.first) / sqrt(sides.squares) * select(scalesLast, sides.scale, V(1)));
}

/// x / (x^2 + y^2), and 0 at the origin.
template <class V>
TND_INLINE V timesOverSquaredRadius(V factor, V x, V y) {
  const steps::ScaledSides<V> sides(x, y);
  const V ratio = x / sides.squares;
  const auto isPlain = sides.scale == V(1) && (steps::isNormal(ratio) || x == V(0));
  if (all(isPlain)) return factor * ratio;
  const Unbounded<V> scale = Unbounded<V>::of(sides.scale);
  const V side = select(sides.isInfinite, V(0), x);
  return select(isPlain, factor * ratio, (Unbounded<V>::of(side) / sides.squares * scale * scale * factor).value());
}

/// -x / y^2.
template <class V>
TND_INLINE V timesDivisorSlope(V factor, V x, V y) {
  const V first = factor / y;
  const V second = x / y;
  const auto isPlain = (steps::isNormal(first) || factor == V(0)) && (steps::isNormal(second) || x == V(0));
  if (all(isPlain)) return -first * second;
  return select(isPlain, -first * second, (Unbounded<V>::of(-factor) * x / y / y).value());
}

/// x^y, given its rounded value z, also where that has overflowed or underflowed. x and y are finite, and x is not 0.
template <class V>
TND_RARE Unbounded<V> unboundedPower(V x, V y, V z) {
  constexpr double kReach = 3 * kExpReach<V>;
  const Pair<V> exponent = looseProduct(logPair(abs(x)), {y, V(0)});
  const auto e = Exponential<V>::of(clamp(exponent.high, -kReach, kReach),
                                    select(abs(exponent.high) < constant<V>(kReach), exponent.low, V(0)));
  return {select(isNan(z), z, copySign(e.fraction(), z)), e.k};
}

}  // namespace tandem::math
