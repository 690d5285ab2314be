#include <algorithm>
#include <cstring>

#include "array/cuda/Uploader.h"

namespace tandem::internal::cuda {
namespace {

__global__ void __launch_bounds__(kBlockThreads)
    placeRunsKernel(std::byte* to, const DeviceBackend::Run* runs, int64_t count, const std::byte* from) {
  for (int64_t i = firstOfWarp(); i < count; i += warpsInGrid()) {
    const DeviceBackend::Run run = runs[i];
    for (int at = laneInWarp(); at < run.bytes; at += kWarpLanes) to[run.onDevice + at] = from[run.onHost + at];
  }
}

}  // namespace

void uploadRuns(const LaunchContext& context, void* device, List<DeviceBackend::Run> runs, List<std::byte> host) {
  const auto tableBytes = static_cast<int64_t>(runs.size_bytes());
  const Scratch table(context, tableBytes);
  const Scratch packed(context, std::ssize(host));
  backend().upload(context, table.as<void>(), runs.data(), tableBytes);
  backend().upload(context, packed.as<void>(), host.data(), std::ssize(host));
  launchOver(context, placeRunsKernel, std::ssize(runs) * kWarpLanes, static_cast<std::byte*>(device),
             table.as<const DeviceBackend::Run>(), std::ssize(runs), packed.as<const std::byte>());
}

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
