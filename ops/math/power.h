// Exponentials and logarithms that carry a low part, and the functions that need them.
#pragma once

#include "Pair.h"
#include "exp.h"
#include "log.h"

namespace tandem::math {

/// x * 2^k for an integer k of up to twice the normal range. Unless k is 0, x must be far from underflow.
template <class V>
TND_INLINE V scaled(V x, V k) {
  return all(abs(k) < V(100)) ? x * powerOfTwo(k) : timesPowerOfTwo(x, k);
}

/// e^x as (1 + r + rest) 2^k.
template <class V>
struct Exponential {
  V r;
  V rest;
  V k;

  /// For |high| up to twice the range of exp, and a low part that is far smaller. With kPrecise the fraction is good to
  /// a fifth of an ULP before it is rounded, so a result that can be exact is.
  template <bool kPrecise = false>
  TND_INLINE static Exponential of(V high, V low) {
    const V k = mulAdd(high, constant<V>(fitted::kLog2E), constant<V>(kRounder<V>)) - constant<V>(kRounder<V>);
    const Pair<V> ln2 = constantPair<V>(-fitted::kLn2, -fitted::kLn2Low);
    const Pair<V> r = exactOrderedSum(mulAdd(k, ln2.high, high), mulAdd(k, ln2.low, low));
    V tail;
    if constexpr (kIsSingle<V>) {
      tail = fitted::expm1TailSingle(r.high);
    } else {
      tail = fitted::expm1Tail(r.high);
    }
    const V square = r.high * r.high;
    return {r.high, kPrecise ? mulAdd(square, tail, mulAdd(r.low, r.high, r.low)) : square * tail, k};
  }

  TND_INLINE V excess() const { return r + rest; }
  TND_INLINE V fraction() const { return V(1) + excess(); }
  TND_INLINE V preciseFraction() const {
    const Pair<V> sum = exactOrderedSum(V(1), r);
    return sum.high + (sum.low + rest);
  }
};

/// Beyond this, e^x times any moderate factor has overflowed or vanished.
template <class V>
inline constexpr double kExpReach = kIsSingle<V> ? 170 : 1400;

/// factor * e^x for any x, and a factor far from overflow and underflow.
template <class V>
TND_INLINE V timesExp(V factor, Pair<V> x) {
  if (!all(abs(x.high) < constant<V>(kExpReach<V>))) {
    x = {clamp(x.high, -kExpReach<V>, kExpReach<V>), select(abs(x.high) < constant<V>(kExpReach<V>), x.low, V(0))};
  }
  const auto e = Exponential<V>::template of<true>(x.high, x.low);
  return scaled(factor * e.preciseFraction(), e.k);
}

/// log(x) to 10 bits more than V has, by the series of atanh(f / (2 + f)). The low part of an infinite one is 0.
template <class V>
TND_INLINE Pair<V> logPair(V x) {
  const bool ordinary = all(isOrdinary(x));
  const Split<V> parts = ordinary ? split(x) : splitAny(x);
  const V f = parts.fraction - V(1);
  const Pair<V> below = exactOrderedSum(V(2), f);
  const V inverse = V(1) / below.high;
  const V s = f * inverse;
  const V sLow = mulAdd(-s, below.low, mulAdd(-s, below.high, f)) * inverse;
  const Pair<V> square = exactProduct(s, s);
  V tail;
  if constexpr (kIsSingle<V>) {
    tail = fitted::atanhTailSingle(square.high);
  } else {
    tail = fitted::atanhTail(square.high);
  }
  const Pair<V> twoThirds = constantPair<V>(fitted::kTwoThirds, fitted::kTwoThirdsLow);
  Pair<V> cube = exactProduct(square.high, s);
  cube.low = mulAdd(square.low, s, cube.low);
  const Pair<V> odd = looseProduct(cube, exactOrderedSum(twoThirds.high, mulAdd(square.high, tail, twoThirds.low)));
  const Pair<V> series = exactOrderedSum(s + s, odd.high);
  const Pair<V> sum = exactOrderedSum(
      parts.exponent * constant<V>(kIsSingle<V> ? fitted::kLn2ShortSingle : fitted::kLn2Short), series.high);
  const V slope = mulAdd(mulAdd(square.high, V(2), V(2)), square.high, V(2));
  const V low = mulAdd(parts.exponent, constant<V>(kIsSingle<V> ? fitted::kLn2ShortSingleLow : fitted::kLn2ShortLow),
                       mulAdd(sLow, slope, series.low + odd.low) + sum.low);
  const Pair<V> result = exactOrderedSum(sum.high, low);
  return ordinary ? result : select(x > V(0) && x < constant<V>(kInfinity), result, {steps::logOfExtreme(x), V(0)});
}

template <class V>
TND_INLINE Pair<V> logPair(Pair<V> x) {
  const Pair<V> high = logPair(x.high);
  return select(x.low == V(0), high, exactSum(high.high, high.low + x.low / x.high));
}

template <class V>
TND_INLINE auto isOdd(V integer) {
  return integer != V(2) * floor(integer * constant<V>(0.5));
}

/// C's pow, with all of its special cases.
template <class V>
TND_INLINE V pow(V x, V y) {
  if (all(y == V(2))) return x * x;
  const V size = timesExp(V(1), looseProduct(logPair(abs(x)), {y, V(0)}));
  const V result = select(y == V(2), x * x, size);
  if (all(isOrdinary(x) && abs(y) < constant<V>(kInfinity))) return result;
  const auto whole = y == floor(y);
  const V withSign = select(whole && isOdd(y), copySign(result, x), result);
  const auto isOne = y == V(0) || x == V(1) || (x == V(-1) && abs(y) == constant<V>(kInfinity));
  return select(isOne, V(1), select(!whole && x < V(0) && x > constant<V>(-kInfinity), constant<V>(kNaN), withSign));
}

}  // namespace tandem::math
