// Copying blocks of a product's operands into the layout and the type that the tiles read.
#include "blas/cpu/simd/vectors.h"

namespace tandem::internal::TND_TARGET {
namespace {

// A Reader has the functions of a Widening.
template <class T, class Reader>
void pack(const Panels to, const Block from, const BlockSize size, const Reader reader) {
  constexpr int64_t kSide = kWidth<T>;
  const auto place = [&](int64_t row, uint64_t col) TND_INLINE_LAMBDA {
    const uint64_t vector = col / kSide;
    return to.data + vector / kTileVectors * to.panelStride + row * to.rowStride + vector % kTileVectors * kVectorBytes;
  };
  if (from.colStride == Reader::kBytes) {
    for (int64_t row = 0; row < size.rows; ++row) {
      const std::byte* source = from.data + row * from.rowStride;
      int64_t col = 0;
      for (; col + kSide <= size.cols; col += kSide) {
        // The rows are too short for the hardware to see them coming.
        __builtin_prefetch(source + 4 * from.rowStride + col * Reader::kBytes);
        write(place(row, col), reader.whole(source + col * Reader::kBytes));
      }
      if (col < size.cols) write(place(row, col), reader.first(source + col * Reader::kBytes, size.cols - col));
    }
    return;
  }
  for (int64_t col = 0; col < size.cols; col += kSide) {
    for (int64_t row = 0; row < size.rows; row += kSide) {
      const std::byte* source = from.data + col * from.colStride + row * Reader::kBytes;
      std::byte* target = place(row, col);
      const auto store = [&](int j, Vec<T> column) TND_INLINE_LAMBDA { write(target + j * to.rowStride, column); };
      if (col + kSide <= size.cols && row + kSide <= size.rows) {
        const auto load = [&](int i) TND_INLINE_LAMBDA {
          __builtin_prefetch(source + (i + kSide) * from.colStride, 0, 2);
          return reader.whole(source + i * from.colStride);
        };
        transposeSquare<T>(load, store);
      } else {
        Vec<T> edge[kSide];
        for (int i = 0; i < kSide; ++i)
          edge[i] = col + i < size.cols ? reader.first(source + i * from.colStride, std::min(size.rows - row, kSide))
                                        : Vec<T>{};
        transposeSquare<T>([&](int i) TND_INLINE_LAMBDA { return edge[i]; }, store);
      }
    }
  }
}

template <class T, class Source>
struct Packer {
  static PackKernel get() {
    return {
        [](const Panels& to, const Block& from, BlockSize size) { pack<T>(to, from, size, Widening<T, Source>()); }};
  }
};

#ifdef __AVX512F__
using Words = Vec<uint32_t>;

// Reads pairs whose halves are neighbours in memory.
struct AdjacentPairs {
  static constexpr int64_t kBytes = 4;

  TND_INLINE static Words swapped(Words pairs) { return pairs << 16 | pairs >> 16; }
  TND_INLINE static Words whole(const std::byte* from) { return swapped(read<Words>(from)); }
  TND_INLINE static Words first(const std::byte* from, int64_t count) {
    return swapped(readFirst<Words>(from, count * kBytes));
  }
};

// Reads pairs whose halves are in two runs.
struct SplitPairs {
  using Halves = Widening<uint32_t, uint16_t>;
  static constexpr int64_t kBytes = 2;

  TND_INLINE Words whole(const std::byte* from) const {
    return Halves::whole(from) << 16 | Halves::whole(from + second);
  }
  TND_INLINE Words first(const std::byte* from, int64_t count) const {
    return Halves::first(from, count) << 16 | Halves::first(from + second, count);
  }

  int64_t second;
};

void packPairs(const Panels& to, const Block& from, BlockSize size, int64_t second) {
  if (second == 2) return pack<uint32_t>(to, from, size, AdjacentPairs());
  pack<uint32_t>(to, from, size, SplitPairs{second});
}

// A number of at least 2^-56 is a multiple of 2^-63, so sums of products of such numbers are multiples of 2^-126.
bool suitPairs(const Block& values, BlockSize size) {
  using Halves = Vec<uint16_t>;
  constexpr uint16_t kLeast = (127 - 56) << 7;
  const bool byRows = values.colStride == 2;
  const int64_t bytes = 2 * (byRows ? size.cols : size.rows);
  Halves least = ~Halves{};
  for (int64_t line = 0; line < (byRows ? size.rows : size.cols); ++line) {
    const int64_t stride = byRows ? values.rowStride : values.colStride;
    for (int64_t done = 0; done < bytes; done += kVectorBytes) {
      const std::byte* at = values.data + line * stride + done;
      __builtin_prefetch(at + 4 * stride);
      // Zeros wrap around to the top.
      const Halves below = (readFirst<Halves>(at, std::min<int64_t>(bytes - done, kVectorBytes)) & 0x7fff) - 1;
      least = below < least ? below : least;
    }
  }
  return _mm512_cmplt_epu16_mask(reinterpret_cast<__m512i>(least), _mm512_set1_epi16(kLeast - 1)) == 0;
}
#endif

PairKernels selectPairKernels() {
#ifdef __AVX512F__
  // Intel's processors take longer for the instruction than for its two multiply-adds.
  if (__builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd")) return {suitPairs, packPairs};
#endif
  return {};
}

}  // namespace

TND_SIMD_TABLE(packKernels, simdEntry<PackKernel, selectBySource<PackKernel, Packer>>(),
               simdEntry<PairKernels, selectPairKernels>());

}  // namespace tandem::internal::TND_TARGET
