// Exact remainders of floats, and NumPy's floored division.
#pragma once

#include "lane.h"

namespace tandem::math {

/// C's fmod. While the quotient is exact as an integer, one fused step finds it, or misses by one divisor.
template <class V>
TND_INLINE V truncatedRemainder(V x, V y) {
  const V quotient = trunc(abs(x) / abs(y));
  if (!all(quotient < constant<V>(kIsSingle<V> ? 0x1p23 : 0x1p52) && abs(y) < constant<V>(kInfinity))) {
    return eachLane([](auto a, auto b) { return std::fmod(a, b); }, x, y);
  }
  const V rest = mulAdd(-quotient, abs(y), abs(x));
  return copySign(select(rest < V(0), rest + abs(y), rest), x);
}

/// Whether a truncated remainder has the other sign than its divisor.
template <class V>
TND_INLINE auto opposes(V rest, V y) {
  return (rest < V(0) && y > V(0)) || (rest > V(0) && y < V(0));
}

template <class V>
TND_INLINE V flooredRemainder(V x, V y) {
  const V rest = truncatedRemainder(x, y);
  return copySign(select(opposes(rest, y), rest + y, rest), y);
}

template <class V>
TND_INLINE V flooredQuotient(V x, V y) {
  const V rest = truncatedRemainder(x, y);
  const V quotient = rint((x - rest) / y) - select(opposes(rest, y), V(1), V(0));
  return select(y == V(0), x / y, select(quotient == V(0), copySign(V(0), x / y), quotient));
}

}  // namespace tandem::math
