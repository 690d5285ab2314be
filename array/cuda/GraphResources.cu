#include <memory>

#include "array/cuda/GraphResources.h"

namespace tandem::internal::cuda {

void GraphResources::keep(cudaStream_t stream, std::function<void()> release) {
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph), "query the stream's capture");
  auto* resource = new Resource{this, std::move(release)};
  cudaUserObject_t object = nullptr;
  // A capture that has failed gives no graph.
  if (status != cudaStreamCaptureStatusActive) return enlist(resource);
  check(cudaUserObjectCreate(&object, resource, enlist, 1, cudaUserObjectNoDestructorSync), "tie memory to a graph");
  check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove), "tie memory to a graph");
}

void GraphResources::enlist(void* resource) {
  auto* added = static_cast<Resource*>(resource);
  std::atomic<Resource*>& list = added->owner->destroyed_;
  while (!list.compare_exchange_weak(added->next, added)) {
  }
}

void GraphResources::releaseDestroyed() {
  if (destroyed_.load(std::memory_order_relaxed) == nullptr) return;
  for (Resource* next = destroyed_.exchange(nullptr); next != nullptr;) {
    const std::unique_ptr<Resource> resource(next);
    next = resource->next;
    resource->release();
  }
}

}  // namespace tandem::internal::cuda
