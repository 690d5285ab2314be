// The files in this folder are compiled once for each instruction set, with TND_TARGET as their namespace. Each sees
// Vector<T, N>: N hardware vectors of floats or doubles as one lane type for the formulas. On the scalar target it is
// T.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "ops/helpers/cpu/loops/Block.h"
#include "ops/helpers/cpu/simdRegistry.h"
#include "ops/helpers/typeLists.h"
#include "ops/math/Formula.h"

#ifndef TND_SCALAR_TARGET
#include "ops/helpers/cpu/simd/Pack.h"
#endif

// Before a loop whose steps do not depend on each other. The second form keeps a short loop from being unrolled before
// it is vectorised.
#ifdef __clang__
#define TND_INDEPENDENT
#define TND_INDEPENDENT_ROLLED
#else
#define TND_INDEPENDENT _Pragma("GCC ivdep")
#define TND_INDEPENDENT_ROLLED _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

namespace tandem::internal::TND_TARGET {

#ifdef TND_SCALAR_TARGET
template <class T, int kVectors>
using Vector = T;
#else
template <class T, int kVectors>
using Vector = Pack<T, kVectors>;
#endif

/// A cache line of T, or on the scalar target one T.
template <class T>
using LineOf = Vector<T, kCacheLine / sizeof(Vector<T, 1>)>;

/// Four of T on every target, for loops whose order of operations must not depend on the width of a vector.
template <class T>
using Four [[gnu::vector_size(4 * sizeof(T))]] = T;

template <class V>
inline constexpr int kLanes = sizeof(V) / sizeof(math::ScalarOf<V>);  // NOLINT(bugprone-sizeof-expression)

template <class V>
TND_INLINE V load(const void* from) {
  if constexpr (std::is_arithmetic_v<V>) {
    V value;
    std::memcpy(&value, from, sizeof value);
    return value;
  } else {
    return V::load(static_cast<const math::ScalarOf<V>*>(from));
  }
}

/// A streamed store bypasses the cache, and must be aligned to a hardware vector.
template <class V>
TND_INLINE void store(void* to, V value, bool stream = false) {
  if constexpr (std::is_arithmetic_v<V>) {
    std::memcpy(to, &value, sizeof value);
  } else {
    value.store(static_cast<math::ScalarOf<V>*>(to), stream);
  }
}

/// Asks for the line a page ahead. It keeps memory busy while a loop computes, or turns to data that it has in the
/// cache.
TND_INLINE void prefetchAhead(const void* address) {
  __builtin_prefetch(static_cast<const std::byte*>(address) + 4096, 0, 2);
}

/// Where processors want opposite things of memory, the AVX-512 kernels follow Zen 4 and the others Zen 3.
#ifdef __AVX512F__
inline constexpr bool kTunedForZen4 = true;
#else
inline constexpr bool kTunedForZen4 = false;
#endif

/// A load that the compiler does not move past another such. Zen 4's prefetcher wants lines in order.
template <class V>
TND_INLINE V loadInOrder(const void* from) {
  V value = load<V>(from);
#ifdef __AVX512F__
  if constexpr (!std::is_arithmetic_v<V>) asm volatile("" : "+v"(value.part[0].raw));
#endif
  return value;
}

}  // namespace tandem::internal::TND_TARGET

/// Defines the table of a file's vector loops. `file` is its name, from which the build makes the list of all tables.
#define TND_SIMD_TABLE(file, ...) extern constinit const SimdEntry file##Table[] = {__VA_ARGS__ __VA_OPT__(, ){}}
