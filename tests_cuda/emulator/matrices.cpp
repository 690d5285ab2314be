// The stand-ins for products, triangular solves, Cholesky and LU.
#include <tandem/array/DataType.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <mutex>
#include <optional>

#include "tests_cuda/emulator/standIns.h"

using namespace tandem::emulator;

namespace {

LibraryHandle* newHandle() {
  static std::mutex mutex;
  static auto* const handles = new std::deque<LibraryHandle>;
  const std::scoped_lock lock(mutex);
  return &handles->emplace_back();
}

// TF32 keeps ten bits of a float's fraction.
float toTf32(float x) { return std::bit_cast<float>((std::bit_cast<uint32_t>(x) + 0x1000U) & ~0x1fffU); }

template <class T>
void trsm(Matrix<const T> a, cublasFillMode_t fill, cublasOperation_t operation, cublasDiagType_t diagonal, T alpha,
          Matrix<T> b) {
  const auto at = [&](int i, int j) { return operation == CUBLAS_OP_N ? a(i, j) : a(j, i); };
  const bool forwards = (fill == CUBLAS_FILL_MODE_LOWER) == (operation == CUBLAS_OP_N);
  const auto place = [&](int step) { return forwards ? step : b.rows - 1 - step; };
  for (int col = 0; col < b.cols; ++col) {
    for (int step = 0; step < b.rows; ++step) {
      const int i = place(step);
      T rest = alpha * b(i, col);
      for (int done = 0; done < step; ++done) rest -= at(i, place(done)) * b(place(done), col);
      b(i, col) = diagonal == CUBLAS_DIAG_UNIT ? rest : rest / at(i, i);
    }
  }
}

// The other triangle is workspace, as the manual allows for the batched routine.
template <class T>
int potrf(Matrix<T> a) {
  for (int j = 0; j < a.rows; ++j) {
    for (int i = j; i < a.rows; ++i) {
      for (int p = 0; p < j; ++p) a(i, j) -= a(i, p) * conjugate(a(j, p));
      if (i == j && !(std::real(a(j, j)) > 0)) return j + 1;
      a(i, j) = i == j ? std::sqrt(std::real(a(j, j))) : a(i, j) / a(j, j);
      if (i > j) a(j, i) = NAN;
    }
  }
  return 0;
}

template <class T>
int getrf(Matrix<T> a, int* pivots) {
  int firstZero = 0;
  for (int j = 0; j < std::min(a.rows, a.cols); ++j) {
    const T* column = &a(0, j);
    const auto pivot =
        std::max_element(column + j, column + a.rows, [](T x, T y) { return std::abs(x) < std::abs(y); }) - column;
    pivots[j] = static_cast<int>(pivot) + 1;
    for (int col = 0; col < a.cols; ++col) std::swap(a(j, col), a(pivot, col));
    if (a(j, j) == T(0) && firstZero == 0) firstZero = j + 1;
    for (int i = j + 1; i < a.rows && a(j, j) != T(0); ++i) {
      a(i, j) /= a(j, j);
      for (int col = j + 1; col < a.cols; ++col) a(i, col) -= a(i, j) * a(j, col);
    }
  }
  return firstZero;
}

// Matrices that are a stride apart, or without one, a table of their addresses.
struct Batch {
  const void* data;
  std::optional<long long> stride;
  cudaDataType type;
  int ld;

  // A misaligned address in a table is a fault on a GPU.
  template <class T>
  Matrix<T> at(int index, int rows, int cols) const {
    if (stride) return {static_cast<T*>(const_cast<void*>(data)) + index * *stride, rows, cols, ld};
    void* listed = static_cast<void* const*>(data)[index];
    if (reinterpret_cast<uintptr_t>(listed) % 16 != 0) __builtin_trap();
    return {static_cast<T*>(listed), rows, cols, ld};
  }

  template <class T>
  bool isValid(LibraryHandle* handle, int count, int rows, int cols) const {
    if (!stride) return ld >= rows && holds(handle, static_cast<void* const*>(data), count);
    return at<T>(0, rows, cols).isValid(handle) && at<T>(count - 1, rows, cols).isValid(handle);
  }
};

cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t transA, cublasOperation_t transB, int m, int n, int k,
                    const void* alpha, const Batch& a, const Batch& b, const void* beta, const Batch& c, int count,
                    cublasComputeType_t compute) {
  const bool plainA = transA == CUBLAS_OP_N;
  const bool plainB = transB == CUBLAS_OP_N;
  // The scalars have the compute type, and are read during the call.
  const auto run = [&]<class T, class Sum, class Result>(T, Sum, Result) {
    const auto read = [=](T x) {
      return compute == CUBLAS_COMPUTE_32F_FAST_TF32 ? toTf32(tandem::convert<float>(x)) : tandem::convert<Sum>(x);
    };
    const bool valid =
        count > 0 && a.type == b.type && (a.type == c.type || (sizeof(T) == 2 && c.type == CUDA_R_32F)) &&
        (a.type == CUDA_R_64F) == (compute == CUBLAS_COMPUTE_64F) &&
        a.isValid<T>(handle, count, plainA ? m : k, plainA ? k : m) &&
        b.isValid<T>(handle, count, plainB ? k : n, plainB ? n : k) && c.isValid<Result>(handle, count, m, n);
    return queue(
        handle, valid, kBadBlas, [=, scale = *static_cast<const Sum*>(alpha), keep = *static_cast<const Sum*>(beta)] {
          for (int index = 0; index < count; ++index) {
            const auto left = a.at<T>(index, plainA ? m : k, plainA ? k : m);
            const auto right = b.at<T>(index, plainB ? k : n, plainB ? n : k);
            const auto results = c.at<Result>(index, m, n);
            for (int64_t place = 0; place < int64_t{m} * n; ++place) {
              const int64_t i = place % m;
              const int64_t j = place / m;
              Sum sum = 0;
              for (int p = 0; p < k; ++p)
                sum += read(plainA ? left(i, p) : left(p, i)) * read(plainB ? right(p, j) : right(j, p));
              Result& result = results(i, j);
              result = tandem::convert<Result>(scale * sum + (keep == 0 ? 0 : keep * tandem::convert<Sum>(result)));
            }
          }
        });
  };
  const auto runNarrow = [&](auto narrow) {
    return c.type == a.type ? run(narrow, 0.0F, narrow) : run(narrow, 0.0F, 0.0F);
  };
  return a.type == CUDA_R_64F   ? run(0.0, 0.0, 0.0)
         : a.type == CUDA_R_32F ? run(0.0F, 0.0F, 0.0F)
         : a.type == CUDA_R_16F ? runNarrow(tandem::float16())
                                : runNarrow(tandem::bfloat16());
}

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) { return *handle = newHandle(), CUBLAS_STATUS_SUCCESS; }
cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) { return *handle = newHandle(), CUSOLVER_STATUS_SUCCESS; }
cublasStatus_t cublasSetMathMode(cublasHandle_t /*handle*/, cublasMath_t /*mode*/) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return handle->stream = stream, CUBLAS_STATUS_SUCCESS;
}
cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  return handle->stream = stream, CUSOLVER_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t bytes) {
  return isDeviceMemory(handle->stream, workspace, bytes) ? CUBLAS_STATUS_SUCCESS : kBadBlas;
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transA, cublasOperation_t transB,
                                          int m, int n, int k, const void* alpha, const void* a, cudaDataType aType,
                                          int lda, long long aStride, const void* b, cudaDataType bType, int ldb,
                                          long long bStride, const void* beta, void* c, cudaDataType cType, int ldc,
                                          long long cStride, int count, cublasComputeType_t compute,
                                          cublasGemmAlgo_t /*algorithm*/) {
  return gemm(handle, transA, transB, m, n, k, alpha, {a, aStride, aType, lda}, {b, bStride, bType, ldb}, beta,
              {c, cStride, cType, ldc}, count, compute);
}

cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t transA, cublasOperation_t transB, int m,
                                   int n, int k, const void* alpha, const void* const* a, cudaDataType aType, int lda,
                                   const void* const* b, cudaDataType bType, int ldb, const void* beta, void* const* c,
                                   cudaDataType cType, int ldc, int count, cublasComputeType_t compute,
                                   cublasGemmAlgo_t /*algorithm*/) {
  const auto listed = [](const void* const* list, cudaDataType type, int ld) {
    return Batch{static_cast<const void*>(list), {}, type, ld};
  };
  return gemm(handle, transA, transB, m, n, k, alpha, listed(a, aType, lda), listed(b, bType, ldb), beta,
              listed(c, cType, ldc), count, compute);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TND_STAND_INS(P, T)                                                                                            \
  cublasStatus_t cublas##P##trsm_v2(cublasHandle_t handle, cublasSideMode_t, cublasFillMode_t fill,                    \
                                    cublasOperation_t operation, cublasDiagType_t diagonal, int m, int n,              \
                                    const T* alpha, const T* a, int lda, T* b, int ldb) {                              \
    const Matrix<const T> matrix{a, m, m, lda};                                                                        \
    const Matrix<T> sides{b, m, n, ldb};                                                                               \
    return queue(handle, matrix.isValid(handle) && sides.isValid(handle), kBadBlas,                                    \
                 [=, scale = *alpha] { trsm(matrix, fill, operation, diagonal, scale, sides); });                      \
  }                                                                                                                    \
  cublasStatus_t cublas##P##trsmBatched(cublasHandle_t handle, cublasSideMode_t, cublasFillMode_t fill,                \
                                        cublasOperation_t operation, cublasDiagType_t diagonal, int m, int n,          \
                                        const T* alpha, const T* const* a, int lda, T* const* b, int ldb, int count) { \
    return queue(handle, lda >= m && ldb >= m && holds(handle, a, count) && holds(handle, b, count), kBadBlas,         \
                 [=, scale = *alpha] {                                                                                 \
                   for (int i = 0; i < count; ++i)                                                                     \
                     trsm<T>({a[i], m, m, lda}, fill, operation, diagonal, scale, {b[i], m, n, ldb});                  \
                 });                                                                                                   \
  }                                                                                                                    \
  cublasStatus_t cublas##P##getrfBatched(cublasHandle_t handle, int n, T* const* a, int lda, int* pivots, int* infos,  \
                                         int count) {                                                                  \
    return queue(                                                                                                      \
        handle,                                                                                                        \
        lda >= n && holds(handle, a, count) && holds(handle, pivots, n * count) && holds(handle, infos, count),        \
        kBadBlas, [=] {                                                                                                \
          for (int i = 0; i < count; ++i) infos[i] = getrf<T>({a[i], n, n, lda}, pivots + i * n);                      \
        });                                                                                                            \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##getrf_bufferSize(cusolverDnHandle_t, int, int n, T*, int, int* size) {               \
    return *size = workspaceFor(n), CUSOLVER_STATUS_SUCCESS;                                                           \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##getrf(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T* work, int* pivots,  \
                                        int* info) {                                                                   \
    const Matrix<T> matrix{a, m, n, lda};                                                                              \
    return queue(handle,                                                                                               \
                 matrix.isValid(handle) && holds(handle, work, workspaceFor(n)) &&                                     \
                     holds(handle, pivots, std::min(m, n)) && holds(handle, info, 1),                                  \
                 kBadSolver, [=] { *info = getrf(matrix, pivots); });                                                  \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##potrf_bufferSize(cusolverDnHandle_t, cublasFillMode_t, int n, T*, int, int* size) {  \
    return *size = workspaceFor(n), CUSOLVER_STATUS_SUCCESS;                                                           \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##potrf(cusolverDnHandle_t handle, cublasFillMode_t fill, int n, T* a, int lda,        \
                                        T* work, int size, int* info) {                                                \
    const Matrix<T> matrix{a, n, n, lda};                                                                              \
    return queue(handle,                                                                                               \
                 fill == CUBLAS_FILL_MODE_LOWER && matrix.isValid(handle) && size >= workspaceFor(n) &&                \
                     holds(handle, work, size) && holds(handle, info, 1),                                              \
                 kBadSolver, [=] { *info = potrf(matrix); });                                                          \
  }                                                                                                                    \
  cusolverStatus_t cusolverDn##P##potrfBatched(cusolverDnHandle_t handle, cublasFillMode_t fill, int n, T** a,         \
                                               int lda, int* infos, int count) {                                       \
    return queue(handle,                                                                                               \
                 fill == CUBLAS_FILL_MODE_LOWER && lda >= n && holds(handle, a, count) && holds(handle, infos, count), \
                 kBadSolver, [=] {                                                                                     \
                   for (int i = 0; i < count; ++i) infos[i] = potrf<T>({a[i], n, n, lda});                             \
                 });                                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

TND_STAND_INS(S, float)
TND_STAND_INS(D, double)
TND_STAND_INS(C, cuComplex)
TND_STAND_INS(Z, cuDoubleComplex)
