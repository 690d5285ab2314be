#pragma once

#include <array>
#include <mutex>

#include "array/cuda/runtime.h"

namespace tandem::internal::cuda {

/// A ring of pinned buffers through which one device is copied to, or from. The host copies one buffer while the device
/// copies others.
class PinnedRing {
 public:
  /// CUDA does not promise when an asynchronous copy is done with the caller's memory. This way it is free at once, and
  /// the host waits only when the whole ring is still in use.
  void upload(cudaStream_t stream, void* device, const void* host, int64_t bytes);
  /// Waits for the copy.
  void download(cudaStream_t stream, void* host, const void* device, int64_t bytes);

 private:
  static constexpr int64_t kSlotBytes = 1 << 20;

  struct Slot {
    void* memory = nullptr;
    cudaEvent_t copied = nullptr;
  };

  // Returns a slot once the device has done with it.
  Slot& idleSlot(size_t number);

  std::mutex mutex_;
  std::array<Slot, 32> slots_;
  size_t next_ = 0;
};

/// See DeviceBackend::uploadRuns.
void uploadRuns(const LaunchContext& context, void* device, List<DeviceBackend::Run> runs, List<std::byte> host);

}  // namespace tandem::internal::cuda
