#pragma once

#include "ops/math/Formula.h"
#include "ops/math/derivatives.h"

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
  /// The exponents that people write have short forms, which keep C's special cases.
  TND_APPLY(V x, V y) {
    if (all(y == V(2))) return x * x;
    if (all(y == V(3))) return cube(x);
    if (all(y == V(-1))) return V(1) / x;
    const auto isRoot = y == constant<V>(0.5);
    const auto isShort = y == V(3) || isRoot || abs(y) == V(1);
    if (!any(isShort)) return general(x, y);
    if (all(isRoot)) return root(x);
    const V plain = select(y == V(1), x, V(1) / x);
    if (all(abs(y) == V(1))) return plain;
    return select(isShort, select(y == V(3), cube(x), select(isRoot, root(x), plain)), general(x, y));
  }

  template <class V>
  TND_INLINE static V cube(V x) {
    const Pair<V> square = exactProduct(x, x);
    const V rough = square.high * x;
    return select(abs(rough) > V(0) && abs(rough) < constant<V>(kInfinity), mulAdd(square.high, x, square.low * x), rough);
  }
  template <class V>
  TND_INLINE static V root(V x) { return select(x == constant<V>(-kInfinity), constant<V>(kInfinity), sqrt(x) + V(0)); }
  template <class V>
  TND_INLINE static V general(V x, V y) {
    if constexpr (kIsSingle<V>) {
      return pow(x, y);
    } else {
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

/// Pow of integers, where every exponent is known to be kExponent.
template <int kExponent>
struct IntegerPower : IntegerFormula<2> {
  TND_APPLY_INTEGER(T x, T /*y*/) { return T(Wrapping<T>(x) * Wrapping<T>(x) * Wrapping<T>(kExponent == 3 ? x : T(1))); }
};
struct IntegerSquare : IntegerPower<2> {};
struct IntegerCube : IntegerPower<3> {};

/// The gradients of Pow, given its result z. x^0 is constant in x, and so is 0^y in y unless it is infinite.
template <class V>
struct PowSlopes {
  V x, y, z, dOut;

  TND_INLINE V byX() const {
    // The quotient is the more accurate, as y - 1 may be rounded, but it needs a normal power.
    const V lower = z / x;
    const V slope = select(y == V(2), x + x, y * lower);
    const auto isPlain = (y == V(2) || (steps::isNormal(z) && steps::isNormal(lower))) && abs(slope) < constant<V>(kInfinity);
    if (all(isPlain)) return dOut * slope;
    const V power = Pow::apply(x, y - V(1));
    const V atEdge = dOut * select(y == V(0), V(0), select(power == V(0), copySign(V(1), y), y) * power);
    return select(isPlain, dOut * slope, select(isInside(), (unboundedPower(x, y, z) / x * y * dOut).value(), atEdge));
  }

  TND_INLINE V byY() const {
    const V slope = select(x == V(0) && y >= V(0), V(0), z * log(x));
    const auto isPlain = !isInside() || (steps::isNormal(z) && abs(slope) < constant<V>(kInfinity));
    return all(isPlain) ? dOut * slope : select(isPlain, dOut * slope, (unboundedPower(x, y, z) * log(x) * dOut).value());
  }

  TND_INLINE auto isInside() const { return abs(x) > V(0) && abs(x) < constant<V>(kInfinity) && abs(y) < constant<V>(kInfinity); }
};
struct PowByX : Formula<3, 20> { TND_APPLY(V x, V y, V dOut) { return PowSlopes<V>{x, y, Pow::apply(x, y), dOut}.byX(); } };
struct PowByY : Formula<3, 20> { TND_APPLY(V x, V y, V dOut) { return PowSlopes<V>{x, y, Pow::apply(x, y), dOut}.byY(); } };
struct PowBp : Formula<3, 40, 2> {
  TND_APPLY(V x, V y, V dOut) {
    const PowSlopes<V> slopes{x, y, Pow::apply(x, y), dOut};
    return Two<V>{slopes.byX(), slopes.byY()};
  }
};
// clang-format on

}  // namespace tandem::math
