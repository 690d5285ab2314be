#pragma once

/// Marks what libtandem exports.
#define TND_API __attribute__((visibility("default")))

/// Marks a function that both host code and CUDA kernels may call.
#ifdef __CUDACC__
#define TND_HOST_DEVICE __host__ __device__
#else
#define TND_HOST_DEVICE
#endif

/// A host and device function that is always inlined.
#define TND_INLINE TND_HOST_DEVICE inline __attribute__((always_inline))
