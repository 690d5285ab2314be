// The functions that CUDA adds to the C library's.
#pragma once

#include <cmath>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): these are CUDA's names
// The C library declares these names for itself. Here they are as accurate as the ordinary functions.
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define rsqrtf(x) (1 / sqrtf(x))

// As a template, it gives way to the function of a C library that has one.
template <class T>
  requires std::is_floating_point_v<T>
T rsqrt(T x) {
  return 1 / sqrt(x);
}

#define TND_EXTREMES(A, B, Result)                                                                                 \
  inline Result min(A a, B b) { return static_cast<Result>(a) < static_cast<Result>(b) || std::isnan(b) ? a : b; } \
  inline Result max(A a, B b) { return static_cast<Result>(a) > static_cast<Result>(b) || std::isnan(b) ? a : b; }
#define TND_MIXED_EXTREMES(Narrow, Wide) \
  TND_EXTREMES(Narrow, Narrow, Narrow)   \
  TND_EXTREMES(Narrow, Wide, Wide)       \
  TND_EXTREMES(Wide, Narrow, Wide)       \
  TND_EXTREMES(Wide, Wide, Wide)
TND_MIXED_EXTREMES(int, unsigned)
TND_MIXED_EXTREMES(long, unsigned long)
TND_MIXED_EXTREMES(long long, unsigned long long)
TND_MIXED_EXTREMES(float, double)
#undef TND_MIXED_EXTREMES
#undef TND_EXTREMES
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
