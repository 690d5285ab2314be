#pragma once

#include "lane.h"

namespace tandem::math {

/// An unevaluated sum of two floats, good to about twice their bits. The operations assume finite values.
template <class V>
struct Pair {
  V high;
  V low;
};

/// A constant that is given to twice a double's precision, to twice V's.
template <class V>
TND_INLINE Pair<V> constantPair(double high, double low) {
  return {constant<V>(high), constant<V>((high - static_cast<ScalarOf<V>>(high)) + low)};
}

/// Knuth's error-free sum.
template <class V>
TND_INLINE Pair<V> exactSum(V a, V b) {
  const V sum = a + b;
  const V fromB = sum - a;
  return {sum, (a - (sum - fromB)) + (b - fromB)};
}

/// Dekker's error-free sum, for an `a` whose exponent is not below b's.
template <class V>
TND_INLINE Pair<V> exactOrderedSum(V a, V b) {
  const V sum = a + b;
  return {sum, b - (sum - a)};
}

template <class V>
TND_INLINE Pair<V> exactProduct(V a, V b) {
  const V product = a * b;
  return {product, mulAdd(a, b, -product)};
}

template <class V>
TND_INLINE Pair<V> operator-(Pair<V> a) {
  return {-a.high, -a.low};
}

/// The sum, with an error that is relative to it even if it cancels.
template <class V>
TND_INLINE Pair<V> accurateSum(Pair<V> a, Pair<V> b) {
  const Pair<V> high = exactSum(a.high, b.high);
  const Pair<V> low = exactSum(a.low, b.low);
  const Pair<V> sum = exactSum(high.high, high.low + low.high);
  return exactOrderedSum(sum.high, sum.low + low.low);
}

/// The sum in half the time, with an error that is relative to the operands.
template <class V>
TND_INLINE Pair<V> operator+(Pair<V> a, Pair<V> b) {
  const Pair<V> high = exactSum(a.high, b.high);
  return exactOrderedSum(high.high, high.low + (a.low + b.low));
}

template <class V>
TND_INLINE Pair<V> operator+(Pair<V> a, V b) {
  const Pair<V> high = exactSum(a.high, b);
  return exactOrderedSum(high.high, high.low + a.low);
}

template <class V>
TND_INLINE Pair<V> operator-(Pair<V> a, Pair<V> b) {
  return a + -b;
}

/// The product with a low part that may reach a few units of the high one's last place.
template <class V>
TND_INLINE Pair<V> looseProduct(Pair<V> a, Pair<V> b) {
  const Pair<V> product = exactProduct(a.high, b.high);
  return {product.high, mulAdd(a.high, b.low, mulAdd(a.low, b.high, product.low))};
}

template <class V>
TND_INLINE Pair<V> operator*(Pair<V> a, Pair<V> b) {
  const Pair<V> product = looseProduct(a, b);
  return exactOrderedSum(product.high, product.low);
}

template <class V>
TND_INLINE Pair<V> operator*(Pair<V> a, V b) {
  const Pair<V> product = exactProduct(a.high, b);
  return exactOrderedSum(product.high, mulAdd(a.low, b, product.low));
}

template <class V>
TND_INLINE Pair<V> operator/(Pair<V> a, Pair<V> b) {
  const V quotient = a.high / b.high;
  const V remainder = mulAdd(-quotient, b.low, mulAdd(-quotient, b.high, a.high) + a.low);
  return exactOrderedSum(quotient, remainder / b.high);
}

template <class Mask, class V>
TND_INLINE Pair<V> select(Mask mask, Pair<V> yes, Pair<V> no) {
  return {select(mask, yes.high, no.high), select(mask, yes.low, no.low)};
}

}  // namespace tandem::math
