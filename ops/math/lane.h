// The vocabulary of the formulas, for plain float and double: the lanes of CUDA threads and of the baseline CPU target.
// ops/helpers/cpu/simd/Pack.h gives vectors the same names. Every operation is exactly rounded and contraction is off,
// so a formula has the same bits on every target. `any` only skips work: no lane's value may depend on another's.
#pragma once

#include <tandem/array/platform.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

// TND_RARE marks the code for unusual arguments, which the CPU keeps out of its inner loops. TND_OUT_OF_LINE marks code
// that is too long to repeat in each caller, on a device as well.
#define TND_OUT_OF_LINE TND_HOST_DEVICE __attribute__((noinline))
#ifdef __CUDACC__
#define TND_RARE TND_INLINE
#else
#define TND_RARE __attribute__((noinline))
#endif

#ifdef __CUDA_ARCH__
#define TND_UNROLL _Pragma("unroll")
#define TND_KEEP_ROLLED _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define TND_UNROLL
#define TND_KEEP_ROLLED
#else
#define TND_UNROLL _Pragma("GCC unroll 32")
#define TND_KEEP_ROLLED
#endif

namespace tandem::math {

template <class V>
struct LaneTraits {
  using Scalar = V;
};

/// The type of one element of V.
template <class V>
using ScalarOf = typename LaneTraits<V>::Scalar;

template <class V>
inline constexpr bool kIsSingle = std::is_same_v<ScalarOf<V>, float>;

/// The unsigned integer as wide as an element of V.
template <class V>
using WordOf = std::conditional_t<sizeof(ScalarOf<V>) == 4, uint32_t, uint64_t>;

template <class V>
inline constexpr int kFractionBits = kIsSingle<V> ? 23 : 52;
template <class V>
inline constexpr int kExponentBias = kIsSingle<V> ? 127 : 1023;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// The constant in every lane, rounded to V's precision when it is compiled.
template <class V>
TND_INLINE V constant(double value) {
  return V(static_cast<ScalarOf<V>>(value));
}

TND_INLINE float mulAdd(float a, float b, float c) { return ::fmaf(a, b, c); }
TND_INLINE double mulAdd(double a, double b, double c) { return ::fma(a, b, c); }
TND_INLINE float abs(float x) { return ::fabsf(x); }
TND_INLINE double abs(double x) { return ::fabs(x); }
TND_INLINE float sqrt(float x) { return ::sqrtf(x); }
TND_INLINE double sqrt(double x) { return ::sqrt(x); }
TND_INLINE float floor(float x) { return ::floorf(x); }
TND_INLINE double floor(double x) { return ::floor(x); }
TND_INLINE float ceil(float x) { return ::ceilf(x); }
TND_INLINE double ceil(double x) { return ::ceil(x); }
TND_INLINE float trunc(float x) { return ::truncf(x); }
TND_INLINE double trunc(double x) { return ::trunc(x); }
TND_INLINE float rint(float x) { return ::rintf(x); }
TND_INLINE double rint(double x) { return ::rint(x); }
TND_INLINE float copySign(float magnitude, float sign) { return ::copysignf(magnitude, sign); }
TND_INLINE double copySign(double magnitude, double sign) { return ::copysign(magnitude, sign); }
TND_INLINE float select(bool mask, float yes, float no) { return mask ? yes : no; }
TND_INLINE double select(bool mask, double yes, double no) { return mask ? yes : no; }
/// The larger and the smaller of two numbers, of which neither is NaN.
TND_INLINE float larger(float a, float b) { return a > b ? a : b; }
TND_INLINE double larger(double a, double b) { return a > b ? a : b; }
TND_INLINE float smaller(float a, float b) { return a < b ? a : b; }
TND_INLINE double smaller(double a, double b) { return a < b ? a : b; }
TND_INLINE bool any(bool mask) { return mask; }
TND_INLINE bool all(bool mask) { return mask; }

TND_INLINE double widen(float x) { return x; }
TND_INLINE float narrow(double x) { return static_cast<float>(x); }
TND_INLINE uint32_t toBits(float x) { return detail::bitCast<uint32_t>(x); }
TND_INLINE uint64_t toBits(double x) { return detail::bitCast<uint64_t>(x); }
TND_INLINE float fromBits(uint32_t bits) { return detail::bitCast<float>(bits); }
TND_INLINE double fromBits(uint64_t bits) { return detail::bitCast<double>(bits); }
/// The value of the bits as a signed integer.
TND_INLINE float fromSigned(uint32_t bits) { return static_cast<float>(static_cast<int32_t>(bits)); }

template <int kCount, class Word>
  requires std::is_unsigned_v<Word>
TND_INLINE Word shiftLeft(Word bits) {
  return bits << kCount;
}

template <int kCount, class Word>
  requires std::is_unsigned_v<Word>
TND_INLINE Word shiftRight(Word bits) {
  return bits >> kCount;
}

template <class V>
TND_INLINE auto isNan(V x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// x limited to [low, high]; NaN stays NaN.
template <class V>
TND_INLINE V clamp(V x, double low, double high) {
  return select(x < constant<V>(low), constant<V>(low), select(x > constant<V>(high), constant<V>(high), x));
}

template <class V>
TND_INLINE V atMost(V x, double high) {
  return select(x > constant<V>(high), constant<V>(high), x);
}

/// Calls a function of scalars for each lane.
template <class Function, class T, class... Rest>
  requires std::is_floating_point_v<T>
TND_INLINE T eachLane(const Function& function, T first, Rest... rest) {
  return function(first, rest...);
}

}  // namespace tandem::math
