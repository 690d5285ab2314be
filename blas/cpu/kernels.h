// The vector loops of the matrix engine, which simd/ provides for each instruction set. Strides count bytes.
//
// Every kernel adds an element's terms in the same order, which is why its bits depend only on its row of a and its
// column of b. A *chain* of terms is added by fused multiply-adds, from 0. The chains of a *section* are added in turn,
// then the sections of a *span*, and then the spans. Short chains keep the error below that of one long sum.
//
// A matrix with contiguous rows times one vector is the exception, as chains would hold it to half the speed of the
// cache. There each ThinProduct::kDepth terms are dealt out to 128 bytes of lanes, which are then added by
// halves.
#pragma once

#include "ops/helpers/cpu/loops/Block.h"

namespace tandem::internal {

inline constexpr int64_t kChain = 128;
inline constexpr int64_t kSection = 4 * kChain;
inline constexpr int64_t kSpan = 32 * kSection;

/// The rows of a tile: the part of c that is summed in registers.
inline constexpr int kTileRows = 6;

/// Rows of the compute type, each of them contiguous. Null stands for none.
struct Rows {
  std::byte* data = nullptr;
  int64_t stride = 0;

  Rows from(int64_t row, int64_t colBytes = 0) const {
    return {data == nullptr ? nullptr : data + row * stride + colBytes, stride};
  }
};

/// A matrix in *panels* of TileKernel::panelCols columns. Its rows are padded to whole vectors.
struct Panels {
  std::byte* data;
  int64_t rowStride;
  int64_t panelStride;
};

/// to = alpha (earlier + a b) + bias + beta residual, for one section. `to` may be `earlier` or `residual`.
struct Tiles {
  BlockSize size;
  /// It may be 0, to apply only the rest.
  int64_t depth;
  Rows a;
  Panels b;
  /// Each element of a and b is two bfloat16 terms, the first in its upper half, and `depth` counts those pairs.
  bool inPairs;
  Rows earlier;
  Rows to;
  double alpha = 1;
  Rows bias{};
  double beta = 1;
  Rows residual{};
  /// `a` holds the rows of its transpose. Only for floats that are not in pairs.
  bool aIsTransposed = false;
};

/// The general kernel. It is selected by a member of TND_MATMUL_TYPES.
struct TileKernel {
  using Select = TileKernel (*)(DataType);

  void (*run)(const Tiles&);
  int lanes;
  int panelCols;
};

/// Converts a block whose rows or columns are contiguous, and lays it out for the TileKernel. It may write up to a
/// vector's lanes of rows too many. It is selected by the compute type and the source's, and null if it lacks the pair.
struct PackKernel {
  using Select = PackKernel (*)(DataType, DataType);

  void (*run)(const Panels& to, const Block& from, BlockSize size);
};

/// Packs bfloat16 for Tiles::inPairs. Its functions are null unless the processor multiplies such pairs.
struct PairKernels {
  using Select = PairKernels (*)();

  /// The instruction treats subnormal numbers as 0. This returns whether the values are too large to lead to any.
  bool (*suit)(const Block& values, BlockSize size);
  /// As a PackKernel, where the element after each of `from` is `second` bytes on.
  void (*pack)(const Panels& to, const Block& from, BlockSize size, int64_t second);
};

/// sums = a b, or with `adds` sums += a b, for a few rows. It reads b where it is, in the order of memory.
struct ThinProduct {
  /// The greatest depth, and the elements from one row of a to the next.
  static constexpr int64_t kDepth = 4 * kSection;
  static constexpr int64_t kStride = kDepth + 48;
  static constexpr int64_t kMaxRows = 32;

  BlockSize size;
  int64_t depth;
  /// Its rows are padded with -0 to a multiple of 32 elements. Up to 3 more rows may be read.
  const std::byte* a;
  Block b;
  /// Its rows are padded to whole panels, and two more matrices like it follow as work space.
  Rows sums;
  bool adds;
};

/// They are selected as a PackKernel is, with b as the source.
struct ThinKernels {
  using Select = ThinKernels (*)(DataType, DataType);

  /// For a b whose rows are contiguous, and for one whose columns are.
  void (*byRows)(const ThinProduct&);
  void (*byColumns)(const ThinProduct&);
  /// Also for contiguous columns, in the order of a product with a vector.
  void (*inLanes)(const ThinProduct&);
  /// With more rows than these, packing b pays.
  int maxRowsByRows;
  int maxRowsByColumns;
};

/// c = alpha a b + beta c, for `count` products in the compute type. c's rows are contiguous, and b is small.
struct SmallProducts {
  static constexpr int64_t kMaxSide = 16;

  int64_t m, n, k;
  Block a, b, c;
  double alpha, beta;
  int64_t count;
  int64_t aStep, bStep, cStep;
};

/// It is selected by a member of TND_MATMUL_TYPES.
struct SmallKernel {
  using Select = SmallKernel (*)(DataType);

  void (*run)(const SmallProducts&);
};

}  // namespace tandem::internal
