#include <algorithm>
#include <cstring>

#include "array/cuda/PinnedRing.h"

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

PinnedRing::Slot& PinnedRing::idleSlot(size_t number) {
  Slot& slot = slots_[number % slots_.size()];
  if (slot.memory == nullptr) check(cudaMallocHost(&slot.memory, kSlotBytes), "allocate pinned host memory");
  if (slot.copied == nullptr) check(cudaEventCreateWithFlags(&slot.copied, cudaEventDisableTiming), "create an event");
  check(cudaEventSynchronize(slot.copied), "wait for a transfer");
  return slot;
}

void PinnedRing::upload(cudaStream_t stream, void* device, const void* host, int64_t bytes) {
  for (int64_t done = 0; done < bytes; done += kSlotBytes) {
    const std::scoped_lock lock(mutex_);
    const Slot& slot = idleSlot(next_++);
    const auto count = static_cast<size_t>(std::min(kSlotBytes, bytes - done));
    std::memcpy(slot.memory, static_cast<const std::byte*>(host) + done, count);
    check(cudaMemcpyAsync(static_cast<std::byte*>(device) + done, slot.memory, count, cudaMemcpyHostToDevice, stream),
          "copy to the device");
    check(cudaEventRecord(slot.copied, stream), "record an event");
  }
}

void PinnedRing::download(cudaStream_t stream, void* host, const void* device, int64_t bytes) {
  constexpr int64_t kAhead = 4;
  const auto bytesOf = [&](int64_t piece) {
    return static_cast<size_t>(std::min(kSlotBytes, bytes - piece * kSlotBytes));
  };
  const std::scoped_lock lock(mutex_);
  const int64_t pieces = (bytes + kSlotBytes - 1) / kSlotBytes;
  for (int64_t piece = 0; piece < pieces + kAhead; ++piece) {
    const Slot& slot = idleSlot(piece % kAhead);
    if (const int64_t arrived = piece - kAhead; arrived >= 0)
      std::memcpy(static_cast<std::byte*>(host) + arrived * kSlotBytes, slot.memory, bytesOf(arrived));
    if (piece >= pieces) continue;
    check(cudaMemcpyAsync(slot.memory, static_cast<const std::byte*>(device) + piece * kSlotBytes, bytesOf(piece),
                          cudaMemcpyDeviceToHost, stream),
          "copy to the host");
    check(cudaEventRecord(slot.copied, stream), "record an event");
  }
}

}  // namespace tandem::internal::cuda
