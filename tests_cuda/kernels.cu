#include <cuda_runtime.h>
#include <tandem/ops/helper.h>

#include "tests_cuda/TestKernels.h"

namespace {

using namespace tandem;

constexpr int kThreads = 64;

__device__ int64_t offsetOf(int64_t index, const int64_t* info) {
  int64_t coords[kMaxRank];
  TND_INDEX2COORDS(index, shape::rank(info), shape::shapeOf(info), coords);
  return shape::coords2index(shape::rank(info), shape::stride(info), coords);
}

__global__ void increment(const int32_t* from, const int64_t* fromInfo, int32_t* to, const int64_t* toInfo) {
  for (int64_t i = threadIdx.x; i < shape::length(toInfo); i += kThreads)
    to[offsetOf(i, toInfo)] = from[offsetOf(i, fromInfo)] + 1;
}

__global__ void reverse(int32_t* data, bool withBarrier) {
  __shared__ int32_t tile[kThreads];
  tile[threadIdx.x] = data[threadIdx.x];
  if (withBarrier) __syncthreads();
  data[threadIdx.x] = tile[kThreads - 1 - threadIdx.x];
}

__global__ void writeOne(int32_t* data, int64_t index) { data[index] = 1; }

__global__ void diverge() {
  if (threadIdx.x < 10) __syncthreads();
}

template <class... Parameters, class... Arguments>
cudaError_t launch(unsigned threads, void (*kernel)(Parameters...), Arguments... arguments) {
  cudaSetDevice(LaunchContext::current().device());
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(1);
  config.blockDim = dim3(threads);
  config.stream = static_cast<cudaStream_t>(LaunchContext::current().stream());
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace

const tandem::testing::TestKernels* test_kernels() {
  static const tandem::testing::TestKernels kKernels{
      [](int device) -> void* {
        cudaStream_t stream = nullptr;
        cudaSetDevice(device);
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        return stream;
      },
      [](void* stream) { cudaStreamDestroy(static_cast<cudaStream_t>(stream)); },
      [](const void* from, const int64_t* fromInfo, void* to, const int64_t* toInfo) {
        launch(kThreads, increment, static_cast<const int32_t*>(from), fromInfo, static_cast<int32_t*>(to), toInfo);
      },
      [](void* data, bool withBarrier) { launch(kThreads, reverse, static_cast<int32_t*>(data), withBarrier); },
      [](void* data, int64_t index) { launch(1, writeOne, static_cast<int32_t*>(data), index); },
      [] { launch(kThreads, diverge); },
      [] { return cudaGetErrorString(launch(2048, diverge)); },
      [](void* stream) { cudaStreamBeginCapture(static_cast<cudaStream_t>(stream), cudaStreamCaptureModeGlobal); },
      [](void* stream) -> void* {
        cudaGraph_t graph = nullptr;
        cudaGraphExec_t executable = nullptr;
        if (cudaStreamEndCapture(static_cast<cudaStream_t>(stream), &graph) != cudaSuccess) return nullptr;
        cudaGraphInstantiate(&executable, graph);
        cudaGraphDestroy(graph);
        return executable;
      },
      [](void* graph, void* stream) {
        cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph), static_cast<cudaStream_t>(stream));
      },
      [](void* graph) { cudaGraphExecDestroy(static_cast<cudaGraphExec_t>(graph)); },
      [](void* later, void* earlier) {
        cudaEvent_t event = nullptr;
        cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
        cudaEventRecord(event, static_cast<cudaStream_t>(earlier));
        cudaStreamWaitEvent(static_cast<cudaStream_t>(later), event, 0);
        cudaEventDestroy(event);
      },
  };
  return &kKernels;
}
