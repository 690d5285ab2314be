#pragma once

#include "blas/cpu/simd/vectors.h"

namespace tandem::internal::TND_TARGET {

/// A ThinProduct for a b whose columns are contiguous, as the weights of `linear` are. Squares of it are transposed in
/// registers.
template <class T, class Source>
class ByColumns {
 public:
  static constexpr int kMaxRows = kRegisters == 32 ? 12 : 8;

  static void run(const ThinProduct& p) {
    const int64_t groups = (p.size.rows + kMaxRows - 1) / kMaxRows;
    const int64_t height = (p.size.rows + 2 * groups - 1) / (2 * groups) * 2;
    for (int64_t col = 0; col < p.size.cols; col += kWidth<T>) {
      for (int64_t row = 0; row < p.size.rows; row += height) {
        const int64_t rows = std::min(height, p.size.rows - row);
        loopFor(rows)(p, row, rows, col);
      }
    }
  }

 private:
  using V = Vec<T>;
  // Two bfloat16 are transposed as one lane.
  static constexpr int kTermsInLane = std::is_same_v<Source, bfloat16> ? 2 : 1;
  static constexpr int64_t kStep = int64_t{kWidth<T>} * kTermsInLane;
  using Reader = Widening<T, std::conditional_t<kTermsInLane == 2, T, Source>>;

  static auto loopFor(int64_t rows) {
    if (rows > 6) return rows > 8 ? columns<kMaxRows> : columns<8>;
    return rows > 4 ? columns<6> : rows > 2 ? columns<4> : rows > 1 ? columns<2> : columns<1>;
  }

  template <int kRows>
  TND_INLINE static void addColumn(V (&sums)[kRows], const T* a, V column) {
    TND_UNROLL
    for (int term = 0; term < kTermsInLane; ++term) {
      V right = column;
      if constexpr (kTermsInLane == 2) right = halfOfPairs(column, term);
      TND_UNROLL
      for (int r = 0; r < kRows; ++r) sums[r] = fused(spreadFrom(a, r, term), right, sums[r]);
    }
  }

  // One vector of columns, of `rows` rows.
  template <int kRows>
  static void columns(const ThinProduct& p, int64_t row, int64_t rows, int64_t col) {
    constexpr int64_t kLines = kWidth<T>;
    const T* a = reinterpret_cast<const T*>(p.a) + row * ThinProduct::kStride;
    const int64_t lineBytes = p.depth * int64_t{sizeof(Source)};
    const int64_t distance = std::min<int64_t>(lineBytes, 1024);
    typename Reader::Raw edge[kLines];
    V section[kRows] = {};
    for (int64_t first = 0; first < p.depth; first += kChain) {
      const int64_t end = std::min(first + kChain, p.depth);
      V sums[kRows] = {};
      for (int64_t k = first; k < end; k += kStep) {
        const int64_t at = k * int64_t{sizeof(Source)};
        const std::byte* line = p.b.data + col * p.b.colStride + at;
        int64_t stride = p.b.colStride;
        // Near the end of these columns, the next ones are prefetched.
        const std::byte* ahead = line + distance + (at + distance < lineBytes ? 0 : kLines * stride - lineBytes);
        const int64_t aheadStride = col + kLines <= p.size.cols ? stride : 0;
        if (k + kStep > end || col + kLines > p.size.cols) {
          const int64_t bytes = std::min<int64_t>(lineBytes - at, sizeof edge[0]);
          for (int64_t i = 0; i < kLines; ++i)
            edge[i] = col + i < p.size.cols ? readFirst<typename Reader::Raw>(line + i * stride, bytes)
                                            : typename Reader::Raw{};
          line = reinterpret_cast<const std::byte*>(edge);
          stride = sizeof edge[0];
        }
        V loaded[kLines];
        TND_UNROLL
        for (int i = 0; i < kLines; ++i, line += stride, ahead += aheadStride) {
          // Otherwise the compiler keeps each address in a variable of its own.
          asm("" : "+r"(line), "+r"(ahead));
          __builtin_prefetch(ahead, 0, 2);
          loaded[i] = Reader::whole(line);
        }
        transposeSquare<T>([&](int i) TND_INLINE_LAMBDA { return loaded[i]; },
                           [&](int j, V column)
                               TND_INLINE_LAMBDA { addColumn(sums, a + k + j * kTermsInLane, column); });
      }
      TND_UNROLL
      for (int r = 0; r < kRows; ++r) section[r] = first % kSection == 0 ? sums[r] : section[r] + sums[r];
      if (end % kSection != 0 && end != p.depth) continue;
      for (int64_t r = 0; r < rows; ++r) {
        std::byte* to = p.sums.from(row + r, col * sizeof(T)).data;
        write(to, p.adds || first >= kSection ? read<V>(to) + section[r] : section[r]);
      }
    }
  }
};

}  // namespace tandem::internal::TND_TARGET
