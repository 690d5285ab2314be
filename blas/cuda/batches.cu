#include "blas/cuda/batches.h"
#include "blas/cuda/libraries.h"

namespace tandem::internal::cuda {
namespace {

using blas::MatrixBatch;

__global__ void __launch_bounds__(kBlockThreads)
    addressKernel(std::byte** addresses, std::byte* first, int64_t step, int64_t count) {
  for (int64_t i = firstOfThread(); i < count; i += threadsInGrid()) addresses[i] = first + i * step;
}

template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    copyMatricesKernel(MatrixBatch from, bool transposes, bool conjugates, MatrixBatch to) {
  const int64_t size = to.rows * to.cols;
  for (int64_t at = firstOfThread(); at < to.count * size; at += threadsInGrid()) {
    const int64_t matrix = at / size;
    const int64_t row = at % to.rows;
    const int64_t col = at % size / to.rows;
    T value = reinterpret_cast<const T*>(
        from.data)[matrix * from.stride + (transposes ? row * from.rows + col : col * from.rows + row)];
    if constexpr (kIsComplex<T>) reinterpret_cast<PartOf<T>*>(&value)[1] *= conjugates ? -1 : 1;
    reinterpret_cast<T*>(to.data)[matrix * to.stride + at % size] = value;
  }
}

}  // namespace

Addresses::Addresses(const LaunchContext& context, const MatrixBatch& a)
    : memory_(context, a.count * int64_t{sizeof(void*)}) {
  launchOver(context, addressKernel, a.count, memory_.as<std::byte*>(), a.data, a.stride * sizeOf(a.type), a.count);
}

void copyMatrices(const LaunchContext& context, const MatrixBatch& from, bool transposes, const MatrixBatch& to,
                  bool conjugates) {
  withElement(to.type, [&]<class T>(T) {
    launchOver(context, copyMatricesKernel<T>, to.count * to.rows * to.cols, from, transposes, conjugates, to);
  });
}

}  // namespace tandem::internal::cuda
