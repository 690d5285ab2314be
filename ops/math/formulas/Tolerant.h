#pragma once

#include "ops/math/Formula.h"

namespace tandem::math {

// clang-format off
/// NumPy's isclose. An infinity is close only to itself.
template <bool kEqualNan>
struct Closeness : Formula<4, 2> {
  static constexpr bool kIsPredicate = true;

  TND_APPLY(V x, V y, V relative, V absolute) {
    const auto isNear = x == y || (abs(x - y) <= absolute + relative * abs(y) && abs(y) < constant<V>(kInfinity));
    return select(isNear, V(1), select(isNan(x) && isNan(y), V(kEqualNan ? 1 : 0), V(0)));
  }
};
struct IsClose : Closeness<false> {};
struct IsCloseOrNan : Closeness<true> {};

struct NanToNum : Formula<4> {
  TND_APPLY(V x, V nan, V high, V low) {
    return select(isNan(x), nan, select(x == constant<V>(kInfinity), high, select(x == constant<V>(-kInfinity), low, x)));
  }
};

/// x at the nearest multiple of 1 / scale, or of scale, by NumPy's steps. Where they overflow, x has no such digits.
struct RoundToFraction : Formula<2, 3> {
  TND_APPLY(V x, V scale) { return select(abs(x * scale) < constant<V>(kInfinity), rint(x * scale) / scale, x); }
};
struct RoundToMultiple : Formula<2, 3> {
  TND_APPLY(V x, V scale) {
    const V count = rint(x / scale);
    return select(count == V(0), count, select(abs(x) < constant<V>(kInfinity), count * scale, x));
  }
};
// clang-format on

}  // namespace tandem::math
