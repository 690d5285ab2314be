// Rearranging the lanes of one hardware vector of floats or doubles. On the scalar target there is nothing to move.
#pragma once

#include <utility>

#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {

/// Returns the vector whose lane i is lane kSource(i) of a and b, which are counted as one list.
template <auto kSource, class V>
TND_INLINE V shuffled(V a, V b) {
  if constexpr (std::is_arithmetic_v<V>) {
    return kSource(0) == 0 ? a : b;
  } else {
    [&]<int... kLane>(std::integer_sequence<int, kLane...>) __attribute__((always_inline)) {
      a.part[0].raw = __builtin_shufflevector(a.part[0].raw, b.part[0].raw, kSource(kLane)...);
    }(std::make_integer_sequence<int, kLanes<V>>());
    return a;
  }
}

template <class V>
TND_INLINE V reversed(V x) {
  return shuffled<[](int lane) { return kLanes<V> - 1 - lane; }>(x, x);
}

/// Returns the even or the odd lanes of a and then b.
template <int kOdd, class V>
TND_INLINE V unzipped(V a, V b) {
  return shuffled<[](int lane) { return 2 * lane + kOdd; }>(a, b);
}

/// Within each group of lanes, takes units from a and b in turn: from the group's first half, or its second.
template <int kHalf, int kUnit, int kGroup, class V>
TND_INLINE V zipped(V a, V b) {
  return shuffled<[](int lane) {
    const int unit = lane % kGroup / kUnit + kHalf * kGroup / kUnit;
    return unit % 2 * kLanes<V> + lane / kGroup * kGroup + unit / 2 * kUnit + lane % kUnit;
  }>(a, b);
}

/// Transposes the squares of units in each group of lanes, of rows that are kStep apart. Zipping row i with row
/// i + n / 2, log2(n) times over, does that.
template <int kUnit, int kGroup, int kStep, class V>
TND_INLINE void transposeUnits(V* rows) {
  constexpr int kSide = kGroup / kUnit;
  TND_UNROLL
  for (int width = 1; width < kSide; width *= 2) {
    V mixed[kSide];
    TND_UNROLL
    for (ptrdiff_t i = 0; i < kSide / 2; ++i) {
      mixed[2 * i] = zipped<0, kUnit, kGroup>(rows[i * kStep], rows[(i + kSide / 2) * kStep]);
      mixed[2 * i + 1] = zipped<1, kUnit, kGroup>(rows[i * kStep], rows[(i + kSide / 2) * kStep]);
    }
    TND_UNROLL
    for (ptrdiff_t i = 0; i < kSide; ++i) rows[i * kStep] = mixed[i];
  }
}

/// Transposes as many vectors as one has lanes: first inside each 16 bytes, where shuffles are cheapest.
template <class V>
TND_INLINE void transposeVectors(V (&rows)[kLanes<V>]) {
  if constexpr (!std::is_arithmetic_v<V>) {
    constexpr int kBlock = 16 / sizeof(math::ScalarOf<V>);
    TND_UNROLL
    for (int first = 0; first < kLanes<V>; first += kBlock) transposeUnits<1, kBlock, 1>(rows + first);
    TND_UNROLL
    for (int first = 0; first < kBlock; ++first) transposeUnits<kBlock, kLanes<V>, kBlock>(rows + first);
  }
}

/// Reads a vector's worth of complex numbers, and parts them.
template <class V>
TND_INLINE void loadParts(const std::byte* from, V& re, V& im) {
  const V low = load<V>(from);
  const V high = load<V>(from + sizeof(V));
  re = unzipped<0>(low, high);
  im = unzipped<1>(low, high);
}

template <class V>
TND_INLINE void storeParts(std::byte* to, V re, V im) {
  store(to, zipped<0, 1, kLanes<V>>(re, im));
  store(to + sizeof(V), zipped<1, 1, kLanes<V>>(re, im));
}

}  // namespace tandem::internal::TND_TARGET
