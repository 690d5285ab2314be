// Stand-ins for cuBLAS and cuSOLVER, as plain loops by the rules that their manuals give: element (i, j) of a matrix is
// at i + j ld, and ld is at least its stored rows. A matrix must lie inside one allocation of the stream's device. Each
// call is a kernel of one thread, so that it waits its turn on the stream.
#include <cusolverDn.h>
#include <tandem/array/DataType.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <mutex>

namespace {

template <class T>
struct Matrix {
  T* data;
  int rows, cols, ld;

  T& operator()(int64_t i, int64_t j) const { return data[i + j * ld]; }
  bool isValid(LibraryHandle* handle) const {
    return rows > 0 && cols > 0 && ld >= rows &&
           isDeviceMemory(handle->stream, static_cast<const void*>(data),
                          (rows + int64_t{ld} * (cols - 1)) * sizeof(T));
  }
};

template <class T>
bool holds(LibraryHandle* handle, T* values, int count) {
  return Matrix<T>{values, count, 1, count}.isValid(handle);
}

template <class Status>
Status queue(LibraryHandle* handle, bool valid, Status invalid, const std::function<void()>& work) {
  return valid && queueKernel({1, 1, 0, handle->stream}, work) == cudaSuccess ? Status{} : invalid;
}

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
      for (int p = 0; p < j; ++p) a(i, j) -= a(i, p) * a(j, p);
      if (i == j && !(a(j, j) > 0)) return j + 1;
      a(i, j) = i == j ? std::sqrt(a(j, j)) : a(i, j) / a(j, j);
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
    if (a(j, j) == 0 && firstZero == 0) firstZero = j + 1;
    for (int i = j + 1; i < a.rows && a(j, j) != 0; ++i) {
      a(i, j) /= a(j, j);
      for (int col = j + 1; col < a.cols; ++col) a(i, col) -= a(i, j) * a(j, col);
    }
  }
  return firstZero;
}

constexpr auto kBadBlas = CUBLAS_STATUS_INVALID_VALUE;
constexpr auto kBadSolver = CUSOLVER_STATUS_INVALID_VALUE;

int workspaceFor(int n) { return 2 * n + 3; }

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

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transA, cublasOperation_t transB,
                                          int m, int n, int k, const void* alpha, const void* a, cudaDataType aType,
                                          int lda, long long aStride, const void* b, cudaDataType bType, int ldb,
                                          long long bStride, const void* beta, void* c, cudaDataType cType, int ldc,
                                          long long cStride, int count, cublasComputeType_t compute,
                                          cublasGemmAlgo_t /*algorithm*/) {
  const bool plainA = transA == CUBLAS_OP_N;
  const bool plainB = transB == CUBLAS_OP_N;
  // The scalars have the compute type, and are read during the call.
  const auto run = [&]<class T, class Sum, class Result>(T, Sum, Result) {
    const auto aAt = [=](int i) {
      return Matrix<const T>{static_cast<const T*>(a) + i * aStride, plainA ? m : k, plainA ? k : m, lda};
    };
    const auto bAt = [=](int i) {
      return Matrix<const T>{static_cast<const T*>(b) + i * bStride, plainB ? k : n, plainB ? n : k, ldb};
    };
    const auto cAt = [=](int i) { return Matrix<Result>{static_cast<Result*>(c) + i * cStride, m, n, ldc}; };
    const auto read = [=](T x) {
      return compute == CUBLAS_COMPUTE_32F_FAST_TF32 ? toTf32(tandem::convert<float>(x)) : tandem::convert<Sum>(x);
    };
    bool valid = count > 0 && aType == bType && (aType == cType || (sizeof(T) == 2 && cType == CUDA_R_32F)) &&
                 (aType == CUDA_R_64F) == (compute == CUBLAS_COMPUTE_64F);
    for (const int i : {0, count - 1})
      valid = valid && aAt(i).isValid(handle) && bAt(i).isValid(handle) && cAt(i).isValid(handle);
    return queue(
        handle, valid, kBadBlas, [=, scale = *static_cast<const Sum*>(alpha), keep = *static_cast<const Sum*>(beta)] {
          for (int index = 0; index < count; ++index) {
            const auto left = aAt(index);
            const auto right = bAt(index);
            for (int64_t place = 0; place < int64_t{m} * n; ++place) {
              const int64_t i = place % m;
              const int64_t j = place / m;
              Sum sum = 0;
              for (int p = 0; p < k; ++p)
                sum += read(plainA ? left(i, p) : left(p, i)) * read(plainB ? right(p, j) : right(j, p));
              Result& result = cAt(index)(i, j);
              result = tandem::convert<Result>(scale * sum + (keep == 0 ? 0 : keep * tandem::convert<Sum>(result)));
            }
          }
        });
  };
  const auto runNarrow = [&](auto narrow) {
    return cType == aType ? run(narrow, 0.0F, narrow) : run(narrow, 0.0F, 0.0F);
  };
  return aType == CUDA_R_64F   ? run(0.0, 0.0, 0.0)
         : aType == CUDA_R_32F ? run(0.0F, 0.0F, 0.0F)
         : aType == CUDA_R_16F ? runNarrow(tandem::float16())
                               : runNarrow(tandem::bfloat16());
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
