// Products of a few rows with a large b, which is read once and not packed.
#include <array>

#include "blas/cpu/simd/vectors.h"

namespace tandem::internal::TND_TARGET {
namespace {

template <class T>
TND_INLINE Vec<T> spreadFrom(const T* a, int row, int64_t k) {
  return spread<Vec<T>>(a[row * ThinProduct::kStride + k]);
}

// Returns the first or the second bfloat16 of each lane, as a float.
TND_INLINE Vec<float> halfOfPairs(Vec<float> pairs, int half) {
  const auto bits = reinterpret_cast<Vec<uint32_t>>(pairs);
  return reinterpret_cast<Vec<float>>(half == 0 ? bits << 16 : bits & 0xffff0000U);
}

// For a b whose rows are contiguous. A few of them at a time are swept from end to end, while the chains wait in
// memory.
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

// For a b whose columns are contiguous, as the weights of `linear` are. Squares of it are transposed in registers.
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

// For a b whose columns are contiguous, with no transposition: a column's terms are dealt out to 128 bytes of lanes.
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

template <class T, class Source>
struct Thin {
  static ThinKernels get() {
    constexpr auto kInLanes = InLanes<T, Source>::run;
    // Integers may be added in any order.
    if constexpr (std::is_integral_v<T>) {
      return {ByRows<T, Source>::run, kInLanes, kInLanes, 8, 8};
    } else {
      return {ByRows<T, Source>::run, ByColumns<T, Source>::run, kInLanes, ThinProduct::kMaxRows,
              kRegisters == 32 ? ThinProduct::kMaxRows : 16};
    }
  }
};

}  // namespace

TND_SIMD_TABLE(thinKernels, simdEntry<ThinKernels, selectBySource<ThinKernels, Thin>>());

}  // namespace tandem::internal::TND_TARGET
