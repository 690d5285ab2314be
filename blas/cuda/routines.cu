#include <algorithm>

#include "blas/cuda/libraries.h"
#include "blas/cuda/routines.h"

#include "blas/precision.h"

namespace tandem::internal::cuda {
namespace {

using blas::inPrecision;
using blas::MatrixBatch;

// The name is overloaded in C++, so its signature is spelled out, and checked against the header's.
using StridedGemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                   const void*, cudaDataType, int, long long, const void*, cudaDataType, int, long long,
                                   const void*, void*, cudaDataType, int, long long, int, cublasComputeType_t,
                                   cublasGemmAlgo_t);
static_assert(std::is_pointer_v<decltype(static_cast<StridedGemm*>(cublasGemmStridedBatchedEx))>);

// Some releases of the libraries fail on batches that are longer than a grid is deep.
constexpr int64_t kMaxBatch = 65535;

int narrow(int64_t size) { return static_cast<int>(size); }
cublasOperation_t transposeIf(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

// The batched routines are for many small matrices, and slow on a few large ones.
bool suitsBatch(const MatrixBatch& a) {
  return a.count > 1 && a.rows == a.cols && a.rows <= 64 * std::min<int64_t>(a.count, 8);
}

template <class Run>
void inBatches(int64_t count, const Run& run) {
  for (int64_t first = 0; first < count; first += kMaxBatch) run(first, narrow(std::min(kMaxBatch, count - first)));
}

__global__ void __launch_bounds__(kBlockThreads)
    addressKernel(std::byte** addresses, std::byte* first, int64_t step, int64_t count) {
  for (int64_t i = firstOfThread(); i < count; i += threadsInGrid()) addresses[i] = first + i * step;
}

// The batched routines take each matrix's address from device memory.
class Addresses {
 public:
  Addresses(const LaunchContext& context, const MatrixBatch& a) : memory_(context, a.count * int64_t{sizeof(void*)}) {
    launchOver(context, addressKernel, a.count, memory_.as<std::byte*>(), a.data, a.stride * sizeOf(a.type), a.count);
  }

  template <class T>
  T** from(int64_t first) const {
    return memory_.as<T*>() + first;
  }

 private:
  Scratch memory_;
};

template <class T>
cudaDataType cudaTypeOf() {
  if (std::is_same_v<T, float16>) return CUDA_R_16F;
  if (std::is_same_v<T, bfloat16>) return CUDA_R_16BF;
  return std::is_same_v<T, float> ? CUDA_R_32F : CUDA_R_64F;
}

}  // namespace

void multiplyFloats(const LaunchContext& context, const blas::Gemm& p, blas::Repeat repeat) {
  using enum DataType;
  const cudaDataType type = TND_BUILD_SINGLE_SELECTOR(p.type, cudaTypeOf, (), TND_FLOAT_TYPES);
  const cudaDataType resultType = TND_BUILD_SINGLE_SELECTOR(p.resultType, cudaTypeOf, (), TND_FLOAT_TYPES);
  const cublasComputeType_t compute = p.type == FLOAT64                  ? CUBLAS_COMPUTE_64F
                                      : p.type == FLOAT32 && p.allowTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                         : CUBLAS_COMPUTE_32F;
  const float singles[] = {static_cast<float>(p.alpha), static_cast<float>(p.beta)};
  const void* alpha = p.type == FLOAT64 ? static_cast<const void*>(&p.alpha) : singles;
  const void* beta = p.type == FLOAT64 ? static_cast<const void*>(&p.beta) : singles + 1;
  const BlasHandle handle(context);
  inBatches(repeat.count, [&](int64_t first, int count) {
    const int64_t bytes = first * sizeOf(p.type);
    LibraryFunction<StridedGemm>{"cublasGemmStridedBatchedEx"}(
        handle, transposeIf(p.a.transposed), transposeIf(p.b.transposed), narrow(p.m), narrow(p.n), narrow(p.k), alpha,
        p.a.data + bytes * repeat.a, type, narrow(p.a.ld), repeat.a, p.b.data + bytes * repeat.b, type, narrow(p.b.ld),
        repeat.b, beta, p.c.data + first * repeat.c * sizeOf(p.resultType), resultType, narrow(p.c.ld), repeat.c, count,
        compute, CUBLAS_GEMM_DEFAULT);
  });
}

void solveTriangular(const LaunchContext& context, const MatrixBatch& a, blas::Triangle triangle,
                     const MatrixBatch& b) {
  const BlasHandle handle(context);
  const auto call = [&]<class T>(T, const auto& function, auto matrices, auto sides, auto... count) {
    const T one = 1;
    function(handle, CUBLAS_SIDE_LEFT, triangle.lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER,
             transposeIf(triangle.transposed), triangle.unitDiagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
             narrow(b.rows), narrow(b.cols), &one, matrices, narrow(a.rows), sides, narrow(b.rows), count...);
  };
  if (suitsBatch(a)) {
    const Addresses matrices(context, a);
    const Addresses sides(context, b);
    return inPrecision(a.type, TND_LIBRARY(cublasStrsmBatched), TND_LIBRARY(cublasDtrsmBatched),
                       [&]<class T>(T zero, const auto& function) {
                         inBatches(a.count, [&](int64_t first, int count) {
                           call(zero, function, matrices.from<T>(first), sides.from<T>(first), count);
                         });
                       });
  }
  inPrecision(a.type, TND_LIBRARY(cublasStrsm_v2), TND_LIBRARY(cublasDtrsm_v2),
              [&]<class T>(T zero, const auto& function) {
                for (int64_t i = 0; i < a.count; ++i) call(zero, function, a.at<T>(i), b.at<T>(i));
              });
}

void cholesky(const LaunchContext& context, const MatrixBatch& a, int32_t* statuses) {
  const SolverHandle handle(context);
  const int n = narrow(a.rows);
  if (suitsBatch(a)) {
    const Addresses matrices(context, a);
    return inPrecision(a.type, TND_LIBRARY(cusolverDnSpotrfBatched), TND_LIBRARY(cusolverDnDpotrfBatched),
                       [&]<class T>(T, const auto& function) {
                         inBatches(a.count, [&](int64_t first, int count) {
                           function(handle, CUBLAS_FILL_MODE_LOWER, n, matrices.from<T>(first), n, statuses + first,
                                    count);
                         });
                       });
  }
  int size = 0;
  inPrecision(
      a.type, TND_LIBRARY(cusolverDnSpotrf_bufferSize), TND_LIBRARY(cusolverDnDpotrf_bufferSize),
      [&]<class T>(T, const auto& function) { function(handle, CUBLAS_FILL_MODE_LOWER, n, a.at<T>(0), n, &size); });
  const Scratch work(context, int64_t{size} * sizeOf(a.type));
  inPrecision(a.type, TND_LIBRARY(cusolverDnSpotrf), TND_LIBRARY(cusolverDnDpotrf),
              [&]<class T>(T, const auto& function) {
                for (int64_t i = 0; i < a.count; ++i)
                  function(handle, CUBLAS_FILL_MODE_LOWER, n, a.at<T>(i), n, work.as<T>(), size, statuses + i);
              });
}

void lu(const LaunchContext& context, const MatrixBatch& a, int32_t* pivots, int32_t* statuses) {
  const int m = narrow(a.rows);
  const int n = narrow(a.cols);
  if (suitsBatch(a)) {
    const BlasHandle handle(context);
    const Addresses matrices(context, a);
    return inPrecision(a.type, TND_LIBRARY(cublasSgetrfBatched), TND_LIBRARY(cublasDgetrfBatched),
                       [&]<class T>(T, const auto& function) {
                         inBatches(a.count, [&](int64_t first, int count) {
                           function(handle, n, matrices.from<T>(first), n, pivots + first * n, statuses + first, count);
                         });
                       });
  }
  const SolverHandle handle(context);
  int size = 0;
  inPrecision(a.type, TND_LIBRARY(cusolverDnSgetrf_bufferSize), TND_LIBRARY(cusolverDnDgetrf_bufferSize),
              [&]<class T>(T, const auto& function) { function(handle, m, n, a.at<T>(0), m, &size); });
  const Scratch work(context, int64_t{size} * sizeOf(a.type));
  inPrecision(a.type, TND_LIBRARY(cusolverDnSgetrf), TND_LIBRARY(cusolverDnDgetrf),
              [&]<class T>(T, const auto& function) {
                for (int64_t i = 0; i < a.count; ++i)
                  function(handle, m, n, a.at<T>(i), m, work.as<T>(), pivots + i * a.shorter(), statuses + i);
              });
}

}  // namespace tandem::internal::cuda
