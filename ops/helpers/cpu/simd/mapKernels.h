// The loop around a formula. The build instantiates it for each formula, in a file for each family.
#pragma once

#include <algorithm>
#include <utility>

#include "ops/helpers/cpu/loops/map.h"
#include "ops/helpers/cpu/simd/UsualCaseLoop.h"
#include "ops/helpers/cpu/simd/target.h"
#include "ops/math/Formula.h"

// Users' formulas are built without SLEEF.
#if !defined(TND_SCALAR_TARGET) && !defined(TND_USER_FORMULAS)
#include "ops/helpers/cpu/simd/sleef.h"
#endif

namespace tandem::internal::TND_TARGET {

// Integers need no wrapper: the compiler vectorises a loop over a cache line of them.
template <class T>
struct Integers {
  // A bool array may hold any bytes.
  using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;
  static constexpr int kCount = kCacheLine / sizeof(T);

  alignas(kCacheLine) Stored lane[kCount];
};

template <class V>
TND_INLINE void storeChunk(std::byte* to, const V& value, bool stream) {
  store(to, value, stream);
}

template <class T>
TND_INLINE void storeChunk(std::byte* to, const Integers<T>& chunk, bool stream) {
  TND_UNROLL
  for (size_t at = 0; at < sizeof chunk; at += sizeof(LineOf<double>)) {
    store(to + at, load<LineOf<double>>(reinterpret_cast<const std::byte*>(&chunk) + at), stream);
  }
}

// Applies the formula to one chunk of each input, and stores one chunk of each output.
template <class Formula, class V, size_t... kOutput, class... Pointers>
TND_INLINE void mapChunk(std::type_identity<V> /*chunk*/, std::index_sequence<kOutput...> /*outputs*/,
                         std::byte* const* out, bool stream, Pointers... inputs) {
  const auto result = Formula::apply(load<V>(inputs)...);
  (storeChunk(out[kOutput], math::outputOf<Formula, kOutput>(result), stream), ...);
}

template <class Formula, class T, size_t... kOutput, class... Pointers>
TND_INLINE void mapChunk(std::type_identity<Integers<T>> /*chunk*/, std::index_sequence<kOutput...> /*outputs*/,
                         std::byte* const* out, bool stream, Pointers... inputs) {
  using Stored = typename Integers<T>::Stored;
  Integers<T> results[Formula::kOutputs];
#pragma omp simd
  for (int i = 0; i < Integers<T>::kCount; ++i) {
    if constexpr (Formula::kOutputs == 1) {
      results[0].lane[i] = Formula::applyInteger(static_cast<T>(reinterpret_cast<const Stored*>(inputs)[i])...);
    } else {
      const auto result = Formula::applyInteger(static_cast<T>(reinterpret_cast<const Stored*>(inputs)[i])...);
      ((results[kOutput].lane[i] = math::outputOf<Formula, kOutput>(result)), ...);
    }
  }
  (storeChunk(out[kOutput], results[kOutput], stream), ...);
}

template <class Formula, class V, size_t... kInput, size_t... kOutput>
TND_INLINE void mapChunks(const Run& run, int64_t row, bool stream, std::index_sequence<kInput...> /*inputs*/,
                          std::index_sequence<kOutput...> outputs) {
  const std::byte* in[] = {run.in[kInput] + row * run.rowStride[kInput]...};
  const int64_t step[] = {run.step[kInput]...};
  std::byte* out[] = {run.out[kOutput] + row * run.rowStride[Formula::kInputs + kOutput]...};
  for (int64_t left = run.chunks; left > 0; --left) {
    for (size_t line = 0; stream && line < sizeof(V); line += kCacheLine) {
      // Zen 3's own prefetcher runs too little ahead of a slow loop.
      Formula::kCost > 3 && !kTunedForZen4 ? (prefetchAhead(in[kInput] + line), ...) : prefetchAhead(in[0] + line);
    }
    // A predicate's results go through a tile, so it never streams.
    if constexpr (kTunedForZen4 && requires { requires Formula::kIsPredicate; }) {
      for (size_t line = 0; line < sizeof(V); line += kCacheLine) (prefetchAhead(in[kInput] + line), ...);
    }
    mapChunk<Formula>(std::type_identity<V>(), outputs, out, stream, in[kInput]...);
    ((in[kInput] += step[kInput]), ...);
    ((out[kOutput] += sizeof(V)), ...);
  }
}

template <class Formula, class V>
void mapRun(const Run& run) {
  constexpr auto kInputs = std::make_index_sequence<Formula::kInputs>();
  constexpr auto kOutputs = std::make_index_sequence<Formula::kOutputs>();
  for (int64_t row = 0; row < run.rows; ++row) {
    if constexpr (HasUsualCase<Formula, V>) {
      UsualCaseLoop<Formula, V, std::remove_const_t<decltype(kInputs)>>::run(run, row);
    } else if constexpr (Formula::kCost > 3 || !std::is_class_v<V> || requires { V::kCount; }) {
      // A cheap formula of floats would notice a branch in its loop. The others are not worth compiling twice.
      mapChunks<Formula, V>(run, row, run.stream, kInputs, kOutputs);
    } else {
      run.stream ? mapChunks<Formula, V>(run, row, true, kInputs, kOutputs)
                 : mapChunks<Formula, V>(run, row, false, kInputs, kOutputs);
    }
  }
}

template <class Formula, class V>
MapKernel mapKernelOf(int elementBytes) {
  static_assert(sizeof(V) <= Run::kMaxChunkBytes);
  return {mapRun<Formula, V>, Formula::kInputs, Formula::kOutputs, elementBytes, sizeof(V), Formula::kCost};
}

// As many vectors at once as the registers hold. The special functions widen float32, which doubles its count. The
// longest of them wait for each step, so they gain from more vectors than fit.
template <class Formula, class T>
inline constexpr int kVectors = requires { Formula::kWidens; } ? static_cast<int>(sizeof(T)) / 4
                                : Formula::kOutputs > 1        ? 2
                                : Formula::kCost <= 3          ? 4
                                : Formula::kCost <= 16 || Formula::kCost >= 128 || sizeof(T) == 8 ? 2
                                                                                                  : 1;

template <class Formula, int kLeastVectors = 1>
struct MapKernels {
  template <class T>
  static MapKernel of() {
    if constexpr (std::is_floating_point_v<T> && Formula::kHasFloats) {
      return mapKernelOf<Formula, Vector<T, std::max(kVectors<Formula, T>, kLeastVectors)>>(sizeof(T));
    } else if constexpr (std::is_integral_v<T> && Formula::kHasIntegers) {
      return mapKernelOf<Formula, Integers<T>>(sizeof(T));
    } else {
      return {};
    }
  }

  static MapKernel select(DataType type) { return TND_BUILD_SINGLE_SELECTOR(type, of, (), TND_COMPUTE_TYPES); }
};

/// The entry of a formula in its family's table.
template <class Formula>
constexpr SimdEntry entryOf() {
  return simdEntry<MapKernel, MapKernels<Formula>::select, Formula>();
}

}  // namespace tandem::internal::TND_TARGET
