// The part of cuSOLVER that Tandem uses, for the emulator.
#pragma once

#include <cublas_v2.h>

enum cusolverStatus_t {
  CUSOLVER_STATUS_SUCCESS = 0,
  CUSOLVER_STATUS_ALLOC_FAILED = 2,
  CUSOLVER_STATUS_INVALID_VALUE = 3,
};
enum cusolverEigMode_t { CUSOLVER_EIG_MODE_NOVECTOR, CUSOLVER_EIG_MODE_VECTOR };
using cusolverDnHandle_t = LibraryHandle*;
struct JacobiSettings {};
using gesvdjInfo_t = JacobiSettings*;
using syevjInfo_t = JacobiSettings*;

template <class... Parameters>
using SolverCall = cusolverStatus_t(cusolverDnHandle_t, Parameters...);

#pragma GCC visibility push(default)
extern "C" {
cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle);
SolverCall<cudaStream_t> cusolverDnSetStream;
cusolverStatus_t cusolverDnCreateGesvdjInfo(gesvdjInfo_t* settings);
cusolverStatus_t cusolverDnDestroyGesvdjInfo(gesvdjInfo_t settings);
cusolverStatus_t cusolverDnCreateSyevjInfo(syevjInfo_t* settings);
cusolverStatus_t cusolverDnDestroySyevjInfo(syevjInfo_t settings);

// R is the type of T's parts. Three routines have other names for complex numbers.
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TND_ROUTINES(P, T, R, ORGQR, SY)                                                                             \
  SolverCall<cublasFillMode_t, int, T*, int, int*> cusolverDn##P##potrf_bufferSize;                                  \
  SolverCall<cublasFillMode_t, int, T*, int, T*, int, int*> cusolverDn##P##potrf;                                    \
  SolverCall<cublasFillMode_t, int, T**, int, int*, int> cusolverDn##P##potrfBatched;                                \
  SolverCall<int, int, T*, int, int*> cusolverDn##P##getrf_bufferSize;                                               \
  SolverCall<int, int, T*, int, T*, int*, int*> cusolverDn##P##getrf;                                                \
  SolverCall<int, int, T*, int, int*> cusolverDn##P##geqrf_bufferSize;                                               \
  SolverCall<int, int, T*, int, T*, T*, int, int*> cusolverDn##P##geqrf;                                             \
  SolverCall<int, int, int, const T*, int, const T*, int*> cusolverDn##P##ORGQR##_bufferSize;                        \
  SolverCall<int, int, int, T*, int, const T*, T*, int, int*> cusolverDn##P##ORGQR;                                  \
  SolverCall<int, int, int*> cusolverDn##P##gesvd_bufferSize;                                                        \
  SolverCall<signed char, signed char, int, int, T*, int, R*, T*, int, T*, int, T*, int, R*, int*>                   \
      cusolverDn##P##gesvd;                                                                                          \
  SolverCall<cusolverEigMode_t, int, int, const T*, int, const R*, const T*, int, const T*, int, int*, gesvdjInfo_t, \
             int>                                                                                                    \
      cusolverDn##P##gesvdjBatched_bufferSize;                                                                       \
  SolverCall<cusolverEigMode_t, int, int, T*, int, R*, T*, int, T*, int, T*, int, int*, gesvdjInfo_t, int>           \
      cusolverDn##P##gesvdjBatched;                                                                                  \
  SolverCall<cusolverEigMode_t, cublasFillMode_t, int, const T*, int, const R*, int*>                                \
      cusolverDn##P##SY##evd_bufferSize;                                                                             \
  SolverCall<cusolverEigMode_t, cublasFillMode_t, int, T*, int, R*, T*, int, int*> cusolverDn##P##SY##evd;           \
  SolverCall<cusolverEigMode_t, cublasFillMode_t, int, const T*, int, const R*, int*, syevjInfo_t, int>              \
      cusolverDn##P##SY##evjBatched_bufferSize;                                                                      \
  SolverCall<cusolverEigMode_t, cublasFillMode_t, int, T*, int, R*, T*, int, int*, syevjInfo_t, int>                 \
      cusolverDn##P##SY##evjBatched;
// NOLINTEND(bugprone-macro-parentheses)
TND_ROUTINES(S, float, float, orgqr, sy)
TND_ROUTINES(D, double, double, orgqr, sy)
TND_ROUTINES(C, cuComplex, float, ungqr, he)
TND_ROUTINES(Z, cuDoubleComplex, double, ungqr, he)
#undef TND_ROUTINES
}
#pragma GCC visibility pop
