#pragma once

#include "blas/cpu/simd/vectors.h"

namespace tandem::internal::TND_TARGET {

/// A ThinProduct for a b whose columns are contiguous, with no transposition: a column's terms are dealt out to 128
/// bytes of lanes.
template <class T, class Source>
class InLanes {
 public:
  static void run(const ThinProduct& p) {
    constexpr int kCols = kVectorBytes == 64 ? 4 : 2;
    int64_t col = 0;
    for (; col + kCols <= p.size.cols; col += kCols) columns<kCols>(p, col);
    for (; col < p.size.cols; ++col) columns<1>(p, col);
  }

 private:
  using V = Vec<T>;
  static constexpr int kVectors = 128 / kVectorBytes;
  static constexpr int64_t kStep = 128 / sizeof(T);
  // bfloat16 is cheapest to widen in pairs. Then the first half of the vectors have the even lanes, and the rest the
  // odd.
  static constexpr bool kInPairs = std::is_same_v<Source, bfloat16>;
  using Reader = Widening<T, std::conditional_t<kInPairs, T, Source>>;

  // Adds one step's terms, of which only `count` are there unless kWhole.
  template <bool kWhole>
  TND_INLINE static void add(V (&sums)[kVectors], const T* a, const std::byte* b, int64_t count) {
    TND_UNROLL
    for (int v = 0; v < kVectors; v += kInPairs ? 2 : 1) {
      using Raw = typename Reader::Raw;
      const int64_t first = int64_t{v} * kWidth<T>;
      const std::byte* at = b + first * sizeof(Source);
      const int64_t bytes = std::clamp<int64_t>((count - first) * int64_t{sizeof(Source)}, 0, sizeof(Raw));
      const V right = Reader::widened(kWhole ? read<Raw>(at) : readFirst<Raw>(at, bytes));
      const V left = read<V>(a + first);
      if constexpr (kInPairs) {
        constexpr auto kAll = std::make_integer_sequence<int, kWidth<T>>();
        const V next = read<V>(a + first + kWidth<T>);
        V& even = sums[v / 2];
        V& odd = sums[(kVectors + v) / 2];
        even = fused(alternateItems<1, kWidth<T>, 0>(left, next, kAll), halfOfPairs(right, 0), even);
        odd = fused(alternateItems<1, kWidth<T>, 1>(left, next, kAll), halfOfPairs(right, 1), odd);
      } else {
        sums[v] = fused(left, right, sums[v]);
      }
    }
  }

  // Adds the upper half of the lanes to the lower, until one is left.
  template <int kCount>
  TND_INLINE static T halved(const void* lanes) {
    if constexpr (kCount == 2) {
      return read<T>(lanes) + read<T>(static_cast<const T*>(lanes) + 1);
    } else if constexpr (kCount > 2 * kWidth<T>) {
      V sums[kCount / 2 / kWidth<T>];
      for (size_t i = 0; i < std::size(sums); ++i)
        sums[i] = static_cast<const V*>(lanes)[i] + static_cast<const V*>(lanes)[i + std::size(sums)];
      return halved<kCount / 2>(sums);
    } else {
      using Half = Vec<T, kCount / 2>;
      const Half sums = read<Half>(lanes) + read<Half>(static_cast<const T*>(lanes) + kCount / 2);
      return halved<kCount / 2>(&sums);
    }
  }

  template <int kCols>
  static void columns(const ThinProduct& p, int64_t col) {
    const std::byte* b = p.b.data + col * p.b.colStride;
    // Short columns make one stream, which the hardware follows. Otherwise the next ones are prefetched.
    const bool prefetches = kCols > 1 && p.b.colStride >= 1024;
    for (int64_t row = 0; row < p.size.rows; ++row) {
      const T* a = reinterpret_cast<const T*>(p.a) + row * ThinProduct::kStride;
      V sums[kCols][kVectors] = {};
      int64_t k = 0;
      for (; k + kStep <= p.depth; k += kStep) {
        for (size_t line = 0; prefetches && line < kStep * sizeof(Source); line += kCacheLine) {
          TND_UNROLL
          for (int c = kCols; c < 2 * kCols; ++c)
            __builtin_prefetch(b + c * p.b.colStride + k * sizeof(Source) + line, 0, 2);
        }
        TND_UNROLL
        for (int c = 0; c < kCols; ++c) add<true>(sums[c], a + k, b + c * p.b.colStride + k * sizeof(Source), kStep);
      }
      T* to = reinterpret_cast<T*>(p.sums.from(row).data) + col;
      TND_UNROLL
      for (int c = 0; c < kCols; ++c) {
        if (k < p.depth) add<false>(sums[c], a + k, b + c * p.b.colStride + k * sizeof(Source), p.depth - k);
        const T sum =
            kInPairs ? halved<kStep / 2>(sums[c]) + halved<kStep / 2>(sums[c] + kVectors / 2) : halved<kStep>(sums[c]);
        to[c] = p.adds ? to[c] + sum : sum;
      }
    }
  }
};

}  // namespace tandem::internal::TND_TARGET
