#pragma once

#include "exponent.h"

namespace tandem::math {

/// A float with its exponent kept apart, so that products and quotients neither overflow nor underflow on the way.
template <class V>
struct Unbounded {
  V fraction;
  V exponent;

  /// Any x, times 2^exponent. Zeros, infinities and NaN are their own fraction.
  TND_INLINE static Unbounded of(V x, V exponent = V(0)) {
    const auto isNumber = abs(x) > V(0) && abs(x) < constant<V>(kInfinity);
    const Split<V> parts = splitAny(abs(x));
    return {select(isNumber, copySign(parts.fraction, x), x), exponent + select(isNumber, parts.exponent, V(0))};
  }

  /// Rounds it once.
  TND_INLINE V value() const {
    constexpr double kReach = 2 * (kExponentBias<V> - 2);
    const Unbounded normal = of(fraction, exponent);
    return timesPowerOfTwo(normal.fraction, clamp(normal.exponent, -kReach, kReach));
  }

  TND_INLINE friend Unbounded operator*(Unbounded a, Unbounded b) {
    return {a.fraction * b.fraction, a.exponent + b.exponent};
  }
  TND_INLINE friend Unbounded operator/(Unbounded a, Unbounded b) {
    return {a.fraction / b.fraction, a.exponent - b.exponent};
  }
  TND_INLINE friend Unbounded operator*(Unbounded a, V b) { return a * of(b); }
  TND_INLINE friend Unbounded operator/(Unbounded a, V b) { return a / of(b); }
};

}  // namespace tandem::math
