#pragma once

#include <array>
#include <mutex>

#include "array/cuda/runtime.h"

namespace tandem::internal::cuda {

/// Uploads to one device through a ring of pinned buffers. CUDA does not promise when an asynchronous copy is done with
/// the caller's memory; this way it is free at once, and the host waits only when the whole ring is still in use.
class Uploader {
 public:
  void upload(cudaStream_t stream, void* device, const void* host, int64_t bytes);

 private:
  static constexpr int64_t kSlotBytes = 1 << 20;

  struct Slot {
    void* memory = nullptr;
    cudaEvent_t emptied = nullptr;
  };

  std::mutex mutex_;
  std::array<Slot, 32> slots_;
  size_t next_ = 0;
};

/// See DeviceBackend::uploadRuns.
void uploadRuns(const LaunchContext& context, void* device, List<DeviceBackend::Run> runs, List<std::byte> host);

}  // namespace tandem::internal::cuda
