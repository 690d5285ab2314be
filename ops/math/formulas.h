// The elementwise formulas, by family. Each family is defined in the file of its name in formulas/, and each back end
// compiles its kernels apart from the others'.
#pragma once

#include <cstdint>
#include <type_traits>

#include "lane.h"

namespace tandem::math {

/// A formula has `apply`, for float32 and float64 lanes, or `applyInteger`, for integers and bools, or both. The cost
/// is its rough time per element against an addition's, which decides when threads pay.
template <int kInputCount, int kRelativeCost = 1, int kOutputCount = 1>
struct Formula {
  static constexpr int kInputs = kInputCount;
  static constexpr int kOutputs = kOutputCount;
  static constexpr int kCost = kRelativeCost;
  static constexpr bool kHasFloats = true;
  static constexpr bool kHasIntegers = false;
  /// It gives 0 or 1, which is usually stored as a bool.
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

// A device computes narrow integers in 64 bits and then wraps them, so applyInteger must give the same either way.
#define TND_APPLY    \
  template <class V> \
  TND_INLINE static auto apply
#define TND_APPLY_INTEGER \
  template <class T>      \
  TND_INLINE static T applyInteger

/// The type in which T's arithmetic wraps, where T's own might overflow.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) <= 4, uint32_t, uint64_t>;

/// abs and negative work on the bits, as CUDA's own instructions may give a NaN of either sign.
template <class V>
inline constexpr WordOf<V> kSignBit = WordOf<V>{1} << (8 * sizeof(WordOf<V>) - 1);

template <class V>
struct Two {
  V first;
  V second;
};

/// It is in no family, as copies have loops of their own.
struct Copy : ArithmeticFormula<1> {
  TND_APPLY(V x) { return x; }
  TND_APPLY_INTEGER(T x) { return x; }
};

/// Types that are known by their place in a list, on both sides of a back end's interface.
template <class... Types>
struct Catalogue {
  static constexpr int kCount = sizeof...(Types);

  template <class Wanted>
    requires(std::is_same_v<Wanted, Types> || ...)
  static constexpr int indexOf() {
    int index = 0;
    (void)((std::is_same_v<Wanted, Types> || (++index, false)) || ...);
    return index;
  }

  template <class... Others>
  constexpr Catalogue<Types..., Others...> operator+(Catalogue<Others...> /*others*/) const {
    return {};
  }
};

// clang-format off
using Arithmetic = Catalogue<struct Add, struct Subtract, struct Multiply, struct MultiplyBp, struct Divide,
    struct MultiplyAdd, struct Abs, struct Sqrt, struct Ceil, struct Floor, struct Trunc, struct Rint, struct Round>;
using Signs = Catalogue<struct Negative, struct Sign, struct Square, struct Reciprocal, struct Rsqrt, struct CopySign,
    struct NextAfter, struct NextFloat16, struct NextBfloat16, struct Maximum, struct Minimum, struct Clip, struct Relu,
    struct Select>;
using Quotients = Catalogue<struct FloorDivide, struct FloorMod, struct TruncateDivide, struct Fmod>;
using Logic = Catalogue<struct Equal, struct NotEqual, struct Less, struct LessEqual, struct MixedOrder,
    struct LogicalAnd, struct LogicalOr, struct LogicalXor, struct LogicalNot, struct IsNan, struct IsInf,
    struct IsFinite, struct SignBit>;
using Bitwise = Catalogue<struct BitwiseAnd, struct BitwiseOr, struct BitwiseXor, struct BitwiseInvert,
    struct ShiftLeft, struct ShiftRight>;
using Exponentials = Catalogue<struct Exp, struct Exp2, struct Expm1, struct Log, struct Log2, struct Log10,
    struct Log1p, struct LogAddExp, struct Sinh, struct Cosh, struct Tanh, struct Asinh, struct Acosh, struct Atanh,
    struct Hypot, struct Cbrt, struct Xlogy, struct Xlog1py>;
using Libm = Catalogue<struct Sin, struct Cos, struct Tan, struct Asin, struct Acos, struct Atan, struct Atan2,
    struct Pow, struct PowBp>;
using Polygammas = Catalogue<struct Digamma, struct Lgamma, struct DigammaBp, struct Polygamma>;
using Gammas = Catalogue<struct Gamma, struct LogPoch, struct Lbeta, struct Zeta, struct I0e, struct I1e>;
using Probabilities = Catalogue<struct Erf, struct Erfc, struct Erfcx, struct Erfinv, struct Ndtr, struct LogNdtr,
    struct Ndtri, struct Logit, struct UniformBetween, struct NormalAround>;
using Activations = Catalogue<struct Sigmoid, struct Silu, struct Softplus, struct Gelu, struct GeluByTanh,
    struct ExpBelow, struct LessBoth, struct Standardize>;
using Slopes = Catalogue<struct DivideBp, struct MaximumBp, struct MinimumBp, struct TanhSlope, struct SigmoidSlope,
    struct ReluSlope, struct SiluSlope, struct GeluSlope>;
using HostOnly = Catalogue<struct Igamma, struct Igammac, struct Betainc>;

using DeviceFamilies = Catalogue<Arithmetic, Signs, Quotients, Logic, Bitwise, Exponentials, Libm, Polygammas, Gammas,
    Probabilities, Activations, Slopes>;
// clang-format on
using AllFamilies = decltype(DeviceFamilies() + Catalogue<HostOnly>());

template <class... Families>
auto formulasOf(Catalogue<Families...> /*families*/) -> decltype((Families() + ...));

using AllFormulas = decltype(formulasOf(AllFamilies()));

}  // namespace tandem::math
