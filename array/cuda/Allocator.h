#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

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

 private:
  struct Hooked {
    const AllocatorHooks* hooks;
    int64_t bytes;
  };

  void* allocateWith(const AllocatorHooks& hooks, cudaStream_t stream, int64_t bytes);
  // Returns false if the memory came from no hooks.
  bool releaseWithHooks(cudaStream_t stream, void* memory);

  int device_;
  cudaMemPool_t pool_ = nullptr;
  std::atomic<bool> hasUsedHooks_ = false;
  std::mutex mutex_;
  std::unordered_map<void*, Hooked> hooked_;
};

}  // namespace tandem::internal::cuda
