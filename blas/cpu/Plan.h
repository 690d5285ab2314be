#pragma once

#include <optional>

#include "blas/cpu/kernels.h"
#include "ops/helpers/cpu/loops/map.h"
#include "ops/helpers/params/product.h"

namespace tandem::internal {

class PackedWeights;

/// One product of a batch, or a rectangle of its result.
struct Product {
  /// Returns the first product of the batch.
  static Product of(const ProductParams& params);

  /// Returns the one whose operands are so many steps further along an axis.
  Product moved(const ProductParams::Axis& axis, int64_t steps) const;
  Product part(int64_t row, int64_t col, BlockSize most) const;
  /// Returns the product of the transposes, in the other order. It has the same bits.
  Product transposed() const;

  int64_t m, n, k;
  Block a, b, c, bias, residual;
};

/// Returns the block that starts at this element. A null block stays so.
inline Block startingAt(Block block, int64_t row, int64_t col) {
  if (block.data != nullptr) block.data += row * block.rowStride + col * block.colStride;
  return block;
}

enum class Method : uint8_t {
  SMALL,   ///< b is at most 16 by 16.
  THIN,    ///< a has a few rows, and b is streamed past them.
  TILED,   ///< Blocks of b are packed, and stay in the level 2 cache while the rows of a pass.
  SUMMED,  ///< a already holds the sums, and only the epilogue is left.
};

/// How the products of a batch are computed.
struct Plan {
  Plan(const ProductParams& params, bool isSummed);

  /// Cuts each product into parts that fit the caches, and that this many threads can share evenly.
  void cut(int64_t products, int threads);

  /// Whether kernels can read the block's rows where they are.
  bool isNative(const Block& block) const { return holdsComputeType(block) && block.colStride == elementBytes; }
  bool holdsComputeType(const Block& block) const;
  /// Whether tiles can write c.
  bool writesOutput() const { return isNative(first.c) && sizeOf(resultType) == elementBytes; }
  /// Whether the sums of earlier sections can wait there.
  bool sumsInOutput() const { return writesOutput() && first.residual.data != first.c.data; }

  DataType resultType;
  /// Floats are summed in float32 or float64, and integers in 32 or 64 bits.
  DataType computeType;
  int64_t elementBytes;
  double alpha;
  double beta;
  std::optional<MapKernel> activation;

  TileKernel tiles;
  PackKernel packA{}, packB{};
  /// Null unless a and b are bfloat16, and the processor multiplies pairs of them.
  PairKernels pairs{};
  void (*thin)(const ThinProduct&) = nullptr;
  /// All of b, if it has been packed before.
  const PackedWeights* packedB = nullptr;

  Product first;
  /// Whether `first` is the transpose of what was asked for.
  bool isTransposed = false;
  Method method = Method::TILED;
  /// What a thread takes at a time, and the columns of b that are packed together.
  BlockSize part{};
  int64_t blockCols = 0;

 private:
  void chooseThin(int64_t maxRows);
  int64_t inPanels(int64_t cols) const;
  BlockSize largestPart() const;
};

}  // namespace tandem::internal
