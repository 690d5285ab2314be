#pragma once

#include "array/cuda/runtime.h"

namespace tandem::internal::cuda {

/// The memory of one device, which must be the current one in every call. It comes from a pool in stream order, or on a
/// device that has no pools, as some virtual GPUs do not, from plain cudaMalloc.
class Allocator {
 public:
  explicit Allocator(int device);

  /// Memory that is usable from this point of the stream on.
  void* allocate(cudaStream_t stream, int64_t bytes);
  /// Frees memory once the stream reaches this point.
  void release(cudaStream_t stream, void* memory);

 private:
  int device_;
  cudaMemPool_t pool_ = nullptr;
};

}  // namespace tandem::internal::cuda
