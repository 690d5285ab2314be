#pragma once

#include "ops/math/Complex.h"
#include "ops/math/Formula.h"

namespace tandem::math {

template <class V>
TND_INLINE Two<V> partsOf(Complex<V> z) {
  return {z.re, z.im};
}

template <class V>
TND_INLINE V negated(V x) {
  return fromBits(toBits(x) ^ decltype(toBits(x))(kSignBit<V>));
}

template <int kComplexInputs>
struct ComplexPredicate : ComplexFormula<kComplexInputs, 1, 1> {
  static constexpr bool kIsPredicate = true;
};

// clang-format off
struct ComplexFromParts : ComplexFormula<1> { TND_APPLY(V a, V b) { return Two<V>{a, b}; } };
struct ComplexConjugate : ComplexFormula<1> { TND_APPLY(V a, V b) { return Two<V>{a, negated(b)}; } };
struct ComplexNegative : ComplexFormula<1> { TND_APPLY(V a, V b) { return Two<V>{negated(a), negated(b)}; } };
struct ComplexTimesI : ComplexFormula<1> { TND_APPLY(V a, V b) { return Two<V>{negated(b), a}; } };
struct ComplexRint : ComplexFormula<1> { TND_APPLY(V a, V b) { return Two<V>{rint(a), rint(b)}; } };
struct ComplexAdd : ComplexFormula<2> { TND_APPLY(V a, V b, V c, V d) { return Two<V>{a + c, b + d}; } };
struct ComplexSubtract : ComplexFormula<2> { TND_APPLY(V a, V b, V c, V d) { return Two<V>{a - c, b - d}; } };
struct ComplexMultiply : ComplexFormula<2, 4> { TND_APPLY(V a, V b, V c, V d) { return partsOf(Complex<V>{a, b} * Complex<V>{c, d}); } };
struct ComplexSquare : ComplexFormula<1, 4> { TND_APPLY(V a, V b) { return ComplexMultiply::apply(a, b, a, b); } };
struct ComplexDivide : ComplexFormula<2, 8> { TND_APPLY(V a, V b, V c, V d) { return partsOf(Complex<V>{a, b} / Complex<V>{c, d}); } };
struct ComplexReciprocal : ComplexFormula<1, 8> { TND_APPLY(V a, V b) { return ComplexDivide::apply(V(1), V(0), a, b); } };
struct ComplexSign : ComplexFormula<1, 8> { TND_APPLY(V a, V b) { return partsOf(sign(Complex<V>{a, b})); } };

struct ComplexEqual : ComplexPredicate<2> { TND_APPLY(V a, V b, V c, V d) { return select(a == c && b == d, V(1), V(0)); } };
struct ComplexNotEqual : ComplexPredicate<2> { TND_APPLY(V a, V b, V c, V d) { return select(a == c && b == d, V(0), V(1)); } };
struct ComplexIsNan : ComplexPredicate<1> { TND_APPLY(V a, V b) { return select(isNan(a) || isNan(b), V(1), V(0)); } };
struct ComplexIsInf : ComplexPredicate<1> { TND_APPLY(V a, V b) { return select(steps::isUnbounded(a) || steps::isUnbounded(b), V(1), V(0)); } };
struct ComplexIsFinite : ComplexPredicate<1> { TND_APPLY(V a, V b) { return select(steps::isBounded(Complex<V>{a, b}), V(1), V(0)); } };
// clang-format on

}  // namespace tandem::math
