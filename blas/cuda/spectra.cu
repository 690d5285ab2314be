// The SVD and the Hermitian eigenproblem. Many small matrices go through Jacobi's method in one call. The others, and
// any for which that does not converge, go one by one through the routines that LAPACK has too.
//
// cuSOLVER promises nothing for a matrix that is not finite, or whose squares leave the range. So such a one is first
// replaced by zeros, or multiplied by a power of two, and the results are put right afterwards.
#include <memory>
#include <vector>

#include "blas/cuda/batches.h"
#include "blas/cuda/libraries.h"
#include "blas/cuda/routines.h"

namespace tandem::internal::cuda {
namespace {

using blas::MatrixBatch;

constexpr int kNotFinite = INT32_MIN;

/// A block takes a matrix, and notes the exponent that it has taken off. `parts` rows of `a` make a row of the matrix.
template <class T>
__global__ void __launch_bounds__(kBlockThreads) tameKernel(MatrixBatch a, int parts, bool onlyLower, int* exponents) {
  constexpr int kSafeExponent = sizeof(T) == 4 ? 30 : 250;
  __shared__ T greatest[kBlockThreads];
  for (int64_t matrix = blockIdx.x; matrix < a.count; matrix += gridDim.x) {
    T* values = reinterpret_cast<T*>(a.data) + matrix * a.stride;
    const auto isUsed = [&](int64_t at) {
      // The diagonal of a Hermitian matrix is real.
      const int64_t diagonal = at / a.rows * parts;
      return !onlyLower || at % a.rows == diagonal || at % a.rows >= diagonal + parts;
    };
    T own = 0;
    for (int64_t at = threadIdx.x; at < a.rows * a.cols; at += kBlockThreads) {
      if (isUsed(at)) own = isnan(values[at]) ? static_cast<T>(INFINITY) : fmax(own, fabs(values[at]));
    }
    greatest[threadIdx.x] = own;
    __syncthreads();
    for (const T other : greatest) own = fmax(own, other);
    __syncthreads();
    int exponent = 0;
    frexp(own, &exponent);
    exponent = isinf(own)                  ? kNotFinite
               : exponent > kSafeExponent  ? exponent - kSafeExponent
               : exponent < -kSafeExponent ? exponent + kSafeExponent
                                           : 0;
    if (threadIdx.x == 0) exponents[matrix] = exponent;
    for (int64_t at = threadIdx.x; at < a.rows * a.cols; at += kBlockThreads)
      values[at] = exponent == kNotFinite || !isUsed(at) ? 0 : ldexp(values[at], -exponent);
  }
}

template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    restoreKernel(MatrixBatch results, bool areValues, const int* exponents) {
  for (int64_t at = firstOfThread(); at < results.count * results.stride; at += threadsInGrid()) {
    const int exponent = exponents[at / results.stride];
    T& result = reinterpret_cast<T*>(results.data)[at];
    if (exponent == kNotFinite) {
      result = static_cast<T>(NAN);
    } else if (areValues) {
      result = ldexp(result, exponent);
    }
  }
}

// Returns complex matrices as real ones of twice the rows.
MatrixBatch partsOf(const MatrixBatch& a) {
  const int parts = isComplex(a.type) ? 2 : 1;
  return {partTypeOf(a.type), a.data, a.count, a.rows * parts, a.cols, a.stride * parts};
}

// Calls `decompose` while `a` is tame. Vectors with null data are not wanted.
template <class T, class Decompose>
void whileTame(const LaunchContext& context, const MatrixBatch& a, bool onlyLower, const MatrixBatch& values,
               std::initializer_list<MatrixBatch> vectors, const Decompose& decompose) {
  const Scratch exponents(context, a.count * int64_t{sizeof(int)});
  launch(context, tameKernel<PartOf<T>>, blocksFor(context, a.count), partsOf(a), kIsComplex<T> ? 2 : 1, onlyLower,
         exponents.as<int>());
  decompose();
  const auto restore = [&](const MatrixBatch& results, bool areValues) {
    launchOver(context, restoreKernel<PartOf<T>>, results.count * results.stride, results, areValues,
               exponents.as<const int>());
  };
  restore(values, true);
  for (const MatrixBatch& some : vectors) {
    if (some.data != nullptr) restore(partsOf(some), false);
  }
}

bool suitsJacobi(const MatrixBatch& a) { return a.count > 1 && std::max(a.rows, a.cols) <= 32; }

// Returns each matrix's status, which is not 0 for one that is still to be done.
std::vector<int32_t> downloaded(const LaunchContext& context, const int32_t* statuses, int64_t count) {
  std::vector<int32_t> result(count);
  downloadBytes(context, result.data(), statuses, count * int64_t{sizeof(int32_t)});
  return result;
}

cusolverEigMode_t modeFor(bool withVectors) {
  return withVectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

// The default settings of Jacobi's method: to the precision of the dtype, in at most 100 sweeps, with sorted values.
template <class Info, class Destroy>
auto jacobiSettings(LibraryFunction<cusolverStatus_t(Info*)> create, Destroy destroy) {
  Info made = nullptr;
  create(&made);
  return std::unique_ptr<std::remove_pointer_t<Info>, Destroy>(made, destroy);
}

// This routine always needs room for the full vectors, and gives V where the others give its transpose.
template <class T>
void svdByJacobi(const LaunchContext& context, const SvdParams& params) {
  const int m = narrow(params.a.rows);
  const int n = narrow(params.a.cols);
  const cusolverEigMode_t mode = modeFor(params.u.data != nullptr);
  const ScratchMatrices a(context, params.a, m, n);
  const ScratchMatrices u(context, params.a, m, m);
  const ScratchMatrices v(context, params.a, n, n);
  copyMatrices(context, params.a, false, *a);
  const SolverHandle handle(context);
  const auto settings =
      jacobiSettings(TND_LIBRARY(cusolverDnCreateGesvdjInfo), TND_LIBRARY(cusolverDnDestroyGesvdjInfo));
  inBatches(a->count, [&](int64_t first, int count) {
    const auto call = [&](const auto& function, auto... rest) {
      function(handle, mode, m, n, a->at<T>(first), m, params.values.at<PartOf<T>>(first), u->at<T>(first), m,
               v->at<T>(first), n, rest..., settings.get(), count);
    };
    int size = 0;
    call(TND_SOLVER(T, gesvdjBatched_bufferSize), &size);
    const Scratch work(context, size * int64_t{sizeof(T)});
    call(TND_SOLVER(T, gesvdjBatched), work.as<T>(), size, params.statuses + first);
  });
  if (params.u.data == nullptr) return;
  copyMatrices(context, *u, false, params.u);
  copyMatrices(context, *v, true, params.vh, /*conjugates=*/true);
}

// gesvd takes no wide matrix, so that goes as its transpose, whose u and vh change places.
template <class T>
void svdOfOne(const LaunchContext& context, const SvdParams& params) {
  const auto& [a, u, values, vh, status] = params;
  const bool withVectors = u.data != nullptr;
  if (a.rows < a.cols) {
    const ScratchMatrices tall(context, a, a.cols, a.rows);
    const ScratchMatrices left(context, a, vh.cols, vh.rows);
    const ScratchMatrices right(context, a, u.cols, u.rows);
    copyMatrices(context, a, true, *tall);
    svdOfOne<T>(context, {*tall, *left, values, *right, status});
    if (!withVectors) return;
    copyMatrices(context, *right, true, u);
    return copyMatrices(context, *left, true, vh);
  }
  const int m = narrow(a.rows);
  const int n = narrow(a.cols);
  const signed char job = !withVectors ? 'N' : u.cols == a.rows ? 'A' : 'S';
  const SolverHandle handle(context);
  int size = 0;
  TND_SOLVER(T, gesvd_bufferSize)(handle, m, n, &size);
  const Scratch work(context, size * int64_t{sizeof(T)});
  TND_SOLVER(T, gesvd)(handle, job, job, m, n, a.at<T>(0), m, values.at<PartOf<T>>(0), u.at<T>(0), m, vh.at<T>(0), n,
                       work.as<T>(), size, nullptr, status);
}

// Returns the statuses. A matrix that has not converged is left as it was.
template <class T>
std::vector<int32_t> eighByJacobi(const LaunchContext& context, const EighParams& params) {
  const MatrixBatch& a = params.a;
  const int n = narrow(a.rows);
  const ScratchMatrices copy(context, a, n, n);
  copyMatrices(context, a, false, *copy);
  const SolverHandle handle(context);
  const auto settings = jacobiSettings(TND_LIBRARY(cusolverDnCreateSyevjInfo), TND_LIBRARY(cusolverDnDestroySyevjInfo));
  inBatches(a.count, [&](int64_t first, int count) {
    const auto call = [&](const auto& function, auto... rest) {
      function(handle, modeFor(params.withVectors), CUBLAS_FILL_MODE_LOWER, n, a.at<T>(first), n,
               params.values.at<PartOf<T>>(first), rest..., settings.get(), count);
    };
    int size = 0;
    call(TND_ROUTINE(T, cusolverDn, syevjBatched_bufferSize, heevjBatched_bufferSize), &size);
    const Scratch work(context, size * int64_t{sizeof(T)});
    call(TND_ROUTINE(T, cusolverDn, syevjBatched, heevjBatched), work.as<T>(), size, params.statuses + first);
  });
  std::vector<int32_t> statuses = downloaded(context, params.statuses, a.count);
  for (int64_t i = 0; i < a.count; ++i) {
    if (statuses[i] != 0) copyMatrices(context, copy->part(i, i + 1), false, a.part(i, i + 1));
  }
  return statuses;
}

template <class T>
void eighOfOne(const LaunchContext& context, const EighParams& params, int64_t index) {
  const int n = narrow(params.a.rows);
  const SolverHandle handle(context);
  const auto call = [&](const auto& function, auto... rest) {
    function(handle, modeFor(params.withVectors), CUBLAS_FILL_MODE_LOWER, n, params.a.at<T>(index), n,
             params.values.at<PartOf<T>>(index), rest...);
  };
  int size = 0;
  call(TND_ROUTINE(T, cusolverDn, syevd_bufferSize, heevd_bufferSize), &size);
  const Scratch work(context, size * int64_t{sizeof(T)});
  call(TND_ROUTINE(T, cusolverDn, syevd, heevd), work.as<T>(), size, params.statuses + index);
}

}  // namespace

void svd(const LaunchContext& context, const SvdParams& params) {
  const MatrixBatch& a = params.a;
  withElement(a.type, [&]<class T>(T) {
    whileTame<T>(context, a, false, params.values, {params.u, params.vh}, [&] {
      std::vector<int32_t> isLeft(a.count, 1);
      if (suitsJacobi(a)) {
        svdByJacobi<T>(context, params);
        isLeft = downloaded(context, params.statuses, a.count);
      }
      for (int64_t i = 0; i < a.count; ++i) {
        if (isLeft[i] == 0) continue;
        svdOfOne<T>(context, {a.part(i, i + 1), params.u.part(i, i + 1), params.values.part(i, i + 1),
                              params.vh.part(i, i + 1), params.statuses + i});
      }
    });
  });
}

void eigh(const LaunchContext& context, const EighParams& params) {
  const MatrixBatch& a = params.a;
  withElement(a.type, [&]<class T>(T) {
    whileTame<T>(context, a, true, params.values, {params.withVectors ? a : MatrixBatch{}}, [&] {
      const std::vector<int32_t> isLeft =
          suitsJacobi(a) ? eighByJacobi<T>(context, params) : std::vector<int32_t>(a.count, 1);
      for (int64_t i = 0; i < a.count; ++i) {
        if (isLeft[i] != 0) eighOfOne<T>(context, params, i);
      }
    });
  });
}

}  // namespace tandem::internal::cuda
