// What Tandem's own tests can ask of the emulator. They find these functions with dlsym.
#pragma once

#include <cstdint>

namespace tandem::emulator {

/// Totals for the process.
struct Usage {
  int64_t allocations;
  int64_t allocatedBytes;
  /// Times that the host waited for a whole device.
  int64_t deviceWaits;
  int64_t kernelsRun;
  /// The rest count only while the meter is on; see meter.h.
  int64_t requestedBytes;
  int64_t sectorBytes;
  int64_t movedBytes;
};

enum class Mode : int32_t {  // NOLINT(performance-enum-size): it is passed as a C int
  NORMAL,
  /// Kernels are launched and not run, and new memory reads as zeros. Large arrays then cost nothing.
  DRY,
  METERED,
};

}  // namespace tandem::emulator

#pragma GCC visibility push(default)
extern "C" {
/// Lets only so many more allocations succeed. Returns what was left of the last limit, below 0 after a failure.
int64_t emulator_limit_allocations(int64_t count);
/// Leaves only so many bytes of a device free, as if another process had the rest.
void emulator_limit_memory(int device, int64_t freeBytes);
/// It first finishes all queued work.
void emulator_set_mode(tandem::emulator::Mode mode);
void emulator_usage(tandem::emulator::Usage* usage);
/// How many plans the stand-in for cuDNN has made, and how many runs of them it has checked.
void emulator_cudnn_plans(int64_t* made, int64_t* checked);
}
#pragma GCC visibility pop
