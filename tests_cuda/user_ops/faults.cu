#include <tandem/ops/helper.h>

#include "tests_cuda/user_ops/faults.h"

namespace tandem::testing {
namespace {

template <class T, int kShift>
__global__ void copy(const T* x, T* z, int64_t length) {
  extern __shared__ float staged[];
  if (threadIdx.x >= length) return;
  staged[threadIdx.x] = x[threadIdx.x];
  z[threadIdx.x + kShift] = staged[threadIdx.x];
}

__global__ void copyFour(const float* x, float* z) {
  *reinterpret_cast<float4*>(z) = *reinterpret_cast<const float4*>(x);
}

__global__ void shuffleInHalf(float* z) {
  if (threadIdx.x < 16) z[0] = __shfl_xor_sync(0xffffffffU, 1.0F, 1);
  __syncthreads();
}

template <int kCount>
__global__ void countFromUnset(float* z) {
  __shared__ union {
    int all[kCount];
    float unused;
  } counts;
  atomicAdd(&counts.all[0], 1);
  z[threadIdx.x] = counts.all[0] > 0 ? 1 : 0;
}

__device__ int depthOf(int level) {
  volatile int frame[100] = {level};
  return frame[0] < 0 ? 0 : depthOf(level + 1) + frame[0];
}

__global__ void recurse(float* z) { *z = static_cast<float>(depthOf(0)); }

}  // namespace

void copyWithMistake(const Context& call) {
  const std::string& mistake = call.sArg(0);
  const auto* x = static_cast<const float*>(call.input(0).specialBuffer());
  auto* z = static_cast<float*>(call.output(0).specialBuffer());
  const int64_t length = call.output(0).lengthOf();
  cudaStream_t stream = launchDimensions(length).stream;
  const float onHost[8] = {};
  if (mistake == "none") copy<float, 0><<<1, 32, 128, stream>>>(x, z, length);
  if (mistake == "overrun") copy<float, 1><<<1, 32, 128, stream>>>(x, z, length);
  if (mistake == "overread") copy<float, 0><<<1, 32, 128, stream>>>(x + 1, z, length);
  if (mistake == "null") copy<float, 0><<<1, 32, 128, stream>>>(nullptr, z, length);
  if (mistake == "host") copy<float, 0><<<1, 32, 128, stream>>>(onHost, z, length);
  if (mistake == "shared") copy<float, 0><<<1, 32, 4, stream>>>(x, z, length);
  if (mistake == "threads") copy<float, 0><<<1, 2048, 128, stream>>>(x, z, length);
  if (mistake == "misaligned") copyFour<<<1, 1, 0, stream>>>(x + 1, z);
  if (mistake == "shuffle") shuffleInHalf<<<1, 32, 0, stream>>>(z);
  if (mistake == "stack") recurse<<<1, 1, 0, stream>>>(z);
  if (mistake == "unset") countFromUnset<1><<<1, 8, 0, stream>>>(z);
  if (mistake == "large") countFromUnset<20000><<<1, 8, 0, stream>>>(z);
  checkLaunch("it");
}

}  // namespace tandem::testing
