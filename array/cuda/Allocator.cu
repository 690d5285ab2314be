#include <algorithm>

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

void* Allocator::allocateOwn(cudaStream_t stream, int64_t bytes) {
  void* memory = nullptr;
  const auto attempt = [&] {
    return pool_ != nullptr ? cudaMallocFromPoolAsync(&memory, bytes, pool_, stream) : cudaMalloc(&memory, bytes);
  };
  cudaError_t result = attempt();
  if (result == cudaErrorMemoryAllocation && pool_ != nullptr) {
    // Frees that are still queued, on any stream, may make room.
    cudaGetLastError();
    trim();
    result = attempt();
  }
  if (result != cudaSuccess) check(result, text("allocate ", bytes, " bytes on cuda:", device_).c_str());
  return memory;
}

void* Allocator::allocate(cudaStream_t stream, int64_t bytes) {
  const Block block{deviceHooks(), bytes};
  void* memory = block.hooks != nullptr ? block.hooks->take(bytes, device_, stream) : allocateOwn(stream, bytes);
  try {
    const std::scoped_lock lock(mutex_);
    blocks_.emplace(memory, block);
    peak_ = std::max(peak_, allocated_ += bytes);
  } catch (...) {
    giveBack(stream, memory, block);
    throw;
  }
  return memory;
}

void Allocator::giveBack(cudaStream_t stream, void* memory, Block block) {
  if (block.hooks != nullptr) return block.hooks->release(block.hooks->user, memory, block.bytes, device_, stream);
  if (pool_ != nullptr) return check(cudaFreeAsync(memory, stream), "free device memory");
  check(cudaStreamSynchronize(stream), "finish the work on a stream");
  check(cudaFree(memory), "free device memory");
}

void Allocator::release(cudaStream_t stream, void* memory) {
  std::unique_lock lock(mutex_);
  const Block block = blocks_.extract(std::prev(blocks_.upper_bound(memory))).mapped();
  allocated_ -= block.bytes;
  lock.unlock();
  giveBack(stream, memory, block);
}

LaunchContext::MemoryStats Allocator::stats() {
  uint64_t pooled = 0;
  if (pool_ != nullptr)
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &pooled), "query the memory pool");
  const std::scoped_lock lock(mutex_);
  return {allocated_, peak_, std::max(allocated_, static_cast<int64_t>(pooled))};
}

void Allocator::resetPeak() {
  const std::scoped_lock lock(mutex_);
  peak_ = allocated_;
}

void Allocator::trim() {
  check(cudaDeviceSynchronize(), "wait for the device");
  if (pool_ != nullptr) check(cudaMemPoolTrimTo(pool_, 0), "trim the memory pool");
}

// Without this, CUDA itself passes the copy through the host.
void Allocator::shareWith(int peer) {
  const std::scoped_lock lock(mutex_);
  if (pool_ == nullptr || !peers_.insert(peer).second) return;
  int isConnected = 0;
  check(cudaDeviceCanAccessPeer(&isConnected, peer, device_), "query two devices");
  cudaMemAccessDesc access{};
  access.location.type = cudaMemLocationTypeDevice;
  access.location.id = peer;
  access.flags = cudaMemAccessFlagsProtReadWrite;
  if (isConnected != 0 && cudaMemPoolSetAccess(pool_, &access, 1) != cudaSuccess) cudaGetLastError();
}

}  // namespace tandem::internal::cuda
