// What device code calls: barriers, warp functions, atomics and intrinsics.
#pragma once

// CUDA has the C++ overloads of these functions in the global namespace.
#include <math.h>    // NOLINT(modernize-deprecated-headers)
#include <stdio.h>   // NOLINT(modernize-deprecated-headers)
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "vector_types.h"

#pragma GCC visibility push(default)
inline namespace emulated {

extern dim3 threadIdx, blockIdx, blockDim, gridDim;

/// Waits for the block, and returns how many of its threads voted.
int meetBlock(bool vote);

/// What the lanes that met have offered. It is valid until the caller next waits.
struct WarpWords {
  const uint64_t* of;
  unsigned lanes;

  bool has(int lane) const { return (lanes >> lane & 1U) != 0; }
};
/// Waits for the lanes of `mask` that have not exited.
WarpWords meetWarp(unsigned mask, uint64_t word);
/// Returns the lanes that come to the same line together.
unsigned convergedLanes(int line);
int laneOfThread();

}  // namespace emulated
#pragma GCC visibility pop

inline constexpr int warpSize = 32;

namespace emulated_detail {

template <class T>
uint64_t wordOf(T value) {
  static_assert(sizeof value <= sizeof(uint64_t) && !std::is_pointer_v<T>, "a warp exchanges only numbers");
  uint64_t word = 0;
  std::memcpy(&word, &value, sizeof value);
  return word;
}

// CUDA leaves the value of a lane that takes no part undefined. Here it is NaN or -1.
template <class T>
T shuffle(unsigned mask, T value, int source) {
  const WarpWords words = meetWarp(mask, wordOf(value));
  const uint64_t word = words.has(source) ? words.of[source] : ~uint64_t{0};
  std::memcpy(static_cast<void*>(&value), &word, sizeof value);
  return value;
}

// Returns a bit for each lane that met and whose word passes the test.
template <class Test>
unsigned lanesWhere(const WarpWords& words, const Test& test) {
  unsigned found = 0;
  for (int lane = 0; lane < warpSize; ++lane) found |= words.has(lane) && test(words.of[lane]) ? 1U << lane : 0;
  return found;
}

// One thread runs at a time, and is not interrupted.
template <class T>
T replace(T* address, std::type_identity_t<T> value) {
  const T old = *address;
  *address = value;
  return old;
}

template <class T, class... Allowed>
concept OneOf = (std::is_same_v<T, Allowed> || ...);

}  // namespace emulated_detail

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): these are CUDA's names
inline void __syncthreads() { meetBlock(false); }
inline int __syncthreads_count(int vote) { return meetBlock(vote != 0); }
inline int __syncthreads_or(int vote) { return meetBlock(vote != 0) > 0 ? 1 : 0; }
inline int __syncthreads_and(int vote) { return meetBlock(vote == 0) == 0 ? 1 : 0; }
inline void __syncwarp(unsigned mask = ~0U) { meetWarp(mask, 0); }
inline unsigned __activemask(int line = __builtin_LINE()) { return convergedLanes(line); }
inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}
[[noreturn]] inline void __trap() { __builtin_trap(); }

template <class T>
T __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return emulated_detail::shuffle(mask, value, (laneOfThread() & -width) + (source & (width - 1)));
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  const int lane = laneOfThread();
  const auto step = static_cast<int>(distance);
  return emulated_detail::shuffle(mask, value, lane % width + step < width ? lane + step : lane);
}

template <class T>
T __shfl_up_sync(unsigned mask, T value, unsigned distance, int width = warpSize) {
  const int lane = laneOfThread();
  const auto step = static_cast<int>(distance);
  return emulated_detail::shuffle(mask, value, lane % width >= step ? lane - step : lane);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  const int lane = laneOfThread();
  return emulated_detail::shuffle(mask, value, (lane ^ bits) < (lane & -width) + width ? lane ^ bits : lane);
}

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return emulated_detail::lanesWhere(meetWarp(mask, vote), [](uint64_t word) { return word != 0; });
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0 ? 1 : 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0 ? 1 : 0) == 0 ? 1 : 0; }

template <class T>
unsigned __match_any_sync(unsigned mask, T value) {
  const uint64_t own = emulated_detail::wordOf(value);
  return emulated_detail::lanesWhere(meetWarp(mask, own), [=](uint64_t word) { return word == own; });
}

// Each takes the types that it takes in CUDA, so that a call which nvcc would refuse is refused here too.
#define TND_ATOMIC(name, result, ...)                             \
  template <emulated_detail::OneOf<int, unsigned, __VA_ARGS__> T> \
  T name(T* address, std::type_identity_t<T> value) {             \
    [[maybe_unused]] const T old = *address;                      \
    return emulated_detail::replace(address, result);             \
  }                                                               \
  template <emulated_detail::OneOf<int, unsigned, __VA_ARGS__> T> \
  T name##_block(T* address, std::type_identity_t<T> value) {     \
    return name(address, value);                                  \
  }
TND_ATOMIC(atomicAdd, old + value, unsigned long long, float, double)
TND_ATOMIC(atomicSub, old - value, int)
TND_ATOMIC(atomicExch, value, unsigned long long, float)
TND_ATOMIC(atomicMin, value < old ? value : old, unsigned long long, long long)
TND_ATOMIC(atomicMax, value > old ? value : old, unsigned long long, long long)
TND_ATOMIC(atomicAnd, (old & value), unsigned long long, long long)
TND_ATOMIC(atomicOr, old | value, unsigned long long, long long)
TND_ATOMIC(atomicXor, old ^ value, unsigned long long, long long)
#undef TND_ATOMIC

template <emulated_detail::OneOf<int, unsigned, unsigned long long, unsigned short> T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
  return emulated_detail::replace(address, *address == expected ? value : *address);
}
inline unsigned atomicInc(unsigned* address, unsigned most) {
  return emulated_detail::replace(address, *address >= most ? 0 : *address + 1);
}
inline unsigned atomicDec(unsigned* address, unsigned most) {
  return emulated_detail::replace(address, *address == 0 || *address > most ? most : *address - 1);
}

template <class T>
T __ldg(const T* address) {
  return *address;
}

inline int __popc(unsigned bits) { return std::popcount(bits); }
inline int __popcll(unsigned long long bits) { return std::popcount(bits); }
inline int __clz(int bits) { return std::countl_zero(static_cast<unsigned>(bits)); }
inline int __clzll(long long bits) { return std::countl_zero(static_cast<unsigned long long>(bits)); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline uint32_t __umulhi(uint32_t a, uint32_t b) { return static_cast<uint32_t>(uint64_t{a} * b >> 32); }

inline uint64_t __umul64hi(uint64_t a, uint64_t b) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<uint64_t>(Wide{a} * b >> 64);
}

inline int __float_as_int(float x) { return std::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return std::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return std::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return std::bit_cast<double>(x); }

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fmaf_rn(float a, float b, float c) { return fmaf(a, b, c); }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }

// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
