#pragma once

#include <array>

#include "blas/cpu/simd/vectors.h"

namespace tandem::internal::TND_TARGET {

/// A ThinProduct for a b whose rows are contiguous. A few of them at a time are swept from end to end, while the chains
/// wait in memory.
template <class T, class Source>
class ByRows {
 public:
  static void run(const ThinProduct& p) {
    const Rows section = p.sums.from(p.size.rows);
    const Rows chain = section.from(p.size.rows);
    // Memory serves a few streams best, but each sweep loads and stores all the sums.
    const int64_t height = p.size.rows <= 4 ? 8 : kChain;
    for (int64_t first = 0; first < p.depth; first += kChain) {
      const int64_t end = std::min(first + kChain, p.depth);
      // The first term of each sum is put where that sum is kept.
      const Rows total = p.adds || first >= kSection ? section : p.sums;
      const Rows state = first % kSection == 0 ? total : chain;
      for (int64_t k = first; k < end; k += height) sweep(p, state, k, std::min(height, end - k), k == first);
      if (state.data != total.data) addTo(total, state, p.size);
      if (total.data != p.sums.data && (end % kSection == 0 || end == p.depth)) addTo(p.sums, total, p.size);
    }
  }

 private:
  using V = Vec<T>;
  using Reader = Widening<T, Source>;
  static constexpr int kMaxRows = std::is_integral_v<T> ? 2 : kTileRows;
  static constexpr int64_t kPanel = int64_t{kTileVectors} * kWidth<T>;

  struct Step {
    const T* a;
    const std::byte* b;
    int64_t bStride;
    int64_t depth;
    Rows state;
    bool starts;
    int64_t rowBytes;
  };

  static void addTo(Rows to, Rows from, BlockSize size) {
    for (int64_t row = 0; row < size.rows; ++row) {
      for (int64_t at = 0; at < size.cols * int64_t{sizeof(T)}; at += kVectorBytes)
        write(to.from(row, at).data, read<V>(to.from(row, at).data) + read<V>(from.from(row, at).data));
    }
  }

  template <int kRows, int kVectors, class Load>
  TND_INLINE static void addTerms(const Step& step, int64_t col, const Load& load) {
    const auto stateAt = [&](int r, int v) {
      return step.state.data + r * step.state.stride + (col + v * kWidth<T>)*sizeof(T);
    };
    V sums[kRows][kVectors];
    TND_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) sums[i / kVectors][i % kVectors] = V{};
    if (!step.starts) {
      TND_UNROLL
      for (int i = 0; i < kRows * kVectors; ++i)
        sums[i / kVectors][i % kVectors] = read<V>(stateAt(i / kVectors, i % kVectors));
    }
    const std::byte* b = step.b + col * Reader::kBytes;
    // Near the end of the rows, the next sweep's are prefetched.
    int64_t ahead = std::min<int64_t>(step.rowBytes, step.depth > 8 ? 512 : 4096);
    if (col * Reader::kBytes + ahead >= step.rowBytes) ahead += step.depth * step.bStride - step.rowBytes;
    for (int64_t k = 0; k < step.depth; ++k, b += step.bStride) {
      V right[kVectors];
      TND_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        const int64_t at = v * kWidth<T> * Reader::kBytes;
        if (at % kCacheLine == 0) __builtin_prefetch(b + at + ahead, 0, 2);
        right[v] = load(b + at);
      }
      TND_UNROLL
      for (int i = 0; i < kRows * kVectors; ++i) {
        V& sum = sums[i / kVectors][i % kVectors];
        sum = fused(spreadFrom(step.a, i / kVectors, k), right[i % kVectors], sum);
      }
    }
    TND_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i)
      write(stateAt(i / kVectors, i % kVectors), sums[i / kVectors][i % kVectors]);
  }

  template <int kRows>
  static void addToColumns(const Step& given, int64_t col, int64_t end) {
    const Step step = given;
    for (; col + kPanel <= end; col += kPanel)
      addTerms<kRows, kTileVectors>(step, col, [](const std::byte* at) TND_INLINE_LAMBDA { return Reader::whole(at); });
    for (; col < end; col += kWidth<T>) {
      const int64_t count = std::min<int64_t>(end - col, kWidth<T>);
      addTerms<kRows, 1>(step, col, [=](const std::byte* at) TND_INLINE_LAMBDA { return Reader::first(at, count); });
    }
  }

  static void sweep(const ThinProduct& p, Rows state, int64_t k, int64_t depth, bool starts) {
    static constexpr auto kLoops = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
      return std::array{addToColumns<kIndex + 1>...};
    }(std::make_integer_sequence<int, kMaxRows>());
    const int64_t groups = (p.size.rows + kMaxRows - 1) / kMaxRows;
    const int64_t height = (p.size.rows + groups - 1) / groups;
    // Several groups of rows take turns, so that the later ones find b in the cache.
    const int64_t width = groups == 1 ? p.size.cols : 256 / sizeof(T);
    for (int64_t col = 0; col < p.size.cols; col += width) {
      for (int64_t row = 0; row < p.size.rows; row += height) {
        const Step step{reinterpret_cast<const T*>(p.a) + row * ThinProduct::kStride + k,
                        p.b.data + k * p.b.rowStride,
                        p.b.rowStride,
                        depth,
                        state.from(row),
                        starts,
                        p.size.cols * Reader::kBytes};
        kLoops[std::min(height, p.size.rows - row) - 1](step, col, std::min(col + width, p.size.cols));
      }
    }
  }
};

}  // namespace tandem::internal::TND_TARGET
