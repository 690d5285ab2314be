// The loop around a formula. The build instantiates it for each family.
#pragma once

#include <utility>

#include "ops/helpers/cpu/simd/target.h"

#ifndef TND_SCALAR_TARGET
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

template <class Formula, class V, class... Pointers>
TND_INLINE auto apply(std::type_identity<V> /*chunk*/, Pointers... inputs) {
  return Formula::apply(load<V>(inputs)...);
}

template <class Formula, class T, class... Pointers>
TND_INLINE auto apply(std::type_identity<Integers<T>> /*chunk*/, Pointers... inputs) {
  using Stored = typename Integers<T>::Stored;
  math::Two<Integers<T>> results;
#pragma omp simd
  for (int i = 0; i < Integers<T>::kCount; ++i) {
    if constexpr (Formula::kOutputs == 2) {
      const auto [first, second] = Formula::applyInteger(static_cast<T>(reinterpret_cast<const Stored*>(inputs)[i])...);
      results.first.lane[i] = first;
      results.second.lane[i] = second;
    } else {
      results.first.lane[i] = Formula::applyInteger(static_cast<T>(reinterpret_cast<const Stored*>(inputs)[i])...);
    }
  }
  if constexpr (Formula::kOutputs == 2) {
    return results;
  } else {
    return results.first;
  }
}

template <class Formula, class V, size_t... kInput>
TND_INLINE void mapChunks(const Run& run, int64_t row, bool stream, std::index_sequence<kInput...> /*inputs*/) {
  const std::byte* in[] = {run.in[kInput] + row * run.rowStride[kInput]...};
  const int64_t step[] = {run.step[kInput]...};
  std::byte* first = run.out[0] + row * run.rowStride[Formula::kInputs];
  std::byte* second = run.out[Formula::kOutputs - 1] + row * run.rowStride[Formula::kInputs + Formula::kOutputs - 1];
  for (int64_t left = run.chunks; left > 0; --left) {
    for (size_t line = 0; stream && line < sizeof(V); line += kCacheLine) prefetchAhead(in[0] + line);
    // A predicate's results go through a tile, so it never streams.
    if constexpr (kTunedForZen4 && requires { requires Formula::kIsPredicate; }) {
      for (size_t line = 0; line < sizeof(V); line += kCacheLine) (prefetchAhead(in[kInput] + line), ...);
    }
    const auto result = apply<Formula>(std::type_identity<V>(), in[kInput]...);
    if constexpr (Formula::kOutputs == 2) {
      storeChunk(first, result.first, stream);
      storeChunk(second, result.second, stream);
    } else {
      storeChunk(first, result, stream);
    }
    ((in[kInput] += step[kInput]), ...);
    first += sizeof(V);
    second += sizeof(V);
  }
}

template <class Formula, class V>
void mapRun(const Run& run) {
  constexpr auto kInputs = std::make_index_sequence<Formula::kInputs>();
  for (int64_t row = 0; row < run.rows; ++row) {
    // A cheap formula of floats would notice a branch in its loop. The others are not worth compiling twice.
    if constexpr (Formula::kCost > 3 || !std::is_class_v<V> || requires { V::kCount; }) {
      mapChunks<Formula, V>(run, row, run.stream, kInputs);
    } else {
      run.stream ? mapChunks<Formula, V>(run, row, true, kInputs) : mapChunks<Formula, V>(run, row, false, kInputs);
    }
  }
}

template <class Formula, class V>
MapKernel kernelOf(int elementBytes) {
  static_assert(sizeof(V) <= Run::kMaxChunkBytes);
  return {mapRun<Formula, V>, Formula::kInputs, Formula::kOutputs, elementBytes, sizeof(V), Formula::kCost};
}

// As many vectors at once as the registers hold. The special functions widen float32, which doubles its count.
template <class Formula, class T>
inline constexpr int kVectors = Formula::kOutputs > 1                    ? 2
                                : Formula::kCost <= 3                    ? 4
                                : Formula::kCost <= 16 || sizeof(T) == 8 ? 2
                                                                         : 1;

template <class Formula, class... Types>
void addFormula(MapKernel (&kernels)[kTypeCount], detail::TypeList<void, Types...> /*integers*/) {
  if constexpr (Formula::kHasFloats) {
    kernels[typeIndex(DataType::FLOAT32)] = kernelOf<Formula, Vector<float, kVectors<Formula, float>>>(sizeof(float));
    kernels[typeIndex(DataType::FLOAT64)] =
        kernelOf<Formula, Vector<double, kVectors<Formula, double>>>(sizeof(double));
  }
  if constexpr (Formula::kHasIntegers) {
    kernels[typeIndex(DataType::BOOL)] = kernelOf<Formula, Integers<bool>>(1);
    ((kernels[typeIndex(dataTypeOf<Types>)] = kernelOf<Formula, Integers<Types>>(sizeof(Types))), ...);
  }
}

template <class... Formulas>
void addFormulas(KernelTable& table, math::Catalogue<Formulas...> /*family*/) {
  (addFormula<Formulas>(table.map[math::AllFormulas::indexOf<Formulas>()], TND_DETAIL_LIST(TND_INTEGER_TYPES){}), ...);
}

template <class Family>
void addFamily(KernelTable& table) {
  addFormulas(table, Family());
}

}  // namespace tandem::internal::TND_TARGET

#define TND_INSTANTIATE_FAMILY(Family) \
  template void tandem::internal::TND_TARGET::addFamily<Family>(tandem::internal::KernelTable&)
