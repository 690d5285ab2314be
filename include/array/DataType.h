#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include "float16.h"
#include "platform.h"

namespace tandem {

/// Element types, with libnd4j's codes. It has no complex types, and does not use theirs.
enum class DataType : int32_t {
  BOOL = 1,
  FLOAT16 = 3,
  FLOAT32 = 5,
  FLOAT64 = 6,
  INT8 = 7,
  INT16 = 8,
  INT32 = 9,
  INT64 = 10,
  UINT8 = 11,
  UINT16 = 12,
  UINT32 = 13,
  UINT64 = 14,
  BFLOAT16 = 17,
  COMPLEX64 = 30,
  COMPLEX128 = 31,
};

/// std::complex of float or double, or a type like it, such as CUDA's.
template <class T>
concept ComplexNumber = std::is_floating_point_v<typename T::value_type> && sizeof(T) <= 16 &&
                        sizeof(T) == 2 * sizeof(typename T::value_type) && requires(T z) { z.imag(); };

/// A C++ type that an array's elements can be read or written as.
template <class T>
concept Element = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float16> ||
                  std::is_same_v<T, bfloat16> || ComplexNumber<T>;

/// The dtype of a C++ type.
template <Element T>
inline constexpr DataType dataTypeOf = [] {
  using enum DataType;
  if (std::is_same_v<T, bool>) return BOOL;
  if (std::is_same_v<T, float16>) return FLOAT16;
  if (std::is_same_v<T, bfloat16>) return BFLOAT16;
  if (ComplexNumber<T>) return sizeof(T) == 8 ? COMPLEX64 : COMPLEX128;
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? FLOAT32 : FLOAT64;
  const int log2Size = (sizeof(T) > 1) + (sizeof(T) > 2) + (sizeof(T) > 4);
  return static_cast<DataType>(static_cast<int>(std::is_signed_v<T> ? INT8 : UINT8) + log2Size);
}();

/// Returns the bytes in one element. This and the functions below throw BAD_DATA_TYPE for a code that is no DataType.
TND_API int sizeOf(DataType type);
/// Returns NumPy's name for the type, such as "float32".
TND_API std::string_view nameOf(DataType type);
/// Returns whether it is one of the four real floating-point types.
TND_API bool isFloat(DataType type);
/// Returns whether it is complex64 or complex128.
TND_API bool isComplex(DataType type);
/// Returns whether it is a signed or unsigned integer, which bool is not.
TND_API bool isInteger(DataType type);
/// Returns the dtype of a result of `a` and `b` by NumPy 2's rule. float16 with bfloat16 is float32.
TND_API DataType promoteTypes(DataType a, DataType b);
/// Writes nameOf(type), and returns the stream.
TND_API std::ostream& operator<<(std::ostream& stream, DataType type);

/// Returns one element converted as the `cast` op does: floats round once, integers wrap, and a float saturates when it
/// becomes an integer, where NaN becomes 0. A complex number converts only to another, or to a bool.
template <Element To, Element From>
TND_INLINE To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (ComplexNumber<To> && ComplexNumber<From>) {
    return To(static_cast<typename To::value_type>(value.real()), static_cast<typename To::value_type>(value.imag()));
  } else if constexpr (ComplexNumber<To>) {
    return To(convert<typename To::value_type>(value), 0);
  } else if constexpr (ComplexNumber<From>) {
    static_assert(std::is_same_v<To, bool>, "the imaginary part would be lost");
    return value.real() != 0 || value.imag() != 0;
  } else if constexpr (!std::is_arithmetic_v<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != 0;
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    constexpr bool kSigned = std::is_signed_v<To>;
    constexpr auto kHighest = static_cast<To>(~uint64_t{0} >> (64 - 8 * sizeof(To) + (kSigned ? 1 : 0)));
    constexpr From kAbove = 2 * static_cast<From>((kHighest >> 1) + 1);
    constexpr From kLowest = kSigned ? -kAbove : 0;
    const From inRange = value > kLowest ? (value < kAbove ? value : 0) : (value <= kLowest ? kLowest : 0);
    return value >= kAbove ? kHighest : static_cast<To>(inRange);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace tandem
