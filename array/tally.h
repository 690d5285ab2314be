#pragma once

#include <atomic>
#include <cstdint>

namespace tandem::internal {

/// State that every allocating call touches is split in this many shards, so that threads seldom share a cache line.
inline constexpr int kShards = 64;

/// The calling thread's shard.
int threadShard();

/// The live values behind tandem::counters().
struct Tally {
  struct alignas(64) Live {
    std::atomic<int64_t> buffers, bytes;
  };

  void addBuffers(int64_t buffers, int64_t bytes) {
    Live& part = live[threadShard()];
    part.buffers.fetch_add(buffers, std::memory_order_relaxed);
    part.bytes.fetch_add(bytes, std::memory_order_relaxed);
  }

  std::atomic<int64_t> uploads, downloads, uploadedBytes, downloadedBytes, waits, hostFallbacks;
  Live live[kShards];
};

extern Tally tally;

}  // namespace tandem::internal
