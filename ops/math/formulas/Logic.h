#pragma once

#include "ops/math/Formula.h"

namespace tandem::math {

// clang-format off
/// Makes a formula of a `test`, which is written once for lanes and for integers.
template <class Self, int kInputCount, bool kIntegers = true>
struct Predicate : Formula<kInputCount> {  // NOLINT(bugprone-crtp-constructor-accessibility): never made
  static constexpr bool kHasIntegers = kIntegers;
  static constexpr bool kIsPredicate = true;

  template <class V, class... Rest>
  TND_INLINE static V apply(V x, Rest... rest) { return select(Self::test(x, rest...), V(1), V(0)); }
  template <class T, class... Rest>
  TND_INLINE static T applyInteger(T x, Rest... rest) { return T(Self::test(x, rest...)); }
};

#define TND_TEST template <class V> TND_INLINE static auto test
struct Equal : Predicate<Equal, 2> { TND_TEST(V x, V y) { return x == y; } };
struct NotEqual : Predicate<NotEqual, 2> { TND_TEST(V x, V y) { return x != y; } };
struct Less : Predicate<Less, 2> { TND_TEST(V x, V y) { return x < y; } };
struct LessEqual : Predicate<LessEqual, 2> { TND_TEST(V x, V y) { return x <= y; } };
struct Greater : Predicate<Greater, 2> { TND_TEST(V x, V y) { return x > y; } };
struct GreaterEqual : Predicate<GreaterEqual, 2> { TND_TEST(V x, V y) { return x >= y; } };
struct LogicalAnd : Predicate<LogicalAnd, 2> { TND_TEST(V x, V y) { return !(x == V(0) || y == V(0)); } };
struct LogicalOr : Predicate<LogicalOr, 2> { TND_TEST(V x, V y) { return x != V(0) || y != V(0); } };
struct LogicalXor : Predicate<LogicalXor, 2> {
  TND_TEST(V x, V y) { return (x == V(0) && y != V(0)) || (x != V(0) && y == V(0)); }
};
struct LogicalNot : Predicate<LogicalNot, 1> { TND_TEST(V x) { return x == V(0); } };
struct IsNan : Predicate<IsNan, 1, false> { TND_TEST(V x) { return isNan(x); } };
struct IsInf : Predicate<IsInf, 1, false> { TND_TEST(V x) { return abs(x) == constant<V>(kInfinity); } };
struct IsFinite : Predicate<IsFinite, 1, false> { TND_TEST(V x) { return abs(x) < constant<V>(kInfinity); } };
struct SignBit : Predicate<SignBit, 1, false> { TND_TEST(V x) { return copySign(V(1), x) < V(0); } };
#undef TND_TEST
// clang-format on

}  // namespace tandem::math
