#include <cuda_runtime.h>

#include <algorithm>

#include "expected_log.h"

using tandem::NDArray;

namespace {

template <class T>
__global__ void kernel(const T* alpha, const int64_t* alphaInfo, double total, T* z, const int64_t* zInfo) {
  const int64_t length = tandem::shape::length(zInfo);
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < length; i += int64_t{gridDim.x} * blockDim.x) {
    expectedLogAt(i, alpha, alphaInfo, total, z, zInfo);
  }
}

}  // namespace

template <class T>
void launchExpectedLog(const NDArray& alpha, double total, const NDArray& z) {
  // Tandem selects the device for a helper, but not for a kernel that is launched by hand.
  cudaSetDevice(tandem::LaunchContext::current().device());
  cudaLaunchConfig_t config{};
  config.blockDim = dim3(128);
  config.gridDim = dim3(static_cast<unsigned>(std::min<int64_t>(z.lengthOf() / 128 + 1, 4096)));
  config.stream = static_cast<cudaStream_t>(tandem::LaunchContext::current().stream());
  const cudaError_t result =
      cudaLaunchKernelEx(&config, kernel<T>, static_cast<const T*>(alpha.specialBuffer()), alpha.specialShapeInfo(),
                         total, static_cast<T*>(z.specialBuffer()), z.specialShapeInfo());
  if (result != cudaSuccess) throw tandem::Error(tandem::Status::KERNEL_FAILURE, cudaGetErrorString(result));
}

TND_BUILD_SINGLE_TEMPLATE(template void launchExpectedLog, (const NDArray&, double, const NDArray&), TND_FLOAT_TYPES);
