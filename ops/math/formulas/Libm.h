#pragma once

#include "ops/math/Formula.h"
#include "ops/math/power.h"

namespace tandem::math {

// clang-format off
// For scalars these are the C library's functions, which on a device are CUDA's. simd/sleef.h has them for vectors.
#define TND_LIBM_FORMULA(Name, name)                                                           \
  template <class... T> requires(std::is_floating_point_v<T> && ...)                           \
  TND_INLINE auto name##FromLibrary(T... x) { return std::name(x...); }                        \
  struct Name##Base { template <class... V> TND_INLINE static auto apply(V... x) { return name##FromLibrary(x...); } };
TND_LIBM_FORMULA(Sin, sin)
TND_LIBM_FORMULA(Cos, cos)
TND_LIBM_FORMULA(Tan, tan)
TND_LIBM_FORMULA(Asin, asin)
TND_LIBM_FORMULA(Acos, acos)
TND_LIBM_FORMULA(Atan, atan)
TND_LIBM_FORMULA(Atan2, atan2)
TND_LIBM_FORMULA(Pow, pow)
#undef TND_LIBM_FORMULA

struct Sin : Formula<1, 8>, SinBase {};
struct Cos : Formula<1, 8>, CosBase {};
struct Tan : Formula<1, 12>, TanBase {};
struct Asin : Formula<1, 8>, AsinBase {};
struct Acos : Formula<1, 8>, AcosBase {};
struct Atan : Formula<1, 12>, AtanBase {};
struct Atan2 : Formula<2, 16>, Atan2Base {};

struct Pow : ArithmeticFormula<2, 16> {
  TND_APPLY(V x, V y) {
    if constexpr (kIsSingle<V>) {
      return pow(x, y);
    } else {
      if (all(y == V(2))) return x * x;
      V z = PowBase::apply(x, y);
      // SLEEF overflows a little before the largest double.
      if (const auto huge = abs(z) == constant<V>(kInfinity); !std::is_arithmetic_v<V> && any(huge))
        z = select(huge, eachLane([](double a, double b) { return std::pow(a, b); }, x, y), z);
      return select(y == V(2), x * x, z);
    }
  }
  /// The op refuses a negative power.
  TND_APPLY_INTEGER(T x, T y) {
    Wrapping<T> result = 1;
    for (Wrapping<T> base = x, left = y; left != 0; left /= 2, base *= base) result *= left % 2 == 1 ? base : 1;
    return T(result);
  }
};

/// The gradients of Pow. x^0 is constant in x, and so is 0^y in y unless it is infinite.
struct PowBp : Formula<3, 40, 2> {
  TND_APPLY(V x, V y, V dOut) {
    const V z = Pow::apply(x, y);
    V lower = z / x;
    // The quotient is the more accurate, as y - 1 may be rounded, but it needs a normal power.
    const auto lost = !(abs(z) >= constant<V>(kIsSingle<V> ? 0x1p-126 : 0x1p-1022) && abs(z) < constant<V>(kInfinity));
    if (any(lost)) lower = select(lost, Pow::apply(x, y - V(1)), lower);
    return Two<V>{dOut * select(y == V(0), V(0), y * lower), dOut * select(x == V(0) && y >= V(0), V(0), z * log(x))};
  }
};
// clang-format on

}  // namespace tandem::math
