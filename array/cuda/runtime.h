// The back end's use of the CUDA runtime: errors, the current device, scratch memory and launches.
#pragma once

#include <cuda_runtime.h>
#include <tandem/array/Error.h>
#include <tandem/array/LaunchContext.h>
#include <tandem/array/counters.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "array/DeviceBackend.h"

namespace tandem::internal::cuda {

// What a formula's kernels use of this file is inline, as those of users' formulas are built outside the back end.
[[noreturn, gnu::cold]] inline void failWith(cudaError_t result, const char* action, Status status) {
  cudaGetLastError();  // Reported here, it must not be found again by a later call.
  const std::string start = std::string("cannot ") + action + ": ";
  if (result == cudaErrorUnsupportedPtxVersion || result == cudaErrorNoKernelImageForDevice) {
    throw Error(status, start + "this build has no machine code for the card, and no PTX that the driver can compile " +
                            "for it. Use a driver for CUDA " + std::to_string(CUDART_VERSION / 1000) + '.' +
                            std::to_string(CUDART_VERSION % 1000 / 10) + " or newer, or build on this machine");
  }
  throw Error(result == cudaErrorMemoryAllocation ? Status::OUT_OF_MEMORY : status, start + cudaGetErrorString(result));
}

/// Throws an Error that says what could not be done, unless `result` is cudaSuccess.
inline void check(cudaError_t result, const char* action, Status status = Status::DEVICE_ERROR) {
  if (result != cudaSuccess) failWith(result, action, status);
}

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
inline int multiprocessorCount(const LaunchContext& context) { return backend().multiprocessorCount(context.device()); }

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
  detail::countLaunch();
}

using detail::blocksFor;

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
