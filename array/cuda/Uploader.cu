#include <algorithm>
#include <cstring>

#include "array/cuda/Uploader.h"

namespace tandem::internal::cuda {

void Uploader::upload(cudaStream_t stream, void* device, const void* host, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += kSlotBytes) {
    const std::scoped_lock lock(mutex_);
    Slot& slot = slots_[next_++ % slots_.size()];
    if (slot.memory == nullptr) check(cudaMallocHost(&slot.memory, kSlotBytes), "allocate pinned host memory");
    if (slot.emptied == nullptr)
      check(cudaEventCreateWithFlags(&slot.emptied, cudaEventDisableTiming), "create an event");
    check(cudaEventSynchronize(slot.emptied), "wait for an earlier upload");
    const auto count = static_cast<size_t>(std::min(kSlotBytes, bytes - done));
    std::memcpy(slot.memory, static_cast<const std::byte*>(host) + done, count);
    check(cudaMemcpyAsync(static_cast<std::byte*>(device) + done, slot.memory, count, cudaMemcpyHostToDevice, stream),
          "copy to the device");
    check(cudaEventRecord(slot.emptied, stream), "record an event");
  }
}

}  // namespace tandem::internal::cuda
