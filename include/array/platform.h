#pragma once

#include <cstring>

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

namespace tandem::detail {

template <class To, class From>
TND_INLINE To bitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace tandem::detail
