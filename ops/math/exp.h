#pragma once

#include "coefficients.h"
#include "exponent.h"

namespace tandem::math {
namespace steps {

template <class V>
struct ExpParts {
  V fraction;
  V rounded;  // The exponent plus kRounder.
};

// e^r for |r| <= ln(2) / 2.
template <class V>
TND_INLINE V expOfSmall(V r) {
  if constexpr (kIsSingle<V>) {
    return mulAdd(mulAdd(fitted::expTailSingle(r), r, V(1)), r, V(1));
  } else {
    return mulAdd(mulAdd(fitted::expTail(r), r, V(1)), r, V(1));
  }
}

template <class V>
TND_INLINE ExpParts<V> expParts(V x) {
  constexpr double kHead = static_cast<ScalarOf<V>>(fitted::kLn2);
  const V rounded = mulAdd(x, constant<V>(fitted::kLog2E), constant<V>(kRounder<V>));
  const V k = rounded - constant<V>(kRounder<V>);
  return {expOfSmall(mulAdd(k, constant<V>(kHead - fitted::kLn2 - fitted::kLn2Low), mulAdd(k, constant<V>(-kHead), x))),
          rounded};
}

}  // namespace steps

/// e^x within 1 ULP for every x: x = k ln 2 + r, and a polynomial in r.
template <class V>
TND_INLINE V exp(V x) {
  constexpr double kNormalUpTo = kIsSingle<V> ? 87 : 708;
  if (all(abs(x) < constant<V>(kNormalUpTo))) {
    const auto [fraction, rounded] = steps::expParts(x);
    return fromBits(toBits(fraction) + shiftLeft<kFractionBits<V>>(toBits(rounded)));
  }
  // Lanes that round to 0 skip the scaling, as an underflowing product is slow on some processors.
  constexpr double kZeroBelow = kIsSingle<V> ? -104 : -746;
  const auto vanishes = x < constant<V>(kZeroBelow);
  const auto [fraction, rounded] = steps::expParts(clamp(select(vanishes, V(0), x), kZeroBelow, -kZeroBelow));
  return select(vanishes, V(0), timesPowerOfTwo(fraction, rounded - constant<V>(kRounder<V>)));
}

}  // namespace tandem::math
