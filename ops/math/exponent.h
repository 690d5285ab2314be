// Taking a float apart into a power of two and the rest, and putting it together again.
#pragma once

#include "lane.h"

namespace tandem::math {

/// Adding this rounds a small number to an integer and leaves it in the low bits.
template <class V>
inline constexpr double kRounder = kIsSingle<V> ? 0x1.8p23 : 0x1.8p52;

inline constexpr double kSqrtHalf = 0.70710678118654752;

template <class V>
struct Split {
  V fraction;
  V exponent;
  V scale;  ///< 2^-exponent, where that is a normal number.
};

/// A positive normal x as fraction * 2^exponent, with the fraction in [lowest, 2 lowest).
template <class V>
TND_INLINE Split<V> split(V x, double lowest = kSqrtHalf) {
  using Bits = decltype(toBits(x));
  using Scalar = ScalarOf<V>;
  constexpr WordOf<V> kFractionMask = (WordOf<V>{1} << kFractionBits<V>)-1;
  constexpr double kIntegers = kIsSingle<V> ? 0x1p23 : 0x1p52;
  const WordOf<V> one = toBits(Scalar{1});
  const WordOf<V> start = toBits(static_cast<Scalar>(lowest));
  const Bits moved = toBits(x) + Bits(one - start);
  const V biased = fromBits(shiftRight<kFractionBits<V>>(moved) | Bits(toBits(static_cast<Scalar>(kIntegers))));
  return {fromBits((moved & Bits(kFractionMask)) + Bits(start)), biased - constant<V>(kIntegers + kExponentBias<V>),
          fromBits(Bits(one + one) - (moved & Bits(~kFractionMask)))};
}

/// The exponent of split() for a float32, left in its place among the bits, where it takes the fewest instructions to
/// use. fromSigned() of it, times kPerExponentBit, is the exponent.
template <class V>
TND_INLINE auto exponentBits(V x, double lowest) {
  using Bits = decltype(toBits(x));
  return (toBits(x) - toBits(constant<V>(lowest))) & Bits(0xff800000U);
}
inline constexpr double kPerExponentBit = 0x1p-23;

/// split() for a positive x that may be subnormal; the scale is not valid.
template <class V>
TND_INLINE Split<V> splitAny(V x, double lowest = kSqrtHalf) {
  const auto small = x < constant<V>(0x1p-100);
  Split<V> parts = split(select(small, x * constant<V>(0x1p60), x), lowest);
  parts.exponent = parts.exponent - select(small, V(60), V(0));
  return parts;
}

/// Whether x is positive, normal and finite.
template <class V>
TND_INLINE auto isOrdinary(V x) {
  return x >= constant<V>(kIsSingle<V> ? 0x1p-126 : 0x1p-1022) && x < constant<V>(kInfinity);
}

/// 2^k for an integer k in the range of normal numbers.
template <class V>
TND_INLINE V powerOfTwo(V k) {
  return fromBits(shiftLeft<kFractionBits<V>>(toBits(k + constant<V>(kRounder<V> + kExponentBias<V>))));
}

/// x * 2^k for an x near 1 and an integer k of up to twice the normal range. It overflows and underflows properly.
template <class V>
TND_INLINE V timesPowerOfTwo(V x, V k) {
  const V half = floor(k * constant<V>(0.5));
  return x * powerOfTwo(half) * powerOfTwo(k - half);
}

}  // namespace tandem::math
