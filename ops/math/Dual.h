// The number types of the methods that are written once for every precision, and for their own derivatives. With V a
// lane of doubles, a Number is V itself (for float32 results), a Pair of it (for float64 ones), or a Dual of either.
#pragma once

#include "Pair.h"

namespace tandem::math {

/// A value and its derivative with respect to one variable: forward-mode differentiation.
template <class N>
struct Dual {
  N value;
  N tangent;
};

template <class V>
struct NumberTraits {
  using Lane = V;
  /// The same kind of number without Pairs, which is enough for a small term.
  using Coarse = V;

  TND_INLINE static V of(Pair<V> x) { return x.high; }
  TND_INLINE static V refined(V x) { return x; }
  TND_INLINE static V coarse(V x) { return x; }
  TND_INLINE static V leading(V x) { return x; }
  TND_INLINE static V magnitude(V x) { return abs(x); }
};

template <class V>
struct NumberTraits<Pair<V>> {
  using Lane = V;
  using Coarse = V;

  TND_INLINE static Pair<V> of(Pair<V> x) { return x; }
  TND_INLINE static Pair<V> refined(V x) { return {x, V(0)}; }
  TND_INLINE static V coarse(Pair<V> x) { return x.high; }
  TND_INLINE static V leading(Pair<V> x) { return x.high; }
  TND_INLINE static V magnitude(Pair<V> x) { return abs(x.high); }
};

template <class N>
struct NumberTraits<Dual<N>> {
  using Part = NumberTraits<N>;
  using Lane = typename Part::Lane;
  using Coarse = Dual<Lane>;

  TND_INLINE static Dual<N> of(Pair<Lane> x) { return {Part::of(x), Part::refined(Lane(0))}; }
  TND_INLINE static Dual<N> refined(Coarse x) { return {Part::refined(x.value), Part::refined(x.tangent)}; }
  TND_INLINE static Coarse coarse(Dual<N> x) { return {Part::coarse(x.value), Part::coarse(x.tangent)}; }
  TND_INLINE static Lane leading(Dual<N> x) { return Part::leading(x.value); }
  TND_INLINE static Lane magnitude(Dual<N> x) { return Part::magnitude(x.value) + Part::magnitude(x.tangent); }
};

template <class N>
using LaneOf = typename NumberTraits<N>::Lane;
template <class N>
using CoarseOf = typename NumberTraits<N>::Coarse;
template <class N>
using MaskOf = decltype(LaneOf<N>(0) < LaneOf<N>(1));
template <class N>
inline constexpr bool kHasPairs = !std::is_same_v<N, CoarseOf<N>>;
template <class N>
inline constexpr bool kIsDual = !std::is_same_v<LaneOf<N>, CoarseOf<N>>;

/// A constant, as an N.
template <class N>
TND_INLINE N number(LaneOf<N> high, LaneOf<N> low = LaneOf<N>(0)) {
  return NumberTraits<N>::of({high, low});
}

/// The value, rounded to a lane.
template <class N>
TND_INLINE LaneOf<N> leading(N x) {
  return NumberTraits<N>::leading(x);
}

/// The size of all its parts, by which a sum is judged to have converged.
template <class N>
TND_INLINE LaneOf<N> magnitude(N x) {
  return NumberTraits<N>::magnitude(x);
}

template <class N>
TND_INLINE CoarseOf<N> coarse(N x) {
  return NumberTraits<N>::coarse(x);
}

template <class N>
TND_INLINE N refined(CoarseOf<N> x) {
  return NumberTraits<N>::refined(x);
}

template <class N>
TND_INLINE Dual<N> operator-(Dual<N> a) {
  return {-a.value, -a.tangent};
}

template <class N>
TND_INLINE Dual<N> operator+(Dual<N> a, Dual<N> b) {
  return {a.value + b.value, a.tangent + b.tangent};
}

template <class N>
TND_INLINE Dual<N> operator+(Dual<N> a, LaneOf<N> b) {
  return {a.value + b, a.tangent};
}

template <class N>
TND_INLINE Dual<N> operator-(Dual<N> a, Dual<N> b) {
  return {a.value - b.value, a.tangent - b.tangent};
}

template <class N>
TND_INLINE Dual<N> operator*(Dual<N> a, LaneOf<N> b) {
  return {a.value * b, a.tangent * b};
}

template <class V>
TND_INLINE Pair<V> mulAdd(Pair<V> a, Pair<V> b, Pair<V> c) {
  return looseProduct(a, b) + c;
}

template <class N>
TND_INLINE Dual<N> operator*(Dual<N> a, Dual<N> b) {
  return {a.value * b.value, mulAdd(a.value, b.tangent, a.tangent * b.value)};
}

template <class N>
TND_INLINE Dual<N> mulAdd(Dual<N> a, Dual<N> b, Dual<N> c) {
  return {mulAdd(a.value, b.value, c.value), mulAdd(a.value, b.tangent, mulAdd(a.tangent, b.value, c.tangent))};
}

template <class N>
TND_INLINE Dual<N> operator/(Dual<N> a, Dual<N> b) {
  const N quotient = a.value / b.value;
  return {quotient, mulAdd(-quotient, b.tangent, a.tangent) / b.value};
}

template <class Mask, class N>
TND_INLINE Dual<N> select(Mask mask, Dual<N> yes, Dual<N> no) {
  return {select(mask, yes.value, no.value), select(mask, yes.tangent, no.tangent)};
}

}  // namespace tandem::math
