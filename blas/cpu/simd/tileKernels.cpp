// The general product. A tile of c is summed in registers: each step loads a row of a panel of b, and multiplies it by
// one element from each of the tile's rows of a.
#include <array>

#include "blas/cpu/simd/vectors.h"

namespace tandem::internal::TND_TARGET {
namespace {

enum class Form : uint8_t { PLAIN, IN_PAIRS, A_TRANSPOSED };

template <bool kPairs, class V>
TND_INLINE V addTerm(V a, V b, V sum) {
  if constexpr (kPairs) {
    // It is two fused multiply-adds, of the upper halves and then of the lower.
#ifdef __AVX512F__
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#endif
    return sum;
  } else {
    return fused(a, b, sum);
  }
}

template <class T, Form kForm, int kRows, int kVectors>
struct Tile {
  static constexpr bool kPairs = kForm == Form::IN_PAIRS;
  static constexpr bool kTransposed = kForm == Form::A_TRANSPOSED;
  using V = Vec<T>;
  using Sums = V[kRows][kVectors];

  template <class Visitor>
  TND_INLINE static void forEach(const Visitor& visit) {
    TND_UNROLL
    for (int r = 0; r < kRows; ++r) {
      TND_UNROLL
      for (int v = 0; v < kVectors; ++v) visit(r, v);
    }
  }

  // `next` is a row of a that the tiles below will need. The panels of a strip take turns to prefetch those.
  TND_INLINE static void sumSection(Sums& sums, Rows a, Rows b, int64_t depth, const std::byte* next) {
    constexpr int64_t kSteps = kPairs ? kChain / 2 : kChain;
    Sums earlier;
    for (int64_t k = 0;;) {
      const bool isFirst = k == 0;
      forEach([&](int r, int v) TND_INLINE_LAMBDA { sums[r][v] = V{}; });
      for (size_t at = k * sizeof(T); !kTransposed && kRows == kTileRows && at < (k + kSteps) * sizeof(T);
           at += kCacheLine) {
        __builtin_prefetch(next + at, 0, 2);
        if (kVectorBytes == 64) __builtin_prefetch(next + 3 * a.stride + at, 0, 2);
      }
#pragma GCC unroll 4
      for (const int64_t end = std::min(k + kSteps, depth); k < end; ++k, b.data += b.stride) {
        forEach([&](int r, int v) TND_INLINE_LAMBDA {
          const V left = spread<V>(
              read<T>(kTransposed ? a.data + k * a.stride + r * sizeof(T) : a.data + r * a.stride + k * sizeof(T)));
          sums[r][v] = addTerm<kPairs>(left, read<V>(b.data + v * sizeof(V)), sums[r][v]);
        });
      }
      if (!isFirst) forEach([&](int r, int v) TND_INLINE_LAMBDA { sums[r][v] += earlier[r][v]; });
      if (k == depth) return;
      forEach([&](int r, int v) TND_INLINE_LAMBDA { earlier[r][v] = sums[r][v]; });
      // This keeps them in memory, and so out of the way of the loop's registers.
      asm("" : "+m"(earlier));
    }
  }

  // The last vector of each row has `lastBytes`.
  static void run(const Tiles& t, int64_t row, int64_t colBytes, std::byte* panel, int64_t lastBytes) {
    const Rows to = t.to.from(row, colBytes);
    const auto isPartial = [&](int v) { return v == kVectors - 1 && lastBytes < kVectorBytes; };
    Sums sums;
    const auto combine = [&](Rows operand, const auto& function) TND_INLINE_LAMBDA {
      if (operand.data == nullptr) return;
      const Rows rows = operand.from(row, colBytes);
      forEach([&](int r, int v) TND_INLINE_LAMBDA {
        const std::byte* at = rows.data + r * rows.stride + v * sizeof(V);
        sums[r][v] = function(sums[r][v], isPartial(v) ? readFirst<V>(at, lastBytes) : read<V>(at));
      });
    };

    if (t.depth >= kChain / 2) {
      forEach([&](int r, int v)
                  TND_INLINE_LAMBDA { __builtin_prefetch(to.data + r * to.stride + v * sizeof(V), 0, 2); });
    }
    if (t.depth > 0) {
      sumSection(
          sums, kTransposed ? t.a.from(0, row * int64_t{sizeof(T)}) : t.a.from(row), {panel, t.b.rowStride}, t.depth,
          t.a.from(row + kTileRows + colBytes / (kTileVectors * kVectorBytes) % (kVectorBytes == 64 ? 3 : 6)).data);
    } else {
      // Adding -0 changes no bit.
      forEach([&](int r, int v) TND_INLINE_LAMBDA { sums[r][v] = -V{}; });
    }
    combine(t.earlier, [](V sum, V earlier) TND_INLINE_LAMBDA { return earlier + sum; });
    if (t.alpha != 1)
      forEach([&, alpha = factorOf<T>(t.alpha)](int r, int v) TND_INLINE_LAMBDA { sums[r][v] *= alpha; });
    combine(t.bias, [](V sum, V bias) TND_INLINE_LAMBDA { return sum + bias; });
    combine(t.residual, [beta = spread<V>(factorOf<T>(t.beta))](V sum, V residual)
                            TND_INLINE_LAMBDA { return fused(beta, residual, sum); });
    forEach([&](int r, int v) TND_INLINE_LAMBDA {
      std::byte* at = to.data + r * to.stride + v * sizeof(V);
      isPartial(v) ? writeFirst(at, sums[r][v], lastBytes) : write(at, sums[r][v]);
    });
  }
};

// Tiles have 1, 2, 4 or 6 rows. Those with fewer than 4 wait for their own sums, so 8 rows are split evenly.
constexpr int rowsOfNextTile(int64_t left) { return left >= 6 && left != 8 ? 6 : left >= 4 ? 4 : left >= 2 ? 2 : 1; }

template <class T, Form kForm>
void multiplyTiles(const Tiles& t) {
  static constexpr auto kTiles = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return std::array{Tile<T, kForm, std::max(kIndex / kTileVectors * 2, 1), kIndex % kTileVectors + 1>::run...};
  }(std::make_integer_sequence<int, (kTileRows / 2 + 1) * kTileVectors>());
  constexpr int64_t kPanelBytes = int64_t{kTileVectors} * kVectorBytes;
  const int64_t rowBytes = t.size.cols * int64_t{sizeof(T)};
  for (int64_t row = 0; row < t.size.rows;) {
    const int64_t rows = rowsOfNextTile(t.size.rows - row);
    for (int64_t done = 0; done < rowBytes; done += kPanelBytes) {
      const int64_t bytes = std::min(rowBytes - done, kPanelBytes);
      const int64_t before = (bytes - 1) / kVectorBytes;
      kTiles[rows / 2 * kTileVectors + before](t, row, done, t.b.data + done / kPanelBytes * t.b.panelStride,
                                               bytes - before * kVectorBytes);
    }
    row += rows;
  }
}

template <class T>
void multiply(const Tiles& tiles) {
  if constexpr (std::is_same_v<T, float> && kVectorBytes == 64) {
    if (tiles.inPairs) return multiplyTiles<T, Form::IN_PAIRS>(tiles);
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (tiles.aIsTransposed) return multiplyTiles<T, Form::A_TRANSPOSED>(tiles);
  }
  multiplyTiles<T, Form::PLAIN>(tiles);
}

template <class T>
TileKernel kernelOf() {
  return {multiply<T>, kWidth<T>, kTileVectors * kWidth<T>};
}

TileKernel selectKernel(DataType type) { return TND_BUILD_SINGLE_SELECTOR(type, kernelOf, (), TND_MATMUL_TYPES); }

}  // namespace

TND_SIMD_TABLE(tileKernels, simdEntry<TileKernel, selectKernel>());

}  // namespace tandem::internal::TND_TARGET
