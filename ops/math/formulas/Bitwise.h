#pragma once

#include "ops/math/Formula.h"

namespace tandem::math {

// clang-format off
struct BitwiseAnd : IntegerFormula<2> { TND_APPLY_INTEGER(T x, T y) { return T(x & y); } };
struct BitwiseOr : IntegerFormula<2> { TND_APPLY_INTEGER(T x, T y) { return T(x | y); } };
struct BitwiseXor : IntegerFormula<2> { TND_APPLY_INTEGER(T x, T y) { return T(x ^ y); } };
struct BitwiseInvert : IntegerFormula<1> { TND_APPLY_INTEGER(T x) { return T(x ^ T(-1)); } };

template <class T>
inline constexpr bool kIsByte = std::is_same_v<T, int8_t> || std::is_same_v<T, uint8_t>;

// Vectors cannot shift bytes by counts of their own, but can shift 16 bits. The mask tells the compiler that 16 will do.
TND_INLINE int byteCount(uint8_t count) { return uint8_t(count < 8 ? count : 8) & 15; }

// As in NumPy, a count that is negative or too large shifts every bit out.
struct ShiftLeft : IntegerFormula<2> {
  TND_APPLY_INTEGER(T x, T count) {
    if constexpr (kIsByte<T>) return T(uint8_t(x) << byteCount(count));
    const Wrapping<T> shifted = Wrapping<T>(count) < 8 * sizeof(T) ? Wrapping<T>(x) << Wrapping<T>(count) : 0;
    return T(shifted);
  }
};
struct ShiftRight : IntegerFormula<2> {
  TND_APPLY_INTEGER(T x, T count) {
    if constexpr (kIsByte<T>) return T(x >> byteCount(count));
    if (Wrapping<T>(count) < 8 * sizeof(T)) return T(x >> Wrapping<T>(count));
    return std::is_signed_v<T> ? T(x >> (8 * sizeof(T) - 1)) : T(0);
  }
};
// clang-format on

}  // namespace tandem::math
