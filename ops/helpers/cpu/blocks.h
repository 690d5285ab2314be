// Moving blocks of elements to and from the small contiguous tiles that kernels work on.
#pragma once

#include <hwy/cache_control.h>

#include <cstddef>
#include <cstdint>

#include "array/hostMemory.h"
#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/cpu/ThreadTeam.h"
#include "ops/helpers/cpu/loops/map.h"
#include "ops/helpers/cpu/simdRegistry.h"
#include "ops/helpers/typeLists.h"

namespace tandem::internal {

/// Rows shorter than this many elements are gathered into one run, as a kernel call for each would cost more.
inline constexpr int64_t kShortRow = 128;

/// Whether an output of this size is better written past the cache.
bool outgrowsCache(int64_t bytes);

/// Orders streamed stores before what follows.
inline void finishStreaming() { hwy::FlushStream(); }

/// Whether the block's elements are one contiguous run.
inline bool isFlat(const Block& block, BlockSize size) {
  const int bytes = rowOf(block.type).size;
  return block.colStride == bytes && (size.rows == 1 || block.rowStride == size.cols * bytes);
}

/// Runs a kernel over its inputs and then its outputs, all of its own type. Rows are contiguous, or in an input one
/// repeated value.
void runMapKernel(const MapKernel& kernel, const Block* operands, BlockSize size, bool stream);

/// The same for one row of `length` elements, which a team shares.
void runFlatMap(const ThreadTeam& team, const MapKernel& kernel, const Block* operands, int64_t length, bool stream);

/// Aligned memory for the length of one loop. Small amounts are inside the object, so small calls allocate nothing.
class Scratch {
 public:
  explicit Scratch(int64_t bytes) {
    if (bytes > int64_t{sizeof local_}) heap_ = makeHostBlock(bytes);
  }

  std::byte* data() { return heap_ ? heap_.get() : local_; }

 private:
  HostBlock heap_;
  alignas(kCacheLine) std::byte local_[8192];
};

/// Room for the tiles of every thread of a team.
class TileMemory {
 public:
  /// `tiles` tiles of `elements` elements for each thread, plus those that TileSet needs for itself.
  TileMemory(int threadCount, int tiles, int64_t elements);

 private:
  friend class TileSet;
  static constexpr int kWorkTiles = 3;

  int64_t tileBytes_;
  int64_t threadBytes_;
  Scratch scratch_;
};

/// The tiles of one thread.
class TileSet {
 public:
  /// With `prefetch`, sources are expected to come from memory and not from the cache.
  TileSet(TileMemory& memory, int thread, bool prefetch = false);

  /// Copies between blocks of any strides, converting to `via` and then to the target's type.
  void copy(const Block& to, DataType via, const Block& from, BlockSize size) const;

  /// Tile `index` as a flat block.
  Block tile(int index, DataType type, BlockSize size) const;
  /// `source` in tile `index`, as `type`. The copy is skipped if the tile holds that block already. With `keepRepeats`,
  /// a row that is one repeated value stays so.
  Block load(int index, const Block& source, DataType type, BlockSize size, bool keepRepeats);
  /// Makes the next load into this tile copy again, as its source has changed.
  void forget(int index) { isLoaded_ &= ~(1U << index); }

 private:
  struct Loaded {
    const std::byte* source;
    BlockSize size;
  };

  void convert(const Block& to, const Block& from, BlockSize size) const;

  std::byte* memory_;
  int64_t tileBytes_;
  bool prefetch_;
  // A bit for each entry of loaded_ that has been written. Clearing them all would slow a small call.
  unsigned isLoaded_ = 0;
  Loaded loaded_[LoopPlan::kMaxOperands];
};

}  // namespace tandem::internal
