#pragma once

#include <map>
#include <mutex>
#include <unordered_set>

#include "array/AllocatorHooks.h"
#include "array/cuda/runtime.h"

namespace tandem::internal::cuda {

/// The memory of one device, which must be the current one in every call. It comes from a pool in stream order, or on a
/// device that has no pools, as some virtual GPUs do not, from plain cudaMalloc. A host framework's hooks replace both.
class Allocator {
 public:
  explicit Allocator(int device);

  /// Memory that is usable from this point of the stream on.
  void* allocate(cudaStream_t stream, int64_t bytes);
  /// Frees memory once the stream reaches this point.
  void release(cudaStream_t stream, void* memory);

  LaunchContext::MemoryStats stats();
  void resetPeak();
  /// Waits for the device, and gives back what the pool keeps.
  void trim();
  /// Lets another device copy from this memory directly, if the two are connected.
  void shareWith(int peer);

 private:
  struct Block {
    // Null for memory of our own.
    const AllocatorHooks* hooks;
    int64_t bytes;
  };

  void* allocateOwn(cudaStream_t stream, int64_t bytes);
  void giveBack(cudaStream_t stream, void* memory, Block block);

  int device_;
  cudaMemPool_t pool_ = nullptr;
  std::mutex mutex_;
  // Hooks may lend the start of another of these blocks, so an address can repeat. The newest is freed first.
  std::multimap<void*, Block> blocks_;
  int64_t allocated_ = 0;
  int64_t peak_ = 0;
  std::unordered_set<int> peers_;
};

}  // namespace tandem::internal::cuda
