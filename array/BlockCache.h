#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "array/tally.h"

namespace tandem::internal {

/// Freed blocks of host memory, kept so that a loop which makes temporaries does not fault their pages in every time.
///
/// A thread puts blocks in its own shard, and takes the last one first, as that is the likeliest to be in its cache.
/// It looks in other shards only if its own has none. No thread ever waits: it passes over a shard that is in use.
class BlockCache {
 public:
  static constexpr int64_t kMaxBytes = int64_t{256} << 20;
  /// Blocks must be larger than this.
  static constexpr int64_t kMinBytes = 8192;

  using Release = void (*)(std::byte* memory, int64_t bytes);

  constexpr explicit BlockCache(Release release) : release_(release) {}

  /// Returns the next of four sizes in each doubling, so that requests which are nearly equal can share blocks.
  static int64_t roundedSize(int64_t bytes);

  /// Returns a block of exactly this size, or null.
  std::byte* take(int64_t bytes);
  /// Keeps the block, and releases others to stay within kMaxBytes; or releases this one.
  void give(std::byte* memory, int64_t bytes);
  void clear();

 private:
  static constexpr int kLists = 60;

  // The first bytes of a kept block.
  struct Node {
    Node* next;
    int64_t bytes;
  };

  struct alignas(64) Shard {
    std::atomic_flag isInUse;
    // The part of kMaxBytes that it has claimed and does not fill. It saves most calls from touching unclaimed_.
    int64_t spare = 0;
    std::atomic<Node*> lists[kLists]{};
  };
  class TryLock;

  bool claim(int64_t bytes);
  bool tryToKeep(std::byte* memory, int64_t bytes);
  void makeRoom(int64_t bytes);

  Release release_;
  Shard shards_[kShards];
  std::atomic<int64_t> unclaimed_ = kMaxBytes;
  std::atomic<unsigned> nextVictim_ = 0;
};

}  // namespace tandem::internal
