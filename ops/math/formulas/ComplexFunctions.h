#pragma once

#include "ops/math/Formula.h"
#include "ops/math/complexFunctions.h"

namespace tandem::math {

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): it is never made
/// Makes a formula of a function `of` that takes doubles. complex64 is widened, so the long code is there only once.
template <class Self, int kComplexInputs = 1>
struct ComplexFunction : ComplexFormula<kComplexInputs, 48> {
  static constexpr bool kWidens = true;

  template <class V, class... Rest>
  TND_INLINE static Two<V> apply(V re, Rest... rest) {
    if constexpr (kIsSingle<V>) {
      const auto wide = apply(widen(re), widen(rest)...);
      return {narrow(wide.first), narrow(wide.second)};
    } else {
      const Complex<V> z = Self::of(re, rest...);
      return {z.re, z.im};
    }
  }
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)

// Exchanging the parts, before and after, turns an odd hyperbolic function into the circular one, and back.
template <class V>
TND_INLINE Complex<V> exchanged(Complex<V> z) {
  return {z.im, z.re};
}

#define TND_OF_PARTS \
  template <class V> \
  TND_INLINE static Complex<V> of

// clang-format off
struct ComplexSqrt : ComplexFunction<ComplexSqrt> { TND_OF_PARTS(V x, V y) { return sqrt(Complex<V>{x, y}); } };
struct ComplexExp : ComplexFunction<ComplexExp> {
  static constexpr bool kIsCommon = true;
  TND_OF_PARTS(V x, V y) { return exp(Complex<V>{x, y}); }
};
struct ComplexExpm1 : ComplexFunction<ComplexExpm1> { TND_OF_PARTS(V x, V y) { return expm1(Complex<V>{x, y}); } };
struct ComplexLog : ComplexFunction<ComplexLog> { TND_OF_PARTS(V x, V y) { return logarithm<0>(Complex<V>{x, y}); } };
struct ComplexLog2 : ComplexFunction<ComplexLog2> { TND_OF_PARTS(V x, V y) { return logarithm<2>(Complex<V>{x, y}); } };
struct ComplexLog10 : ComplexFunction<ComplexLog10> { TND_OF_PARTS(V x, V y) { return logarithm<10>(Complex<V>{x, y}); } };
struct ComplexLog1p : ComplexFunction<ComplexLog1p> { TND_OF_PARTS(V x, V y) { return log1p(Complex<V>{x, y}); } };
struct ComplexPow : ComplexFunction<ComplexPow, 2> { TND_OF_PARTS(V a, V b, V c, V d) { return pow(Complex<V>{a, b}, Complex<V>{c, d}); } };
struct ComplexSinh : ComplexFunction<ComplexSinh> { TND_OF_PARTS(V x, V y) { return steps::hyperbolic(Complex<V>{x, y}, true); } };
struct ComplexCosh : ComplexFunction<ComplexCosh> { TND_OF_PARTS(V x, V y) { return steps::hyperbolic(Complex<V>{x, y}, false); } };
struct ComplexTanh : ComplexFunction<ComplexTanh> { TND_OF_PARTS(V x, V y) { return tanh(Complex<V>{x, y}); } };
struct ComplexSin : ComplexFunction<ComplexSin> { TND_OF_PARTS(V x, V y) { return exchanged(ComplexSinh::of(y, x)); } };
struct ComplexCos : ComplexFunction<ComplexCos> { TND_OF_PARTS(V x, V y) { return ComplexCosh::of(-y, x); } };
struct ComplexTan : ComplexFunction<ComplexTan> { TND_OF_PARTS(V x, V y) { return exchanged(ComplexTanh::of(y, x)); } };
struct ComplexAsin : ComplexFunction<ComplexAsin> { TND_OF_PARTS(V x, V y) { return inverseSine(Complex<V>{x, y}, false); } };
struct ComplexAcos : ComplexFunction<ComplexAcos> { TND_OF_PARTS(V x, V y) { return inverseSine(Complex<V>{x, y}, true); } };
struct ComplexAtanh : ComplexFunction<ComplexAtanh> { TND_OF_PARTS(V x, V y) { return atanh(Complex<V>{x, y}); } };
struct ComplexAtan : ComplexFunction<ComplexAtan> { TND_OF_PARTS(V x, V y) { return exchanged(ComplexAtanh::of(y, x)); } };
struct ComplexAsinh : ComplexFunction<ComplexAsinh> { TND_OF_PARTS(V x, V y) { return exchanged(ComplexAsin::of(y, x)); } };
struct ComplexAcosh : ComplexFunction<ComplexAcosh> {
  TND_OF_PARTS(V x, V y) {
    const Complex<V> angle = ComplexAcos::of(x, y);
    return {abs(angle.im), copySign(angle.re, y)};
  }
};
// clang-format on

}  // namespace tandem::math
