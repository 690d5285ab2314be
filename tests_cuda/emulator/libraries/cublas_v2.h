// The part of cuBLAS that Tandem uses, for the emulator.
#pragma once

#include <cuda_runtime.h>

#include <complex>

// The back end finds the stand-ins in its own library.
#define TND_LIBRARY_FILE(name, major) "libtandem_cuda_emulator.so"
#define TND_NVRTC_FILE std::getenv("TANDEM_EMULATOR_NVRTC")

enum cublasStatus_t {
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
};
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cublasSideMode_t { CUBLAS_SIDE_LEFT };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER };
enum cublasDiagType_t { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT };
enum cublasMath_t { CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16 };
enum cublasComputeType_t { CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_64F = 70, CUBLAS_COMPUTE_32F_FAST_TF32 = 77 };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT = -1 };
enum cudaDataType { CUDA_R_32F = 0, CUDA_R_64F = 1, CUDA_R_16F = 2, CUDA_R_16BF = 14 };

using cuComplex = std::complex<float>;
using cuDoubleComplex = std::complex<double>;

struct LibraryHandle {
  cudaStream_t stream = nullptr;
};
using cublasHandle_t = LibraryHandle*;

template <class T, class Matrices, class Sides, class... Count>
using Trsm = cublasStatus_t(cublasHandle_t, cublasSideMode_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t,
                            int, int, const T*, Matrices, int, Sides, int, Count...);
template <class T>
using GetrfBatched = cublasStatus_t(cublasHandle_t, int, T* const*, int, int*, int*, int);
template <class T>
using GeqrfBatched = cublasStatus_t(cublasHandle_t, int, int, T* const*, int, T* const*, int*, int);

#pragma GCC visibility push(default)
extern "C" {
cublasStatus_t cublasCreate_v2(cublasHandle_t* handle);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t bytes);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transA, cublasOperation_t transB,
                                          int m, int n, int k, const void* alpha, const void* a, cudaDataType aType,
                                          int lda, long long aStride, const void* b, cudaDataType bType, int ldb,
                                          long long bStride, const void* beta, void* c, cudaDataType cType, int ldc,
                                          long long cStride, int count, cublasComputeType_t compute,
                                          cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t transA, cublasOperation_t transB, int m,
                                   int n, int k, const void* alpha, const void* const* a, cudaDataType aType, int lda,
                                   const void* const* b, cudaDataType bType, int ldb, const void* beta, void* const* c,
                                   cudaDataType cType, int ldc, int count, cublasComputeType_t compute,
                                   cublasGemmAlgo_t algorithm);
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TND_ROUTINES(P, T)                  \
  GeqrfBatched<T> cublas##P##geqrfBatched;  \
  GetrfBatched<T> cublas##P##getrfBatched;  \
  Trsm<T, const T*, T*> cublas##P##trsm_v2; \
  Trsm<T, const T* const*, T* const*, int> cublas##P##trsmBatched;
// NOLINTEND(bugprone-macro-parentheses)
TND_ROUTINES(S, float)
TND_ROUTINES(D, double)
TND_ROUTINES(C, cuComplex)
TND_ROUTINES(Z, cuDoubleComplex)
#undef TND_ROUTINES
}
#pragma GCC visibility pop
