#pragma once

#include "blas/cpu/Plan.h"
#include "ops/helpers/cpu/blocks.h"

namespace tandem::internal {

/// The scratch memory of all the threads that follow a plan. Its size does not grow with the operands.
class Workspace {
 public:
  Workspace(const Plan& plan, int threads);

 private:
  friend class Multiplier;

  struct Layout {
    /// The bytes from one row to the next.
    int64_t aStride, sumsStride;
    /// The sizes of one thread's pieces.
    int64_t aBytes, bBytes, sumsBytes;
    int64_t tileElements;

    int64_t bytes() const { return aBytes + bBytes + sumsBytes; }
  };
  static Layout layoutFor(const Plan& plan);

  Layout layout_;
  Scratch scratch_;
  TileMemory tiles_;
};

/// Computes parts of products on one thread.
class Multiplier {
 public:
  Multiplier(const Plan& plan, Workspace& workspace, int thread);

  void run(const Product& part);

 private:
  void runTiled(const Product& p);
  void runThin(const Product& p);

  void pack(const Panels& to, const Block& from, BlockSize size, PackKernel kernel) const;
  Panels asPanels(Rows rows) const;
  Panels panelsOf(const Block& b, BlockSize size, bool inPairs, int64_t usingRows) const;
  Rows rowsOf(const Block& a, BlockSize size, bool inPairs) const;

  /// Runs the last section of tiles with the epilogue, and stores the results in p's c.
  void finish(const Product& p, const Tiles& tiles) const;
  void finishPiece(const Product& p, Tiles tiles) const;
  void finishSums(const Product& p, Rows sums) const;
  /// Returns the block in the compute type, after rounding it to `via`.
  Rows staged(int tile, const Block& block, BlockSize size, DataType via) const;

  const Plan& plan_;
  TileSet tileSet_;
  Rows a_;
  std::byte* b_;
  Rows sums_;
  // What a_ holds for a thin product, which the next part may need again.
  const std::byte* packedFrom_ = nullptr;
};

}  // namespace tandem::internal
