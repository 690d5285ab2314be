// The vectors of the matrix kernels. They are the compiler's own, as the kernels need any width, 64-bit integer
// products and the same code on the scalar target, none of which Pack has.
#pragma once

#include <algorithm>
#include <utility>

#include "blas/cpu/kernels.h"
#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {

#if defined(__AVX512F__)
inline constexpr int kVectorBytes = 64;
inline constexpr int kRegisters = 32;
#elif defined(__AVX2__)
inline constexpr int kVectorBytes = 32;
inline constexpr int kRegisters = 16;
#elif defined(__aarch64__)
inline constexpr int kVectorBytes = 16;
inline constexpr int kRegisters = 32;
#else
inline constexpr int kVectorBytes = 16;
inline constexpr int kRegisters = 16;
#endif

/// The vectors across a tile. Its sums fill three quarters of the registers.
inline constexpr int kTileVectors = kRegisters / 8;

template <class T>
inline constexpr int kWidth = kVectorBytes / sizeof(T);

template <class T, int kCount>
struct VecOf {
  using Type [[gnu::vector_size(kCount * sizeof(T))]] = T;
};
template <class T, int kCount = kWidth<T>>
using Vec = typename VecOf<T, kCount>::Type;
template <class V>
using LaneOf = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

/// Loads a vector, or one number.
template <class V>
TND_INLINE V read(const void* from) {
  V value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
TND_INLINE void write(void* to, V value) {
  std::memcpy(to, &value, sizeof value);
}

/// Loads the first bytes of a vector, and makes the rest 0. It touches no other memory.
template <class V>
TND_INLINE V readFirst(const void* from, int64_t bytes) {
#ifdef __AVX512F__
  const uint64_t mask = _bzhi_u64(~uint64_t{0}, bytes);
  if constexpr (sizeof(V) == 64) return reinterpret_cast<V>(_mm512_maskz_loadu_epi8(mask, from));
  if constexpr (sizeof(V) == 32) return reinterpret_cast<V>(_mm256_maskz_loadu_epi8(mask, from));
  if constexpr (sizeof(V) == 16) return reinterpret_cast<V>(_mm_maskz_loadu_epi8(mask, from));
#else
  V value{};
  std::memcpy(&value, from, bytes);
  return value;
#endif
}

template <class V>
TND_INLINE void writeFirst(void* to, V value, int64_t bytes) {
#ifdef __AVX512F__
  const uint64_t mask = _bzhi_u64(~uint64_t{0}, bytes);
  if constexpr (sizeof(V) == 64) _mm512_mask_storeu_epi8(to, mask, reinterpret_cast<__m512i>(value));
  if constexpr (sizeof(V) == 32) _mm256_mask_storeu_epi8(to, mask, reinterpret_cast<__m256i>(value));
  if constexpr (sizeof(V) == 16) _mm_mask_storeu_epi8(to, mask, reinterpret_cast<__m128i>(value));
#else
  std::memcpy(to, &value, bytes);
#endif
}

/// Returns the value in every lane. Subtracting 0 keeps the sign of a zero.
template <class V>
TND_INLINE V spread(LaneOf<V> value) {
  return value - V{};
}

/// Returns alpha or beta as a T.
template <class T>
TND_INLINE T factorOf(double factor) {
  return static_cast<T>(static_cast<std::conditional_t<std::is_integral_v<T>, int64_t, double>>(factor));
}

/// Returns a b + c, rounded once.
template <class V>
TND_INLINE V fused(V a, V b, V c) {
  [[maybe_unused]] constexpr bool kSingle = sizeof(LaneOf<V>) == 4;
  if constexpr (std::is_integral_v<LaneOf<V>>) {
    return a * b + c;
#ifdef __AVX2__
  } else if constexpr (sizeof(V) == 64 && kSingle) {
    return _mm512_fmadd_ps(a, b, c);
  } else if constexpr (sizeof(V) == 64) {
    return _mm512_fmadd_pd(a, b, c);
  } else if constexpr (sizeof(V) == 32 && kSingle) {
    return _mm256_fmadd_ps(a, b, c);
  } else if constexpr (sizeof(V) == 32) {
    return _mm256_fmadd_pd(a, b, c);
  } else if constexpr (sizeof(V) == 16 && kSingle) {
    return _mm_fmadd_ps(a, b, c);
  } else if constexpr (sizeof(V) == 16) {
    return _mm_fmadd_pd(a, b, c);
#elif defined(__aarch64__) && !defined(TND_SCALAR_TARGET)
  } else if constexpr (sizeof(V) == 16 && kSingle) {
    return vfmaq_f32(c, a, b);
  } else if constexpr (sizeof(V) == 16) {
    return vfmaq_f64(c, a, b);
#endif
  } else {
    for (size_t i = 0; i < sizeof(V) / sizeof(LaneOf<V>); ++i) c[i] = math::mulAdd(a[i], b[i], c[i]);
    return c;
  }
}

/// Returns an element of a ThinProduct's a in every lane.
template <class T>
TND_INLINE Vec<T> spreadFrom(const T* a, int row, int64_t k) {
  return spread<Vec<T>>(a[row * ThinProduct::kStride + k]);
}

/// Returns the first or the second bfloat16 of each lane, as a float.
TND_INLINE Vec<float> halfOfPairs(Vec<float> pairs, int half) {
  const auto bits = reinterpret_cast<Vec<uint32_t>>(pairs);
  return reinterpret_cast<Vec<float>>(half == 0 ? bits << 16 : bits & 0xffff0000U);
}

/// Reads vectors of T from elements that are stored as Source.
template <class T, class Source>
struct Widening {
  using Bits = std::conditional_t<std::is_arithmetic_v<Source>, Source, uint16_t>;
  using Raw = Vec<Bits, kWidth<T>>;
  static constexpr int64_t kBytes = sizeof(Source);

  TND_INLINE static Vec<T> whole(const std::byte* from) { return widened(read<Raw>(from)); }
  TND_INLINE static Vec<T> first(const std::byte* from, int64_t count) {
    return widened(readFirst<Raw>(from, count * kBytes));
  }

  TND_INLINE static Vec<T> widened(Raw raw) {
    if constexpr (std::is_same_v<T, Source>) {
      return raw;
    } else {
#ifdef TND_SCALAR_TARGET
      Vec<T> wide{};
      for (int i = 0; i < kWidth<T>; ++i) wide[i] = static_cast<T>(detail::bitCast<Source>(Bits{raw[i]}));
      return wide;
#else
      constexpr hn::Rebind<Bits, hn::ScalableTag<T>> kNarrow;
      const auto narrow = hn::LoadU(kNarrow, reinterpret_cast<const Bits*>(&raw));
      if constexpr (std::is_same_v<Source, float16>) {
        const auto halves = hn::BitCast(hn::Rebind<hwy::float16_t, decltype(kNarrow)>(), narrow);
        return hn::PromoteTo(hn::ScalableTag<float>(), halves).raw;
      } else {
        const auto words = reinterpret_cast<Vec<uint32_t>>(hn::PromoteTo(hn::ScalableTag<int32_t>(), narrow).raw);
        return reinterpret_cast<Vec<T>>(std::is_same_v<Source, bfloat16> ? words << 16 : words);
      }
#endif
    }
  }
};

/// Returns `Kernels<T, Source>::get()` for the sources that have a Widening, and otherwise null kernels.
template <class Result, template <class, class> class Kernels>
Result selectBySource(DataType computeType, DataType source) {
  using enum DataType;
  const auto same = []<class T>() -> Result { return Kernels<T, T>::get(); };
  if (isFloat(computeType) ? source == computeType : isInteger(source) && sizeOf(source) == sizeOf(computeType))
    return TND_BUILD_SINGLE_SELECTOR(computeType, same.template operator(), (), TND_MATMUL_TYPES);
  if (computeType == FLOAT32 && source == FLOAT16) return Kernels<float, float16>::get();
  if (computeType == FLOAT32 && source == BFLOAT16) return Kernels<float, bfloat16>::get();
  if (computeType == UINT32 && source == INT8) return Kernels<uint32_t, int8_t>::get();
  if (computeType == UINT32 && source == UINT8) return Kernels<uint32_t, uint8_t>::get();
  if (computeType == UINT32 && source == INT16) return Kernels<uint32_t, int16_t>::get();
  return {};
}

// Within each group of kGroup items of kItem lanes: the even or the odd items of a, and then those of b. Each form that
// transposeSquare uses is one instruction.
template <int kItem, int kGroup, int kOdd, class V, int... kLane>
TND_INLINE V alternateItems(V a, V b, std::integer_sequence<int, kLane...> /*lanes*/) {
  constexpr auto kSource = [](int lane) {
    const int item = lane / kItem % kGroup * 2 + kOdd;
    return item / kGroup * int{sizeof...(kLane)} + lane / (kItem * kGroup) * kItem * kGroup + item % kGroup * kItem +
           lane % kItem;
  };
  return __builtin_shufflevector(a, b, kSource(kLane)...);
}

// Transposes squares of kGroup by kGroup items, whose rows are every kItem-th vector.
template <int kItem, int kGroup, class V>
TND_INLINE void transposeItems(V* rows) {
  constexpr auto kAll = std::make_integer_sequence<int, sizeof(V) / sizeof(LaneOf<V>)>();
  if constexpr (kGroup > 1) {
    TND_UNROLL
    for (int done = 1; done < kGroup; done *= 2) {
      V mixed[kGroup];
      TND_UNROLL
      for (int i = 0; i < kGroup; i += 2) {
        mixed[i / 2] = alternateItems<kItem, kGroup, 0>(rows[i * kItem], rows[(i + 1) * kItem], kAll);
        mixed[(kGroup + i) / 2] = alternateItems<kItem, kGroup, 1>(rows[i * kItem], rows[(i + 1) * kItem], kAll);
      }
      TND_UNROLL
      for (int i = 0; i < kGroup; ++i) rows[i * kItem] = mixed[i];
    }
  }
}

/// Transposes the square whose row i is `load(i)`, in registers, and calls `use(j, column j)` in order.
template <class T, class Load, class Use>
TND_INLINE void transposeSquare(const Load& load, const Use& use) {
  // Shuffles are cheapest between the 16-byte parts of vectors, and within them.
  constexpr int kPart = 16 / sizeof(T);
  Vec<T> rows[kWidth<T>];
  TND_UNROLL
  for (int i = 0; i < kPart; ++i) {
    TND_UNROLL
    for (int row = i; row < kWidth<T>; row += kPart) rows[row] = load(row);
    transposeItems<kPart, kWidth<T> / kPart>(rows + i);
  }
  TND_UNROLL
  for (int first = 0; first < kWidth<T>; first += kPart) {
    transposeItems<1, kPart>(rows + first);
    TND_UNROLL
    for (int j = first; j < first + kPart; ++j) use(j, rows[j]);
  }
}

}  // namespace tandem::internal::TND_TARGET

/// After the parameters of a lambda whose vectors must stay in its caller's registers.
#define TND_INLINE_LAMBDA __attribute__((always_inline))
