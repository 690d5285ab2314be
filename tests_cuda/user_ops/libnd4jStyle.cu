// A helper as libnd4j's are written, in which only names differ. docs/coming-from-nd4j.md lists them.
#include "tests_cuda/user_ops/helpers.h"

namespace tandem::testing {

template <typename T>
__global__ static void clipAboveCuda(const void* vx, const int64_t* xShapeInfo, const double limit, void* vz,
                                     const int64_t* zShapeInfo) {
  const auto x = reinterpret_cast<const T*>(vx);
  auto z = reinterpret_cast<T*>(vz);

  __shared__ int64_t length;
  __shared__ int xRank, zRank;
  __shared__ const int64_t *xShape, *xStride, *zShape, *zStride;

  if (threadIdx.x == 0) {
    length = shape::length(zShapeInfo);
    xRank = shape::rank(xShapeInfo);
    xShape = shape::shapeOf(xShapeInfo);
    xStride = shape::stride(xShapeInfo);
    zRank = shape::rank(zShapeInfo);
    zShape = shape::shapeOf(zShapeInfo);
    zStride = shape::stride(zShapeInfo);
  }
  __syncthreads();

  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x) {
    shape::Coords xCoords;
    shape::Coords zCoords;
    int64_t xOffset;
    int64_t zOffset;

    TND_INDEX2COORDS(i, xRank, xShape, xCoords);
    TND_COORDS2INDEX(xRank, xStride, xCoords, xOffset);
    TND_INDEX2COORDS(i, zRank, zShape, zCoords);
    TND_COORDS2INDEX(zRank, zStride, zCoords, zOffset);

    z[zOffset] = x[xOffset] > limit ? static_cast<T>(limit) : x[xOffset];
  }
}

template <typename T>
static void clipAboveCudaLauncher(const int blocksPerGrid, const int threadsPerBlock, const int sharedMem,
                                  const cudaStream_t* stream, const void* vx, const int64_t* xShapeInfo,
                                  const double limit, void* vz, const int64_t* zShapeInfo) {
  clipAboveCuda<T><<<blocksPerGrid, threadsPerBlock, sharedMem, *stream>>>(vx, xShapeInfo, limit, vz, zShapeInfo);
  checkLaunch("clipAboveCuda");
}

void clipAbove(const NDArray& x, double limit, const NDArray& z) {
  const LaunchDimensions dims = launchDimensions(z.lengthOf());

  NDArray::prepareSpecialUse({&z}, {&x});
  TND_BUILD_SINGLE_SELECTOR(x.dataType(), clipAboveCudaLauncher,
                            (dims.blocks, dims.threads, 1024, &dims.stream, x.specialBuffer(), x.specialShapeInfo(),
                             limit, z.specialBuffer(), z.specialShapeInfo()),
                            TND_FLOAT_TYPES);
  NDArray::registerSpecialUse({&z}, {&x});
}

}  // namespace tandem::testing
