#pragma once

#include <atomic>
#include <cstdint>

namespace tandem::internal {

/// The live values behind tandem::counters().
struct Tally {
  std::atomic<int64_t> uploads, downloads, uploadedBytes, downloadedBytes, waits, liveBuffers, hostFallbacks;
};

extern Tally tally;

}  // namespace tandem::internal
