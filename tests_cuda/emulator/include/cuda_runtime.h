// The common part of the CUDA runtime and of its device language, for the host compiler. What is not declared here is
// not emulated, so using it is a compile error.
#pragma once

#include "cuda_runtime_api.h"
#include "device_functions.h"
#include "emulated_launch.h"
#ifdef __CUDACC__
#include "math_functions.h"
#endif

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
#define __host__
#define __device__
#define __global__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ inline
// Empty, as the standard library uses this word inside its own attributes.
#define __noinline__
// One block runs at a time. In a user's file, the translator replaces this word.
#ifndef __CUDACC__
#define __shared__ static
#endif
// NOLINTEND(bugprone-reserved-identifier)
