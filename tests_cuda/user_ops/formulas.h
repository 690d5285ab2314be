#pragma once

#include <tandem/ops/formula.h>

namespace tandem::math::tests {

// It has the name of a built-in formula, and must not be taken for that.
struct Digamma : Formula<1, 10> {
  TND_APPLY(V x) { return digamma(x); }
};
TND_BUILD_FORMULA(Digamma);

struct Leaky : Formula<2> {
  TND_APPLY(V x, V slope) { return select(x > V(0), x, x * slope); }
};
TND_BUILD_FORMULA(Leaky);

struct LeakyGradient : Formula<3, 4> {
  TND_APPLY(V x, V dOut, V slope) { return select(x > V(0), dOut, dOut * slope); }
};
TND_BUILD_FORMULA(LeakyGradient);

struct Mix : IntegerFormula<2, 16> {
  TND_APPLY_INTEGER(T x, T y) { return static_cast<T>(x ^ (y | 1)); }
};
TND_BUILD_FORMULA(Mix);

struct Softmax : RowFormula<1, 8> {
  TND_APPLY_TO_ROWS(Row x) {
    const V top = maxOf(x);
    const V total = sumOf([&](V value) { return exp(value - top); }, x);
    return mapOf([&](V value) { return exp(value - top) / total; }, x);
  }
};
TND_BUILD_FORMULA(Softmax);

struct SoftmaxGradient : RowFormula<2, 3> {
  TND_APPLY_TO_ROWS(Row z, Row dOut) {
    const V mean = sumOf([](V p, V g) { return p * g; }, z, dOut);
    return mapOf([&](V p, V g) { return p * (g - mean); }, z, dOut);
  }
};
TND_BUILD_FORMULA(SoftmaxGradient);

// The third row is a tArg.
struct ScaledDot : RowFormula<3> {
  TND_APPLY_TO_ROWS(Row x, Row y, Row scale) {
    return sumOf([](V a, V b, V c) { return a * b * c; }, x, y, scale) + lengthOf(x);
  }
};
TND_BUILD_FORMULA(ScaledDot);

}  // namespace tandem::math::tests
