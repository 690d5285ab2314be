#pragma once

#include "ops/math/Formula.h"

namespace tandem::math {

// clang-format off
struct Add : ArithmeticFormula<2> {
  TND_APPLY(V x, V y) { return x + y; }
  TND_APPLY_INTEGER(T x, T y) { return T(Wrapping<T>(x) + Wrapping<T>(y)); }
};
struct Subtract : ArithmeticFormula<2> {
  TND_APPLY(V x, V y) { return x - y; }
  TND_APPLY_INTEGER(T x, T y) { return T(Wrapping<T>(x) - Wrapping<T>(y)); }
};
struct Multiply : ArithmeticFormula<2> {
  TND_APPLY(V x, V y) { return x * y; }
  TND_APPLY_INTEGER(T x, T y) {
    const Wrapping<T> product = Wrapping<T>(x) * Wrapping<T>(y);
    return T(product);
  }
};
/// multiply_bp where nothing is broadcast.
struct MultiplyBp : ArithmeticFormula<3, 1, 2> {
  TND_APPLY(V x, V y, V dOut) { return Two<V>{dOut * y, dOut * x}; }
  template <class T> TND_INLINE static Two<T> applyInteger(T x, T y, T dOut) {
    return {Multiply::applyInteger(dOut, y), Multiply::applyInteger(dOut, x)};
  }
};
struct Abs : ArithmeticFormula<1> {
  TND_APPLY(V x) { return fromBits(toBits(x) & decltype(toBits(x))(~kSignBit<V>)); }
  TND_APPLY_INTEGER(T x) { return x > T(0) ? x : T(0 - Wrapping<T>(x)); }
};
struct Divide : Formula<2> { TND_APPLY(V x, V y) { return x / y; } };
struct MultiplyAdd : Formula<3> { TND_APPLY(V x, V y, V z) { return mulAdd(x, y, z); } };
struct Sqrt : Formula<1, 2> { TND_APPLY(V x) { return sqrt(x); } };
struct Ceil : Formula<1> { TND_APPLY(V x) { return ceil(x); } };
struct Floor : Formula<1> { TND_APPLY(V x) { return floor(x); } };
struct Trunc : Formula<1> { TND_APPLY(V x) { return trunc(x); } };
struct Rint : Formula<1> { TND_APPLY(V x) { return rint(x); } };
/// Adds the largest number below 1/2: adding 1/2 itself would carry that very number up to 1.
struct Round : Formula<1> {
  TND_APPLY(V x) { return trunc(x + copySign(constant<V>(kIsSingle<V> ? 0.5 - 0x1p-25 : 0.5 - 0x1p-54), x)); }
};
// clang-format on

}  // namespace tandem::math
