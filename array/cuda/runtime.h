// The back end's use of the CUDA runtime: errors, the current device, scratch memory and launches.
#pragma once

#include <cuda_runtime.h>
#include <tandem/array/Error.h>
#include <tandem/array/LaunchContext.h>

#include <cstddef>
#include <cstdint>

#include "array/DeviceBackend.h"

namespace tandem::internal::cuda {

/// Throws an Error that says what could not be done, unless `result` is cudaSuccess.
void check(cudaError_t result, const char* action, Status status = Status::DEVICE_ERROR);

inline cudaStream_t streamOf(const LaunchContext& context) { return static_cast<cudaStream_t>(context.stream()); }

/// Makes a device the thread's current one, and puts back the one that other code in the process had chosen. It also
/// relaxes the thread's capture mode, or allocating and waiting would spoil any capture of a graph in the process.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int device_;
  int outer_ = 0;
  bool outerHadContext_ = true;
  cudaStreamCaptureMode captureMode_ = cudaStreamCaptureModeRelaxed;
};

DeviceBackend& backend();
int multiprocessorCount(const LaunchContext& context);

/// Pooled device memory for the work that is queued on the stream while it lives.
class Scratch {
 public:
  Scratch(const LaunchContext& context, int64_t bytes)
      : context_(context), memory_(bytes > 0 ? backend().allocate(context, bytes) : nullptr) {}
  ~Scratch() {
    try {
      if (memory_ != nullptr) backend().release(context_, memory_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost device has taken its memory with it
    }
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  template <class T>
  T* as() const {
    return static_cast<T*>(memory_);
  }

 private:
  LaunchContext context_;
  void* memory_;
};

inline constexpr int kBlockThreads = 256;
inline constexpr int kWarpLanes = 32;
inline constexpr unsigned kWholeWarp = 0xffffffffU;

/// Every kernel is launched here, in blocks of kBlockThreads. The context's device must be the current one.
template <class... Parameters, class... Arguments>
void launch(const LaunchContext& context, void (*kernel)(Parameters...), dim3 blocks, const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = dim3(kBlockThreads);
  config.stream = streamOf(context);
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel", Status::KERNEL_FAILURE);
}

/// `wanted` blocks, or for a kernel that strides over its work, enough to fill the device several times.
inline unsigned blocksFor(const LaunchContext& context, int64_t wanted) {
  const int64_t plenty = int64_t{64} * multiprocessorCount(context);
  return static_cast<unsigned>(wanted < plenty ? wanted : plenty);
}

/// A kernel that strides over `count` items starts at firstOfThread(), and steps by threadsInGrid().
template <class... Parameters, class... Arguments>
void launchOver(const LaunchContext& context, void (*kernel)(Parameters...), int64_t count,
                const Arguments&... arguments) {
  launch(context, kernel, blocksFor(context, (count + kBlockThreads - 1) / kBlockThreads), arguments...);
}

inline __device__ int64_t firstOfThread() { return int64_t{blockIdx.x} * kBlockThreads + threadIdx.x; }
inline __device__ int64_t threadsInGrid() { return int64_t{gridDim.x} * kBlockThreads; }

/// The same for a kernel that gives each item to a warp, which is launched over kWarpLanes times the items.
inline __device__ int64_t firstOfWarp() { return firstOfThread() / kWarpLanes; }
inline __device__ int64_t warpsInGrid() { return threadsInGrid() / kWarpLanes; }
inline __device__ int laneInWarp() { return static_cast<int>(threadIdx.x) % kWarpLanes; }

}  // namespace tandem::internal::cuda
