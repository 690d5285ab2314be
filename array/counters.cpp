#include <tandem/array/counters.h>

#include "array/tally.h"

namespace tandem {

constinit internal::Tally internal::tally{};

Counters counters() {
  using internal::tally;
  return {tally.uploads, tally.downloads,   tally.uploadedBytes, tally.downloadedBytes,
          tally.waits,   tally.liveBuffers, tally.hostFallbacks};
}

}  // namespace tandem
