// Triangular solves, Cholesky and LU.
#include <algorithm>

#include "blas/cuda/batches.h"
#include "blas/cuda/libraries.h"
#include "blas/cuda/routines.h"

namespace tandem::internal::cuda {
namespace {

using blas::MatrixBatch;

// The batched routines are for many small matrices, and slow on a few large ones.
bool suitsBatch(const MatrixBatch& a) {
  return a.count > 1 && a.rows == a.cols && a.rows <= 64 * std::min<int64_t>(a.count, 8);
}

}  // namespace

void solveTriangular(const LaunchContext& context, const MatrixBatch& a, blas::Triangle triangle,
                     const MatrixBatch& b) {
  const BlasHandle handle(context);
  const auto call = [&]<class T>(T, const auto& function, auto matrices, auto sides, auto... count) {
    const T one{1};
    function(handle, CUBLAS_SIDE_LEFT, triangle.lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER,
             transposeIf(triangle.transposed), triangle.unitDiagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
             narrow(b.rows), narrow(b.cols), &one, matrices, narrow(a.rows), sides, narrow(b.rows), count...);
  };
  withElement(a.type, [&]<class T>(T zero) {
    if (suitsBatch(a)) {
      const Addresses matrices(context, a);
      const Addresses sides(context, b);
      return inBatches(a.count, [&](int64_t first, int count) {
        call(zero, TND_BLAS(T, trsmBatched), matrices.from<T>(first), sides.from<T>(first), count);
      });
    }
    for (int64_t i = 0; i < a.count; ++i) call(zero, TND_BLAS(T, trsm_v2), a.at<T>(i), b.at<T>(i));
  });
}

void cholesky(const LaunchContext& context, const MatrixBatch& a, int32_t* statuses) {
  const SolverHandle handle(context);
  const int n = narrow(a.rows);
  withElement(a.type, [&]<class T>(T) {
    if (suitsBatch(a)) {
      const Addresses matrices(context, a);
      return inBatches(a.count, [&](int64_t first, int count) {
        TND_SOLVER(T, potrfBatched)(handle, CUBLAS_FILL_MODE_LOWER, n, matrices.from<T>(first), n, statuses + first,
                                    count);
      });
    }
    int size = 0;
    TND_SOLVER(T, potrf_bufferSize)(handle, CUBLAS_FILL_MODE_LOWER, n, a.at<T>(0), n, &size);
    const Scratch work(context, size * int64_t{sizeof(T)});
    for (int64_t i = 0; i < a.count; ++i)
      TND_SOLVER(T, potrf)(handle, CUBLAS_FILL_MODE_LOWER, n, a.at<T>(i), n, work.as<T>(), size, statuses + i);
  });
}

void lu(const LaunchContext& context, const MatrixBatch& a, int32_t* pivots, int32_t* statuses) {
  const int m = narrow(a.rows);
  const int n = narrow(a.cols);
  if (suitsBatch(a)) {
    const BlasHandle handle(context);
    const Addresses matrices(context, a);
    return withElement(a.type, [&]<class T>(T) {
      inBatches(a.count, [&](int64_t first, int count) {
        TND_BLAS(T, getrfBatched)(handle, n, matrices.from<T>(first), n, pivots + first * n, statuses + first, count);
      });
    });
  }
  const SolverHandle handle(context);
  withElement(a.type, [&]<class T>(T) {
    int size = 0;
    TND_SOLVER(T, getrf_bufferSize)(handle, m, n, a.at<T>(0), m, &size);
    const Scratch work(context, size * int64_t{sizeof(T)});
    for (int64_t i = 0; i < a.count; ++i)
      TND_SOLVER(T, getrf)(handle, m, n, a.at<T>(i), m, work.as<T>(), pivots + i * a.shorter(), statuses + i);
  });
}

}  // namespace tandem::internal::cuda
