// CUDA's vector types, with their alignments.
#pragma once

#include <algorithm>
#include <cstddef>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TND_VECTOR_TYPES(name, T)                                                \
  struct name##1 { T x; };                                                       \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                             \
  struct name##3 { T x, y, z; };                                                 \
  struct alignas(std::min<size_t>(4 * sizeof(T), 16)) name##4 { T x, y, z, w; }; \
  inline name##1 make_##name##1(T x) { return {x}; }                             \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                     \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }             \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
// NOLINTEND(bugprone-macro-parentheses)

TND_VECTOR_TYPES(char, signed char)
TND_VECTOR_TYPES(uchar, unsigned char)
TND_VECTOR_TYPES(short, short)
TND_VECTOR_TYPES(ushort, unsigned short)
TND_VECTOR_TYPES(int, int)
TND_VECTOR_TYPES(uint, unsigned)
TND_VECTOR_TYPES(long, long)
TND_VECTOR_TYPES(ulong, unsigned long)
TND_VECTOR_TYPES(longlong, long long)
TND_VECTOR_TYPES(ulonglong, unsigned long long)
TND_VECTOR_TYPES(float, float)
TND_VECTOR_TYPES(double, double)
#undef TND_VECTOR_TYPES

struct dim3 {
  constexpr dim3(unsigned xSize = 1, unsigned ySize = 1, unsigned zSize = 1) : x(xSize), y(ySize), z(zSize) {}
  constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  constexpr operator uint3() const { return {x, y, z}; }

  unsigned x, y, z;
};
