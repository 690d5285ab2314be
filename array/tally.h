#pragma once

#include <atomic>
#include <cstdint>

namespace tandem::internal {

/// State that every allocating call touches is split in this many shards, so that threads seldom share a cache line.
inline constexpr int kShards = 64;

/// The calling thread's shard.
int threadShard();

/// What one thread has asked of devices. A profile reads it.
struct DeviceTraffic {
  int64_t launches = 0;
  int64_t transfers = 0;
  int64_t transferredBytes = 0;
  int64_t waits = 0;

  friend bool operator==(const DeviceTraffic&, const DeviceTraffic&) = default;
};
inline constinit thread_local DeviceTraffic threadTraffic;

/// The live values behind tandem::counters().
struct Tally {
  struct alignas(64) Live {
    std::atomic<int64_t> buffers, bytes;
  };

  void addBuffers(int64_t buffers, int64_t bytes);

  void addTransfer(bool isUpload, int64_t bytes) {
    ++(isUpload ? uploads : downloads);
    (isUpload ? uploadedBytes : downloadedBytes) += bytes;
    addToThread(bytes);
  }

  static void addToThread(int64_t bytes) {
    ++threadTraffic.transfers;
    threadTraffic.transferredBytes += bytes;
  }

  void addWait() {
    ++waits;
    ++threadTraffic.waits;
  }

  std::atomic<int64_t> uploads, downloads, uploadedBytes, downloadedBytes, waits, hostFallbacks, launches;
  /// The first threads each have one to themselves, which they change without a locked instruction. The others share
  /// the second half.
  Live live[2 * kShards];
};

extern Tally tally;

}  // namespace tandem::internal
