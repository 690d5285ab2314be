#pragma once

#include "ops/math/Formula.h"
#include "ops/math/remainder.h"

namespace tandem::math {

// clang-format off
/// C's integer quotient and remainder, except that nothing traps: dividing by 0 gives 0, and by -1 wraps.
template <class T>
TND_INLINE Two<T> truncatedDivision(T x, T y) {
  if (y == T(0)) return {T(0), T(0)};
  if (std::is_signed_v<T> && y == T(-1)) return {T(0 - Wrapping<T>(x)), T(0)};
  return {T(x / y), T(x % y)};
}

template <class T>
TND_INLINE Two<T> flooredDivision(T x, T y) {
  const auto [quotient, rest] = truncatedDivision(x, y);
  if (rest != T(0) && (rest > T(0)) != (y > T(0))) return {T(quotient - 1), T(rest + y)};
  return {quotient, rest};
}

struct FloorDivide : ArithmeticFormula<2, 20> {
  TND_APPLY(V x, V y) { return flooredQuotient(x, y); }
  TND_APPLY_INTEGER(T x, T y) { return flooredDivision(x, y).first; }
};
/// The array API's floor_divide: with an infinite operand it is the floor of IEEE's quotient, so 1 // -inf is -0.
struct FloorDivideIeee : ArithmeticFormula<2, 20> {
  TND_APPLY(V x, V y) {
    const V infinity = constant<V>(kInfinity);
    return select(abs(x) == infinity || abs(y) == infinity, x / y, flooredQuotient(x, y));
  }
  TND_APPLY_INTEGER(T x, T y) { return flooredDivision(x, y).first; }
};
struct FloorMod : ArithmeticFormula<2, 20> {
  TND_APPLY(V x, V y) { return flooredRemainder(x, y); }
  TND_APPLY_INTEGER(T x, T y) { return flooredDivision(x, y).second; }
};
struct TruncateDivide : ArithmeticFormula<2, 20> {
  TND_APPLY(V x, V y) { return trunc(x / y); }
  TND_APPLY_INTEGER(T x, T y) { return truncatedDivision(x, y).first; }
};
struct Fmod : ArithmeticFormula<2, 20> {
  TND_APPLY(V x, V y) { return truncatedRemainder(x, y); }
  TND_APPLY_INTEGER(T x, T y) { return truncatedDivision(x, y).second; }
};

/// The upper half of a product. Vectors and NVRTC have no integers of 128 bits.
template <class Word>
TND_INLINE Word upperProduct(Word x, Word y) {
  if constexpr (sizeof(Word) < 8) {
    return Word(std::conditional_t<sizeof(Word) == 2, uint32_t, uint64_t>{x} * y >> 8 * sizeof(Word));
  } else {
    constexpr uint64_t kLow = 0xffffffff;
    const uint64_t middle = (x >> 32) * (y & kLow) + ((x & kLow) * (y & kLow) >> 32);
    return (x >> 32) * (y >> 32) + (middle >> 32) + (((x & kLow) * (y >> 32) + (middle & kLow)) >> 32);
  }
}

/// The floor of x / d for one d of at least 2, by a multiplication (Granlund and Montgomery). With b the bits of Word,
/// x fits a signed integer of b bits, `shift` is ceil(log2(d)) - 1 and `magic` has the bits of ceil(2^(b + shift) / d).
template <class Word, class T>
TND_INLINE T flooredByMagic(T x, T magic, T shift) {
  // The floor of a negative quotient is the complement of that of the complement.
  const auto sign = static_cast<Word>(static_cast<std::make_signed_t<Word>>(x) >> (8 * sizeof(Word) - 1));
  const Word high = upperProduct(static_cast<Word>(magic), static_cast<Word>(static_cast<Word>(x) ^ sign));
  return T(static_cast<std::make_signed_t<Word>>((high >> (static_cast<Word>(shift) % (8 * sizeof(Word)))) ^ sign));
}

/// Their last input is 0 for the quotient, and d for the remainder.
template <class Word>
struct DivideByMagic : IntegerFormula<4, 2> {
  TND_APPLY_INTEGER(T x, T magic, T shift, T divisor) {
    const T quotient = flooredByMagic<Word>(x, magic, shift);
    const Wrapping<T> rest = Wrapping<T>(x) - Wrapping<T>(quotient) * Wrapping<T>(divisor);
    return divisor == T(0) ? quotient : T(rest);
  }
};
/// The same for bytes, with the two halves of ceil(2^16 / d), and no shift.
struct DivideBytes : IntegerFormula<4, 2> {
  TND_APPLY_INTEGER(T x, T low, T high, T divisor) {
    const uint8_t sign = x > T(0) || x == T(0) ? 0 : 0xff;
    const auto magic = static_cast<uint16_t>(uint8_t(high) << 8 | uint8_t(low));
    const auto quotient = static_cast<uint8_t>(upperProduct<uint16_t>(magic, uint8_t(x) ^ sign) ^ sign);
    return T(divisor == T(0) ? quotient : uint8_t(uint8_t(x) - quotient * uint8_t(divisor)));
  }
};
struct DivideInt16 : DivideByMagic<uint16_t> {};
struct DivideInt32 : DivideByMagic<uint32_t> {};
struct DivideInt64 : DivideByMagic<uint64_t> {};
// clang-format on

}  // namespace tandem::math
