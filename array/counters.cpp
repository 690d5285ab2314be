#include <tandem/array/counters.h>

#include "array/tally.h"

namespace tandem {

constinit internal::Tally internal::tally{};

int internal::threadShard() {
  static constinit std::atomic<unsigned> threads = 0;
  static constinit thread_local int shard = -1;
  if (shard < 0) shard = static_cast<int>(threads++ % kShards);
  return shard;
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
