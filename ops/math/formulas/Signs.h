#pragma once

#include "ops/math/Formula.h"

namespace tandem::math {

// clang-format off
struct Negative : ArithmeticFormula<1> {
  TND_APPLY(V x) { return fromBits(toBits(x) ^ decltype(toBits(x))(kSignBit<V>)); }
  TND_APPLY_INTEGER(T x) { return T(0 - Wrapping<T>(x)); }
};
struct Sign : ArithmeticFormula<1> {
  TND_APPLY(V x) { return select(x == V(0), V(0), select(isNan(x), x, copySign(V(1), x))); }
  TND_APPLY_INTEGER(T x) { return x > T(0) ? T(1) : x == T(0) ? x : T(-1); }
};
struct Square : ArithmeticFormula<1> {
  TND_APPLY(V x) { return x * x; }
  TND_APPLY_INTEGER(T x) {
    const Wrapping<T> product = Wrapping<T>(x) * Wrapping<T>(x);
    return T(product);
  }
};
struct Reciprocal : Formula<1> { TND_APPLY(V x) { return V(1) / x; } };
struct Rsqrt : Formula<1, 2> { TND_APPLY(V x) { return V(1) / sqrt(x); } };
struct CopySign : Formula<2> { TND_APPLY(V x, V y) { return copySign(x, y); } };

/// The neighbour of x towards y, in a format that has so many fewer bits than V.
template <int kDroppedBits>
struct Neighbour : Formula<2, 4> {
  TND_APPLY(V x, V y) {
    using Bits = decltype(toBits(x));
    const Bits step(WordOf<V>{1} << kDroppedBits);
    const auto outwards = (x > V(0) && y > x) || (x < V(0) && y < x);
    const V moved = select(outwards, fromBits(toBits(x) + step), fromBits(toBits(x) - step));
    return select(x == y, y, select(isNan(x) || isNan(y), x + y, select(x == V(0), copySign(fromBits(step), y), moved)));
  }
};
struct NextAfter : Neighbour<0> {};
struct NextBfloat16 : Neighbour<16> {};
/// float16 has a range of its own too.
struct NextFloat16 : Neighbour<13> {
  TND_APPLY(V x, V y) {
    const V small = x + copySign(constant<V>(0x1p-24), y - x);
    const V large = Neighbour<13>::apply(x, y);
    const auto differs = x < y || x > y;
    return select(differs && abs(x) <= constant<V>(0x1p-14), select(small == V(0), copySign(small, x), small),
                  select(differs && abs(x) == constant<V>(kInfinity), copySign(V(65504), x), large));
  }
};

struct Maximum : ArithmeticFormula<2> {
  TND_APPLY(V x, V y) { return select(x > y || isNan(x), x, y); }
  TND_APPLY_INTEGER(T x, T y) { return x > y ? x : y; }
};
struct Minimum : ArithmeticFormula<2> {
  TND_APPLY(V x, V y) { return select(x < y || isNan(x), x, y); }
  TND_APPLY_INTEGER(T x, T y) { return x < y ? x : y; }
};
struct Clip : ArithmeticFormula<3> {
  TND_APPLY(V x, V low, V high) { return Minimum::apply(high, Maximum::apply(low, x)); }
  TND_APPLY_INTEGER(T x, T low, T high) { return Minimum::applyInteger(high, Maximum::applyInteger(low, x)); }
};
/// The gradient of Clip in x. On a bound the result counts as x.
struct ClipByX : Formula<4> {
  TND_APPLY(V x, V low, V high, V dOut) { return select(x < low || Maximum::apply(x, low) > high, V(0), dOut); }
};
struct Relu : ArithmeticFormula<1> {
  TND_APPLY(V x) { return select(x <= V(0), V(0), x); }
  TND_APPLY_INTEGER(T x) { return x > T(0) ? x : T(0); }
};
struct Select : ArithmeticFormula<3> {
  static constexpr bool kFirstInputIsMask = true;
  TND_APPLY(V condition, V x, V y) { return select(condition == V(0), y, x); }
  TND_APPLY_INTEGER(T condition, T x, T y) { return condition == T(0) ? y : x; }
};
// clang-format on

}  // namespace tandem::math
