#pragma once

#include "Pair.h"

namespace tandem::math {

/// An unevaluated sum of three floats, good to about three times their bits. Its arithmetic is short, and slow.
template <class V>
struct Triple {
  V high;
  V low;
  V lowest;
};

template <class V>
TND_RARE Triple<V> operator+(const Triple<V>& a, const V& b) {
  const Pair<V> first = exactSum(a.high, b);
  const Pair<V> second = exactSum(a.low, first.low);
  const Pair<V> rest = exactSum(second.high, second.low + a.lowest);
  const Pair<V> high = exactSum(first.high, rest.high);
  const Pair<V> low = exactSum(high.low, rest.low);
  return {high.high, low.high, low.low};
}

template <class V>
TND_INLINE Triple<V> operator+(const Triple<V>& a, const Triple<V>& b) {
  return a + b.high + b.low + b.lowest;
}

template <class V>
TND_INLINE Triple<V> operator-(const Triple<V>& a, const Triple<V>& b) {
  return a + -b.high + -b.low + -b.lowest;
}

template <class V>
TND_RARE Triple<V> operator*(const Triple<V>& a, const V& b) {
  const Pair<V> high = exactProduct(a.high, b);
  const Pair<V> low = exactProduct(a.low, b);
  return Triple<V>{high.high, high.low, mulAdd(a.lowest, b, low.low)} + low.high;
}

template <class V>
TND_RARE Triple<V> operator*(const Triple<V>& a, const Triple<V>& b) {
  return a * b.high + a * b.low + a.high * b.lowest;
}

/// Long division.
template <class V>
TND_RARE Triple<V> operator/(Triple<V> a, const Triple<V>& b) {
  Triple<V> quotient{V(0), V(0), V(0)};
  for (int digit = 0; digit < 3; ++digit) {
    const V next = (a.high + a.low) / b.high;
    quotient = quotient + next;
    a = a - b * next;
  }
  return quotient;
}

template <class Mask, class V>
TND_INLINE Triple<V> select(Mask mask, Triple<V> yes, Triple<V> no) {
  return {select(mask, yes.high, no.high), select(mask, yes.low, no.low), select(mask, yes.lowest, no.lowest)};
}

}  // namespace tandem::math
