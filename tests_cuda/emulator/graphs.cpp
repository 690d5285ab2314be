// The capture and launch of graphs. Every capture is in the global mode, which is the strictest.
#include <utility>

#include "tests_cuda/emulator/Machine.h"

using namespace tandem::emulator;

struct CUgraphExec_st {
  std::shared_ptr<const CUgraph_st> graph;
};

struct CUuserObject_st {
  void* pointer;
  void (*destroy)(void*);
};

inline namespace emulated {

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, captureMode);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return callOn(stream, [&] {
    if (stream->capture != nullptr) return cudaErrorInvalidValue;
    machine.captures.insert(stream->capture = new CUgraph_st{machine.nextId++});
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return callOn(stream, [&] {
    *graph = stream->capture;
    if (machine.captures.erase(*graph) == 0) return cudaErrorInvalidValue;
    for (const auto& [handle, other] : machine.streams) {
      if (other->capture == *graph) other->capture = nullptr;
    }
    if ((*graph)->isValid) return cudaSuccess;
    delete std::exchange(*graph, nullptr);
    return cudaErrorStreamCaptureInvalidated;
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph) {
  return callOn(stream, [&] {
    cudaGraph_t capture = stream->capture;
    *status = capture == nullptr ? cudaStreamCaptureStatusNone
              : capture->isValid ? cudaStreamCaptureStatusActive
                                 : cudaStreamCaptureStatusInvalidated;
    if (id != nullptr && capture != nullptr) *id = capture->id;
    if (graph != nullptr) *graph = capture;
    return cudaSuccess;
  });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* pointer, void (*destroy)(void*), unsigned /*count*/,
                                 unsigned /*flags*/) {
  return call([&] { *object = new CUuserObject_st{pointer, destroy}; });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned /*count*/,
                                      unsigned /*flags*/) {
  return call([&] {
    graph->userObjects.emplace_back(object->pointer, object->destroy);
    delete object;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph) {
  return call([&] { *executable = new CUgraphExec_st{std::make_shared<CUgraph_st>(*graph)}; });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return callOn(stream, [&] {
    return defer(stream, [graph = executable->graph] {
      for (const std::function<void()>& work : graph->work) work();
    });
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return call([&] { delete graph; });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return call([&] { delete executable; });
}

}  // namespace emulated
