// The part of cuFFT that Tandem uses, for the emulator.
#pragma once

#include <cublas_v2.h>

enum cufftResult {
  CUFFT_SUCCESS = 0,
  CUFFT_INVALID_PLAN = 1,
  CUFFT_ALLOC_FAILED = 2,
  CUFFT_INVALID_VALUE = 4,
  CUFFT_INVALID_SIZE = 8,
};
enum cufftType {
  CUFFT_C2C = 0x29,
  CUFFT_R2C = 0x2a,
  CUFFT_C2R = 0x2c,
  CUFFT_Z2Z = 0x69,
  CUFFT_D2Z = 0x6a,
  CUFFT_Z2D = 0x6c
};
inline constexpr int CUFFT_FORWARD = -1;
inline constexpr int CUFFT_INVERSE = 1;
using cufftHandle = struct FourierPlanStandIn*;

#pragma GCC visibility push(default)
extern "C" {
cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates);
cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long* lengths, long long* inputExtents,
                                long long inputStride, long long inputDistance, long long* outputExtents,
                                long long outputStride, long long outputDistance, cufftType type, long long batch,
                                size_t* workBytes);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftSetWorkArea(cufftHandle plan, void* memory);
cufftResult cufftExecC2C(cufftHandle plan, cuComplex* from, cuComplex* to, int direction);
cufftResult cufftExecR2C(cufftHandle plan, float* from, cuComplex* to);
cufftResult cufftExecC2R(cufftHandle plan, cuComplex* from, float* to);
cufftResult cufftExecZ2Z(cufftHandle plan, cuDoubleComplex* from, cuDoubleComplex* to, int direction);
cufftResult cufftExecD2Z(cufftHandle plan, double* from, cuDoubleComplex* to);
cufftResult cufftExecZ2D(cufftHandle plan, cuDoubleComplex* from, double* to);
}
#pragma GCC visibility pop
