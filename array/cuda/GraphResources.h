#pragma once

#include <atomic>
#include <functional>

#include "array/cuda/runtime.h"

namespace tandem::internal::cuda {

/// Ties resources to the life of CUDA graphs. CUDA reports a graph's end on a thread that may not call it, so the
/// resources wait in a list until releaseDestroyed() is called.
class GraphResources {
 public:
  /// `release` is due when the graph that the stream is capturing, and all that was instantiated from it, are gone.
  void keep(cudaStream_t stream, std::function<void()> release);
  void releaseDestroyed();

 private:
  struct Resource {
    GraphResources* owner;
    std::function<void()> release;
    Resource* next = nullptr;
  };

  static void enlist(void* resource);

  std::atomic<Resource*> destroyed_ = nullptr;
};

}  // namespace tandem::internal::cuda
