#include "blas/cuda/batches.h"
#include "blas/cuda/libraries.h"
#include "blas/cuda/routines.h"
#include "blas/precision.h"

namespace tandem::internal::cuda {
namespace {

using blas::MatrixBatch;

/// Does orgqr, which has no batched form. A thread applies a matrix's reflections to one column of the identity.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    formQKernel(MatrixBatch reflections, MatrixBatch scales, MatrixBatch q) {
  for (int64_t unit = firstOfThread(); unit < q.count * q.cols; unit += threadsInGrid()) {
    const int64_t matrix = unit / q.cols;
    const int64_t col = unit % q.cols;
    T* column = reinterpret_cast<T*>(q.data) + matrix * q.stride + col * q.rows;
    for (int64_t i = 0; i < q.rows; ++i) column[i] = i == col ? 1 : 0;
    // The later reflections leave this column as it is. Each vector starts with a 1 that is not stored.
    for (int64_t k = col < scales.rows ? col : scales.rows - 1; k >= 0; --k) {
      const T* vector = reinterpret_cast<const T*>(reflections.data) + matrix * reflections.stride + k * q.rows;
      T share = column[k];
      for (int64_t i = k + 1; i < q.rows; ++i) share += vector[i] * column[i];
      share *= reinterpret_cast<const T*>(scales.data)[matrix * scales.stride + k];
      column[k] -= share;
      for (int64_t i = k + 1; i < q.rows; ++i) column[i] -= share * vector[i];
    }
  }
}

void factorManySmall(const LaunchContext& context, const MatrixBatch& a, const MatrixBatch& q) {
  const ScratchMatrices scales(context, a, a.shorter(), 1);
  const Addresses matrices(context, a);
  const Addresses scaleAddresses(context, *scales);
  const BlasHandle handle(context);
  blas::inPrecision(a.type, TND_LIBRARY(cublasSgeqrfBatched), TND_LIBRARY(cublasDgeqrfBatched),
                    [&]<class T>(T, const auto& function) {
                      inBatches(a.count, [&](int64_t first, int count) {
                        int badArgument = 0;
                        function(handle, narrow(a.rows), narrow(a.cols), matrices.from<T>(first), narrow(a.rows),
                                 scaleAddresses.from<T>(first), &badArgument, count);
                      });
                      launchOver(context, formQKernel<T>, q.count * q.cols, a, *scales, q);
                    });
}

template <class T>
void factorEach(const LaunchContext& context, const MatrixBatch& a, const MatrixBatch& q) {
  const int m = narrow(a.rows);
  const int n = narrow(a.cols);
  const int k = narrow(a.shorter());
  const SolverHandle handle(context);
  const ScratchMatrices scales(context, a, k, 1);
  const Scratch status(context, sizeof(int));
  int toFactor = 0;
  int toForm = 0;
  TND_SOLVER(T, geqrf_bufferSize)(handle, m, n, a.at<T>(0), m, &toFactor);
  TND_ROUTINE(T, cusolverDn, orgqr_bufferSize, ungqr_bufferSize)(handle, m, narrow(q.cols), k, q.at<T>(0), m,
                                                                 scales->at<T>(0), &toForm);
  const int size = std::max(toFactor, toForm);
  const Scratch work(context, size * int64_t{sizeof(T)});
  for (int64_t i = 0; i < a.count; ++i)
    TND_SOLVER(T, geqrf)(handle, m, n, a.at<T>(i), m, scales->at<T>(i), work.as<T>(), size, status.as<int>());
  copyMatrices(context, a, false, {q.type, q.data, q.count, q.rows, k, q.stride});
  for (int64_t i = 0; i < a.count; ++i)
    TND_ROUTINE(T, cusolverDn, orgqr, ungqr)(handle, m, narrow(q.cols), k, q.at<T>(i), m, scales->at<T>(i),
                                             work.as<T>(), size, status.as<int>());
}

}  // namespace

void qr(const LaunchContext& context, const QrParams& params) {
  const MatrixBatch& a = params.a;
  if (a.count > 1 && !isComplex(a.type) && std::max(a.rows, a.cols) <= 16 * std::min<int64_t>(a.count, 16))
    return factorManySmall(context, a, params.q);
  withElement(a.type, [&]<class T>(T) { factorEach<T>(context, a, params.q); });
}

}  // namespace tandem::internal::cuda
