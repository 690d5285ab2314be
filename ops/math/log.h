#pragma once

#include "coefficients.h"
#include "exponent.h"

namespace tandem::math {
namespace steps {

// A float64 logarithm as whole + f + rest, where only the small `rest` has a rounding error.
template <class V>
struct LogParts {
  V whole;
  V f;
  V rest;

  TND_INLINE V sum() const { return whole + (f + rest); }
};

// log(2^k (1 + f)). With s = f / (2 + f), log(1 + f) = 2 atanh(s) = f - s (f - s^2 tail(s^2)); and s f = (1 - s) f^2 /
// 2, which moves the rounding error of s into a smaller term.
template <class V>
TND_INLINE LogParts<V> logParts(V k, V f) {
  const V s = f / (f + V(2));
  const V square = s * s;
  const V half = V(0.5) * f;
  const V small = mulAdd(s, mulAdd(square, fitted::logTail(square), half * f), k * V(fitted::kLn2ShortLow));
  return {k * V(fitted::kLn2Short), f, mulAdd(-half, f, small)};
}

template <class V>
inline constexpr double kLogSplit = kIsSingle<V> ? 2.0 / 3 : kSqrtHalf;

// log(2^k (1 + f)).
template <class V>
TND_INLINE V logOf(V k, V f) {
  if constexpr (kIsSingle<V>) {
    return mulAdd(k, constant<V>(fitted::kLn2), mulAdd(fitted::logTailSingle(f) * f, f, f));
  } else {
    return logParts(k, f).sum();
  }
}

template <class V>
TND_INLINE V logOf(Split<V> x) {
  return logOf(x.exponent, x.fraction - V(1));
}

// The logarithm of an x that is not positive and finite.
template <class V>
TND_INLINE V logOfExtreme(V x) {
  return select(x == V(0), constant<V>(-kInfinity), select(x > V(0), x, constant<V>(kNaN)));
}

}  // namespace steps

/// The natural logarithm within 1 ULP for every x: x = 2^k (1 + f), then a polynomial in f or in f / (2 + f).
template <class V>
TND_INLINE V log(V x) {
  if (all(isOrdinary(x))) return steps::logOf(split(x, steps::kLogSplit<V>));
  return select(x > V(0) && x < constant<V>(kInfinity), steps::logOf(splitAny(x, steps::kLogSplit<V>)),
                steps::logOfExtreme(x));
}

}  // namespace tandem::math
