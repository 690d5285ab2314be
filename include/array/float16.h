#pragma once

#include <cstdint>

#include <type_traits>

#include "platform.h"

namespace tandem {
namespace detail {

// The unsigned integer as wide as T.
template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 8, uint64_t,
    std::conditional_t<sizeof(T) == 4, uint32_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>>;

inline constexpr uint64_t kBitsBelowOdd = (uint64_t{1} << 40) - 1;

// Narrows to float by rounding to odd at 13 bits, so that a second rounding to 16 bits equals one rounding of the
// original.
template <class T>
TND_INLINE float toFloatOdd(T value) {
  if constexpr (std::is_same_v<T, float> || sizeof(T) <= 2) {
    return static_cast<float>(value);
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    const auto wide = static_cast<double>(value);
    const T sticky = (value & ~T{0xfff}) | ((value & 0xfff) != 0 ? 0x800 : 0);
    return toFloatOdd(wide > -0x1p53 && wide < 0x1p53 ? wide : static_cast<double>(sticky));
  } else {
    const auto bits = bitCast<uint64_t>(static_cast<double>(value));
    return static_cast<float>(bitCast<double>((bits | ((bits & kBitsBelowOdd) + kBitsBelowOdd)) & ~kBitsBelowOdd));
  }
}

// These two convert between the bits of float32 and of float16, and may leave the sign bit clear, as CUDA's
// instructions do for a NaN. Their callers set it.
TND_INLINE uint32_t narrowMagnitude(uint32_t word) {
#ifdef __CUDA_ARCH__
  uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(bitCast<float>(word)));
  return bits;
#else
  const uint32_t magnitude = word & 0x7fffffffU;
  // Adding 0.5 leaves the multiple of 2^-24 in the low bits, rounded by the hardware.
  const uint32_t subnormal = bitCast<uint32_t>(bitCast<float>(magnitude) + 0.5F) - 0x3f000000U;
  const uint32_t normal = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
  const uint32_t beyond = magnitude > 0x7f800000U ? 0x7e00U | ((magnitude >> 13) & 0x3ffU) : 0x7c00U;
  const uint32_t finite = magnitude < 0x38800000U ? subnormal : normal;
  return magnitude >= 0x47800000U ? beyond : finite;
#endif
}

TND_INLINE uint32_t widenMagnitude(uint16_t bits) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return bitCast<uint32_t>(value);
#else
  const uint32_t magnitude = bits & 0x7fffU;
  const auto subnormal = bitCast<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
  const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00U ? 0x70000000U : 0x38000000U);
  return magnitude < 0x400U ? subnormal : normal;
#endif
}

}  // namespace detail

/// IEEE binary16. It converts to float implicitly; making one rounds once, to nearest even.
struct float16 {
  uint16_t bits;

  float16() = default;

  template <class T>
    requires std::is_arithmetic_v<T>
  TND_INLINE explicit float16(T value) {
    const auto word = detail::bitCast<uint32_t>(detail::toFloatOdd(value));
    bits = static_cast<uint16_t>(((word >> 16) & 0x8000U) | detail::narrowMagnitude(word));
  }

  TND_INLINE operator float() const {
    return detail::bitCast<float>(((bits & 0x8000U) << 16) | detail::widenMagnitude(bits));
  }
};

/// The upper half of a float32. It converts to float implicitly; making one rounds once, to nearest even.
struct bfloat16 {
  uint16_t bits;

  bfloat16() = default;

  template <class T>
    requires std::is_arithmetic_v<T>
  TND_INLINE explicit bfloat16(T value) {
    const auto word = detail::bitCast<uint32_t>(detail::toFloatOdd(value));
    const bool isNan = (word & 0x7fffffffU) > 0x7f800000U;
    bits = static_cast<uint16_t>((isNan ? word | 0x400000U : word + 0x7fffU + ((word >> 16) & 1U)) >> 16);
  }

  TND_INLINE operator float() const { return detail::bitCast<float>(static_cast<uint32_t>(bits) << 16); }
};

}  // namespace tandem
