#include "array/cuda/Allocator.h"
#include "array/fail.h"

namespace tandem::internal::cuda {

Allocator::Allocator(int device) : device_(device) {
  int hasPools = 0;
  check(cudaDeviceGetAttribute(&hasPools, cudaDevAttrMemoryPoolsSupported, device), "query the device");
  if (hasPools == 0) return;
  // The pool is our own, so that its settings do not touch other users of the device. It keeps up to half the card.
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  check(cudaMemPoolCreate(&pool_, &properties), "create a memory pool");
  size_t available = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&available, &total), "query the device's memory");
  uint64_t kept = total / 2;
  check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept), "configure the memory pool");
}

void* Allocator::allocateWith(const AllocatorHooks& hooks, cudaStream_t stream, int64_t bytes) {
  void* memory = hooks.take(bytes, device_, stream);
  hasUsedHooks_ = true;
  try {
    const std::scoped_lock lock(mutex_);
    hooked_[memory] = {&hooks, bytes};
  } catch (...) {
    hooks.release(hooks.user, memory, bytes, device_, stream);
    throw;
  }
  return memory;
}

bool Allocator::releaseWithHooks(cudaStream_t stream, void* memory) {
  std::unique_lock lock(mutex_);
  const auto entry = hooked_.extract(memory);
  lock.unlock();
  if (entry.empty()) return false;
  const auto [hooks, bytes] = entry.mapped();
  hooks->release(hooks->user, memory, bytes, device_, stream);
  return true;
}

void* Allocator::allocate(cudaStream_t stream, int64_t bytes) {
  if (const AllocatorHooks* hooks = deviceHooks()) return allocateWith(*hooks, stream, bytes);
  void* memory = nullptr;
  cudaError_t result =
      pool_ != nullptr ? cudaMallocFromPoolAsync(&memory, bytes, pool_, stream) : cudaMalloc(&memory, bytes);
  if (result == cudaErrorMemoryAllocation && pool_ != nullptr) {
    // Frees that are still queued, on any stream, may make room.
    cudaGetLastError();
    check(cudaDeviceSynchronize(), "wait for the device");
    check(cudaMemPoolTrimTo(pool_, 0), "trim the memory pool");
    result = cudaMallocFromPoolAsync(&memory, bytes, pool_, stream);
  }
  if (result != cudaSuccess) check(result, text("allocate ", bytes, " bytes on cuda:", device_).c_str());
  return memory;
}

void Allocator::release(cudaStream_t stream, void* memory) {
  if (hasUsedHooks_ && releaseWithHooks(stream, memory)) return;
  if (pool_ != nullptr) return check(cudaFreeAsync(memory, stream), "free device memory");
  check(cudaStreamSynchronize(stream), "finish the work on a stream");
  check(cudaFree(memory), "free device memory");
}

}  // namespace tandem::internal::cuda
