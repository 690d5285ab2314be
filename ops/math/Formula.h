// What a formula is: a scalar function that is written once, for the CPU's vector lanes and for CUDA threads. Each file
// in formulas/ is a family. The build registers every non-template struct of a family for both back ends, and compiles
// each family apart from the others.
#pragma once

#include <cstdint>
#include <type_traits>

#include "lane.h"

namespace tandem::math {

/// A formula has `apply`, for float32 and float64 lanes, or `applyInteger`, for integers and bools, or both. The cost
/// is its rough time per element against an addition's, which decides when threads pay.
///
/// It may also have `applyUsual`, for float32, which has the bits of `apply` where `isUsual` holds of the first input
/// and the result's size is above kLeastUsualResult, if there is one. The CPU's inner loop then has only that, and
/// gathers the other elements into vectors of their own.
template <int kInputCount, int kRelativeCost = 1, int kOutputCount = 1>
struct Formula {
  static_assert(kInputCount <= 4 && kOutputCount <= 3, "LoopPlan and Run have room for no more");
  static constexpr int kInputs = kInputCount;
  static constexpr int kOutputs = kOutputCount;
  static constexpr int kCost = kRelativeCost;
  static constexpr bool kHasFloats = true;
  static constexpr bool kHasIntegers = false;
  /// It returns 0 or 1, which is usually stored as a bool.
  static constexpr bool kIsPredicate = false;
};

template <int kInputCount, int kRelativeCost = 1, int kOutputCount = 1>
struct ArithmeticFormula : Formula<kInputCount, kRelativeCost, kOutputCount> {
  static constexpr bool kHasIntegers = true;
};

template <int kInputCount, int kRelativeCost = 1>
struct IntegerFormula : ArithmeticFormula<kInputCount, kRelativeCost> {
  static constexpr bool kHasFloats = false;
};

/// Each of its complex operands is two of its inputs or outputs: the real part, and then the imaginary part.
template <int kComplexInputs, int kRelativeCost = 1, int kOutputCount = 2>
struct ComplexFormula : Formula<2 * kComplexInputs, kRelativeCost, kOutputCount> {
  static constexpr bool kOnParts = true;
};

// A device computes narrow integers in 64 bits and then wraps them, so applyInteger must return the same either way.
#define TND_APPLY    \
  template <class V> \
  TND_INLINE static auto apply
#define TND_IS_USUAL \
  template <class V> \
  TND_INLINE static auto isUsual
#define TND_APPLY_USUAL \
  template <class V>    \
  TND_INLINE static V applyUsual
#define TND_APPLY_INTEGER \
  template <class T>      \
  TND_INLINE static T applyInteger

/// The type in which T's arithmetic wraps, where T's own might overflow.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) <= 4, uint32_t, uint64_t>;

/// abs and negative work on the bits, as CUDA's own instructions may give a NaN of either sign.
template <class V>
inline constexpr WordOf<V> kSignBit = WordOf<V>{1} << (8 * sizeof(WordOf<V>) - 1);

/// What a formula of several outputs returns.
template <class V>
struct Two {
  V first;
  V second;
};
template <class V>
struct Three {
  V first;
  V second;
  V third;
};

/// Returns one output of what a formula returned.
template <class Formula, int kOutput, class Result>
TND_INLINE const auto& outputOf(const Result& result) {
  if constexpr (Formula::kOutputs == 1) {
    return result;
  } else if constexpr (kOutput == 0) {
    return result.first;
  } else if constexpr (kOutput == 1) {
    return result.second;
  } else {
    return result.third;
  }
}

/// It is in no family, as copies have loops of their own.
struct Copy : ArithmeticFormula<1> {
  TND_APPLY(V x) { return x; }
  TND_APPLY_INTEGER(T x) { return x; }
};

}  // namespace tandem::math
