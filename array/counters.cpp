#include <tandem/array/counters.h>

#include "array/tally.h"

namespace tandem {

namespace {

// Threads are numbered as they first ask.
int64_t threadNumber() {
  static constinit std::atomic<int64_t> threads = 0;
  static constinit thread_local int64_t number = -1;
  if (number < 0) number = threads++;
  return number;
}

}  // namespace

constinit internal::Tally internal::tally{};

int internal::threadShard() { return static_cast<int>(threadNumber() % kShards); }

void internal::Tally::addBuffers(int64_t buffers, int64_t bytes) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  const int64_t thread = threadNumber();
  const auto add = [&](std::atomic<int64_t>& count, int64_t change) {
    if (thread < kShards) {
      count.store(static_cast<int64_t>(static_cast<uint64_t>(count.load(kRelaxed)) + change), kRelaxed);
    } else {
      count.fetch_add(change, kRelaxed);
    }
  };
  Live& part = live[thread < kShards ? thread : kShards + thread % kShards];
  add(part.buffers, buffers);
  add(part.bytes, bytes);
}

Counters counters() {
  using internal::tally;
  // A buffer may be freed in another shard than it was made in, so one shard's figures can wrap.
  uint64_t buffers = 0;
  uint64_t bytes = 0;
  for (const internal::Tally::Live& part : tally.live) {
    buffers += part.buffers;
    bytes += part.bytes;
  }
  return {tally.uploads,
          tally.downloads,
          tally.uploadedBytes,
          tally.downloadedBytes,
          tally.waits,
          static_cast<int64_t>(buffers),
          static_cast<int64_t>(bytes),
          tally.hostFallbacks,
          tally.launches};
}

void detail::countLaunch() {
  ++internal::tally.launches;
  ++internal::threadTraffic.launches;
}

}  // namespace tandem
