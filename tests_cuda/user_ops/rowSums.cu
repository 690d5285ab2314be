#include "tests_cuda/user_ops/helpers.h"

namespace tandem::testing {
namespace {

template <class T>
__global__ void rowSums(const T* x, const int64_t* xInfo, int axis, int64_t rows, Elements<T> z) {
  for (int64_t row = blockIdx.x; row < rows; row += gridDim.x) {
    const T* first = x + shape::rowOffset(row, xInfo, axis);
    AccumulatorOf<T> sum = 0;
    for (int64_t i = threadIdx.x; i < shape::shapeOf(xInfo)[axis]; i += blockDim.x)
      sum += first[i * shape::stride(xInfo)[axis]];
    sum = blockSum(sum);
    // Every thread has the sum.
    if (threadIdx.x == blockDim.x - 1) z[row] = convert<T>(sum);
  }
}

template <class T>
void launchRowSums(const NDArray& x, int axis, const NDArray& z) {
  // The block's last warp is not whole.
  constexpr unsigned kThreads = 45;
  const auto [blocks, threads, stream] = launchDimensions(z.lengthOf() * kThreads, kThreads);
  rowSums<<<blocks, threads, 0, stream>>>(static_cast<const T*>(x.specialBuffer()), x.specialShapeInfo(), axis,
                                          z.lengthOf(), Elements<T>(z));
  checkLaunch("rowSums");
}

}  // namespace

void rowSumsOnDevice(const Context& call) {
  const int axis = shape::normalizeAxis(call.iArg(0), call.input(0).rankOf());
  TND_BUILD_SINGLE_SELECTOR(call.promotedType(), launchRowSums, (call.input(0), axis, call.output(0)), TND_FLOAT_TYPES);
}

}  // namespace tandem::testing
