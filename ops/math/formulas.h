// The elementwise formulas. Each back end builds its kernels from the list at the end of this file.
#pragma once

#include <cstdint>
#include <type_traits>

#include "digamma.h"
#include "exp.h"
#include "lgamma.h"
#include "log.h"
#include "polygamma.h"
#include "trigamma.h"

namespace tandem::math {

/// A formula has `apply`, for float32 and float64 lanes, and may have `applyInteger`, for integers and bools. The cost
/// is its rough time per element against an addition's, which decides when threads pay.
template <int kInputCount, int kRelativeCost = 1, int kOutputCount = 1>
struct Formula {
  static constexpr int kInputs = kInputCount;
  static constexpr int kOutputs = kOutputCount;
  static constexpr int kCost = kRelativeCost;
  static constexpr bool kHasIntegers = false;
};

template <int kInputCount, int kOutputCount = 1>
struct ArithmeticFormula : Formula<kInputCount, 1, kOutputCount> {
  static constexpr bool kHasIntegers = true;
};

/// The type in which T's arithmetic wraps, where T's own might overflow.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) <= 4, uint32_t, uint64_t>;

template <class V>
struct Two {
  V first;
  V second;
};

// clang-format off
/// It is not in the list, as copies have loops of their own.
struct Copy : ArithmeticFormula<1> {
  template <class V> TND_INLINE static V apply(V x) { return x; }
  template <class T> TND_INLINE static T applyInteger(T x) { return x; }
};
struct Add : ArithmeticFormula<2> {
  template <class V> TND_INLINE static V apply(V x, V y) { return x + y; }
  template <class T> TND_INLINE static T applyInteger(T x, T y) { return T(Wrapping<T>(x) + Wrapping<T>(y)); }
};
struct Subtract : ArithmeticFormula<2> {
  template <class V> TND_INLINE static V apply(V x, V y) { return x - y; }
  template <class T> TND_INLINE static T applyInteger(T x, T y) { return T(Wrapping<T>(x) - Wrapping<T>(y)); }
};
struct Multiply : ArithmeticFormula<2> {
  template <class V> TND_INLINE static V apply(V x, V y) { return x * y; }
  template <class T> TND_INLINE static T applyInteger(T x, T y) {
    const Wrapping<T> product = Wrapping<T>(x) * Wrapping<T>(y);
    return T(product);
  }
};
/// multiply_bp where nothing is broadcast.
struct MultiplyBp : ArithmeticFormula<3, 2> {
  template <class V> TND_INLINE static Two<V> apply(V x, V y, V dOut) { return {dOut * y, dOut * x}; }
  template <class T> TND_INLINE static Two<T> applyInteger(T x, T y, T dOut) {
    return {Multiply::applyInteger(dOut, y), Multiply::applyInteger(dOut, x)};
  }
};
struct Abs : ArithmeticFormula<1> {
  template <class V> TND_INLINE static V apply(V x) { return abs(x); }
  template <class T> TND_INLINE static T applyInteger(T x) { return x > T(0) ? x : T(0 - Wrapping<T>(x)); }
};
struct Divide : Formula<2> { template <class V> TND_INLINE static V apply(V x, V y) { return x / y; } };
struct Sqrt : Formula<1, 2> { template <class V> TND_INLINE static V apply(V x) { return sqrt(x); } };
struct Ceil : Formula<1> { template <class V> TND_INLINE static V apply(V x) { return ceil(x); } };
struct Floor : Formula<1> { template <class V> TND_INLINE static V apply(V x) { return floor(x); } };
struct Rint : Formula<1> { template <class V> TND_INLINE static V apply(V x) { return rint(x); } };
/// Adds the largest number below 1/2: adding 1/2 itself would carry that very number up to 1.
struct Round : Formula<1> {
  template <class V> TND_INLINE static V apply(V x) {
    return trunc(x + copySign(constant<V>(kIsSingle<V> ? 0.5 - 0x1p-25 : 0.5 - 0x1p-54), x));
  }
};
struct Exp : Formula<1, 3> { template <class V> TND_INLINE static V apply(V x) { return exp(x); } };
struct Log : Formula<1, 3> { template <class V> TND_INLINE static V apply(V x) { return log(x); } };
struct Digamma : Formula<1, 10> { template <class V> TND_INLINE static V apply(V x) { return digamma(x); } };
struct Lgamma : Formula<1, 10> { template <class V> TND_INLINE static V apply(V x) { return lgamma(x); } };
struct DigammaBp : Formula<2, 8> {
  template <class V> TND_INLINE static V apply(V x, V dOut) { return timesTrigamma(dOut, x); }
};
struct Polygamma : Formula<2, 64> { template <class V> TND_INLINE static V apply(V n, V x) { return polygamma(n, x); } };
// clang-format on

template <class... Formulas>
struct FormulaList {
  static constexpr int kCount = sizeof...(Formulas);

  template <class Wanted>
    requires(std::is_same_v<Wanted, Formulas> || ...)
  static constexpr int indexOf() {
    int index = 0;
    (void)((std::is_same_v<Wanted, Formulas> || (++index, false)) || ...);
    return index;
  }
};

using AllFormulas = FormulaList<Add, Subtract, Multiply, MultiplyBp, Divide, Abs, Sqrt, Ceil, Floor, Rint, Round, Exp,
                                Log, Digamma, Lgamma, DigammaBp, Polygamma>;

}  // namespace tandem::math
