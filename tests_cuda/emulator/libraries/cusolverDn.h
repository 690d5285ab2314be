// The part of cuSOLVER that Tandem uses, for the emulator.
#pragma once

#include <cublas_v2.h>

enum cusolverStatus_t {
  CUSOLVER_STATUS_SUCCESS = 0,
  CUSOLVER_STATUS_ALLOC_FAILED = 2,
  CUSOLVER_STATUS_INVALID_VALUE = 3,
};
using cusolverDnHandle_t = LibraryHandle*;

template <class... Parameters>
using SolverCall = cusolverStatus_t(cusolverDnHandle_t, Parameters...);

#pragma GCC visibility push(default)
extern "C" {
cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle);
SolverCall<cudaStream_t> cusolverDnSetStream;
SolverCall<cublasFillMode_t, int, float*, int, int*> cusolverDnSpotrf_bufferSize;
SolverCall<cublasFillMode_t, int, double*, int, int*> cusolverDnDpotrf_bufferSize;
SolverCall<cublasFillMode_t, int, float*, int, float*, int, int*> cusolverDnSpotrf;
SolverCall<cublasFillMode_t, int, double*, int, double*, int, int*> cusolverDnDpotrf;
SolverCall<cublasFillMode_t, int, float**, int, int*, int> cusolverDnSpotrfBatched;
SolverCall<cublasFillMode_t, int, double**, int, int*, int> cusolverDnDpotrfBatched;
SolverCall<int, int, float*, int, int*> cusolverDnSgetrf_bufferSize;
SolverCall<int, int, double*, int, int*> cusolverDnDgetrf_bufferSize;
SolverCall<int, int, float*, int, float*, int*, int*> cusolverDnSgetrf;
SolverCall<int, int, double*, int, double*, int*, int*> cusolverDnDgetrf;
}
#pragma GCC visibility pop
