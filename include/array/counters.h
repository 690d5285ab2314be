#pragma once

#include <cstdint>

#include "platform.h"

namespace tandem {

/// Totals for the process since it started.
struct Counters {
  int64_t uploads;
  int64_t downloads;
  int64_t uploadedBytes;
  int64_t downloadedBytes;
  int64_t waits;          ///< Times that the host waited for a device.
  int64_t liveBuffers;    ///< DataBuffers that exist now.
  int64_t liveBytes;      ///< Their sizes, each counted once however many copies it has.
  int64_t hostFallbacks;  ///< Ops asked of a device that ran on the CPU.
  int64_t launches;       ///< Kernels launched on devices. A call of cuBLAS, cuSOLVER or CUB counts as one.
};

/// Returns the totals as they are now.
TND_API Counters counters();

namespace detail {
TND_API void countLaunch();
}

}  // namespace tandem
