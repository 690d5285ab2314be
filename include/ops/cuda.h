// For hand-written CUDA kernels. helper.h includes it in files that are compiled as CUDA.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <string>

#include "../array/counters.h"
#include "loops.h"

namespace tandem {

/// What goes in `<<<blocks, threads, 0, stream>>>`.
struct LaunchDimensions {
  unsigned blocks;
  unsigned threads;
  cudaStream_t stream;
};

/// Returns the dimensions for a grid-stride loop over `count` items, on the thread's current context. There is at least
/// one block, and no more than fill the device several times.
inline LaunchDimensions launchDimensions(int64_t count, unsigned threads = 256) {
  const LaunchContext context = LaunchContext::current();
  if (threads == 0) throw Error(Status::BAD_PARAMS, "launchDimensions: a block needs at least one thread");
  return {detail::blocksFor(context, count > 0 ? (count - 1) / threads + 1 : 1), threads,
          static_cast<cudaStream_t>(context.stream())};
}

/// Call it after each launch. It throws KERNEL_FAILURE, with the kernel's name, if the launch was refused, and
/// otherwise counts it for profiles. It does not wait.
inline void checkLaunch(const char* kernel) {
  if (const cudaError_t result = cudaGetLastError(); result != cudaSuccess)
    throw Error(Status::KERNEL_FAILURE, std::string("cannot launch ") + kernel + ": " + cudaGetErrorString(result));
  detail::countLaunch();
}

/// Returns the sum of `value` over the block, to every thread. All of them must call it. T is a type that shuffles
/// take, such as an AccumulatorOf. The order of the terms depends only on the block's size, which may be any.
template <class T>
__device__ T blockSum(T value) {
  __shared__ T ofWarps[32];
  const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned lane = thread % 32;
  const unsigned lanes = threads - (thread - lane) < 32 ? threads - (thread - lane) : 32;
  for (unsigned distance = 16; distance > 0; distance /= 2) {
    const T above = __shfl_down_sync(0xffffffffU >> (32 - lanes), value, distance);
    if (lane + distance < lanes) value += above;
  }
  if (lane == 0) ofWarps[thread / 32] = value;
  __syncthreads();
  T sum = ofWarps[0];
  for (unsigned warp = 1; warp * 32 < threads; ++warp) sum += ofWarps[warp];
  __syncthreads();
  return sum;
}

namespace detail {

template <class Functor>
__global__ void forRangeKernel(int64_t count, Functor functor) {
  const int64_t step = int64_t{gridDim.x} * blockDim.x;
  for (int64_t index = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count; index += step) functor(index);
}

}  // namespace detail

inline namespace with_cuda {

/// See loops.h.
template <class Functor>
void forRange(int64_t count, const Functor& functor, int cost = 8) {
  if (LaunchContext::current().isCpu()) return detail::forRangeOnCpu(count, functor, cost);
  const auto [blocks, threads, stream] = launchDimensions(count);
  detail::forRangeKernel<<<blocks, threads, 0, stream>>>(count, functor);
  checkLaunch("forRange");
}

}  // namespace with_cuda

}  // namespace tandem
