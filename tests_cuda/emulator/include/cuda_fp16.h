// CUDA's half type. Each operation is done in float and then rounded, which gives the same bits.
#pragma once

#include <tandem/array/float16.h>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
struct __half : tandem::float16 {
  __half() = default;
  __half(double value) : float16(value) {}

  friend __half operator+(__half a, __half b) { return float{a} + float{b}; }
  friend __half operator-(__half a, __half b) { return float{a} - float{b}; }
  friend __half operator*(__half a, __half b) { return float{a} * float{b}; }
  friend __half operator/(__half a, __half b) { return float{a} / float{b}; }
  __half& operator+=(__half other) { return *this = *this + other; }
  __half& operator-=(__half other) { return *this = *this - other; }
  __half& operator*=(__half other) { return *this = *this * other; }
  __half& operator/=(__half other) { return *this = *this / other; }
};
using half = __half;

inline __half __float2half(float value) { return value; }
inline __half __float2half_rn(float value) { return value; }
inline float __half2float(__half value) { return value; }
inline __half __hadd(__half a, __half b) { return a + b; }
inline __half __hsub(__half a, __half b) { return a - b; }
inline __half __hmul(__half a, __half b) { return a * b; }
inline __half __hdiv(__half a, __half b) { return a / b; }
// NOLINTEND(bugprone-reserved-identifier)
