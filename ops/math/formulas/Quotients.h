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
// clang-format on

}  // namespace tandem::math
