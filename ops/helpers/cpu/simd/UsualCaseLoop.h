// The loop around a formula that has a short form for its usual arguments. One unusual lane would send a whole vector
// down the long form, after a mispredicted branch. So a stretch's unusual elements are gathered, and computed together.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "ops/helpers/cpu/loops/map.h"
#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {

template <class Formula, class V>
concept HasUsualCase =
    std::is_class_v<V> && !requires { V::kCount; } && math::kIsSingle<V> && requires(V x) { Formula::isUsual(x); };

template <class Formula, class V, class Inputs>
class UsualCaseLoop;

template <class Formula, class V, size_t... kInput>
class UsualCaseLoop<Formula, V, std::index_sequence<kInput...>> {
 public:
  TND_INLINE static void run(const Run& run, int64_t row) {
    Cursor at{{run.in[kInput] + row * run.rowStride[kInput]...},
              {run.step[kInput]...},
              run.out[0] + row * run.rowStride[Formula::kInputs],
              run.stream};
    for (int64_t left = run.chunks; left > 0;) {
      for (; left > 0 && all(Formula::isUsual(load<V>(at.in[0]))); --left, at.skip(1)) {
        // Zen 4 is faster with its own prefetcher alone.
        if constexpr (!kTunedForZen4) at.prefetch(0);
        const V result = Formula::applyUsual(load<V>(at.in[kInput])...);
        storeOrRedo(at, result, result);
      }
      if (left == 0) break;
      const int64_t chunks = std::min(left, kStretch / kLanes<V>);
      mapMixed(at, chunks);
      at.skip(chunks);
      left -= chunks;
    }
  }

 private:
  // In elements.
  static constexpr int64_t kStretch = 2048;

  struct Cursor {
    const std::byte* in[sizeof...(kInput)];
    int64_t step[sizeof...(kInput)];
    std::byte* out;
    bool stream;

    TND_INLINE void skip(int64_t chunks) {
      ((in[kInput] += chunks * step[kInput]), ...);
      out += chunks * sizeof(V);
    }

    // `further` is in bytes, beyond the usual distance.
    TND_INLINE void prefetch(int64_t further) const {
      for (size_t line = 0; stream && line < sizeof(V); line += kCacheLine)
        (prefetchAhead(in[kInput] + line + further), ...);
    }

    TND_INLINE float element(size_t input, uint32_t index) const {
      return load<float>(in[input] + index / kLanes<V> * step[input] + index % kLanes<V> * sizeof(float));
    }
  };

  // A stretch is scanned at once, so it is fetched while the last one is computed.
  static constexpr int64_t kToNextStretch = kStretch * sizeof(float) / 2;

  template <class... Pointers>
  TND_RARE static void mapInFull(void* out, bool stream, Pointers... inputs) {
    store(out, Formula::apply(load<V>(inputs)...), stream);
  }

  // `usual` has the results that applyUsual gave, and ordinary numbers in the other lanes.
  TND_INLINE static void storeOrRedo(const Cursor& at, V result, V usual) {
    if constexpr (requires { Formula::kLeastUsualResult; }) {
      if (!all(abs(usual) > V(Formula::kLeastUsualResult))) [[unlikely]]
        return mapInFull(at.out, at.stream, at.in[kInput]...);
    }
    store(at.out, result, at.stream);
  }

  TND_RARE static void mapMixed(Cursor at, int64_t chunks) {
    uint64_t marks[kStretch / 64] = {};
    int64_t count = 0;
    for (size_t chunk = 0; std::cmp_less(chunk, chunks); ++chunk) {
      const uint64_t bits = bitsOf(!Formula::isUsual(load<V>(at.in[0] + chunk * at.step[0])));
      marks[chunk * kLanes<V> / 64] |= bits << chunk * kLanes<V> % 64;
      count += std::popcount(bits);
    }
    if (count == 0 || 3 * count > chunks * kLanes<V> || chunks == 1) {
      for (; chunks > 0; --chunks, at.skip(1)) {
        at.prefetch(kToNextStretch);
        mapInFull(at.out, at.stream, at.in[kInput]...);
      }
      return;
    }

    // Only the marked elements are set, and only they are selected.
    alignas(kCacheLine) float unusual[kStretch];
    mapMarked(at, marks, unusual);
    for (const float* from = unusual; chunks > 0; --chunks, from += kLanes<V>, at.skip(1)) {
      at.prefetch(kToNextStretch);
      const auto isUsual = Formula::isUsual(load<V>(at.in[0]));
      const V result = Formula::applyUsual(load<V>(at.in[kInput])...);
      storeOrRedo(at, select(isUsual, result, load<V>(from)), select(isUsual, result, V(1)));
    }
  }

  // Sets results[i] for each marked i. The last one is repeated to fill a vector.
  TND_INLINE static void mapMarked(const Cursor& at, const uint64_t* marks, float* results) {
    int32_t places[kStretch / 2];
    int64_t count = 0;
    for (int word = 0; word < kStretch / 64; ++word) {
      uint64_t bits = marks[word];
      int32_t* next = places + count;
      count += std::popcount(bits);
      // Steps of a fixed size overshoot, which costs less than a loop whose end is unpredictable. The top bit
      // keeps the compiler from branching on whether any is left.
      do {
        TND_UNROLL
        for (int i = 0; i < 6; ++i, bits &= bits - 1) *next++ = 64 * word + std::countr_zero(bits | uint64_t{1} << 63);
      } while (bits != 0);
    }
    const int64_t padded = (count + kLanes<V> - 1) / kLanes<V> * kLanes<V>;
    std::fill_n(places + count, kLanes<V>, places[count - 1]);
    alignas(kCacheLine) float gathered[sizeof...(kInput)][kStretch / 2];
    for (int64_t i = 0; i < padded; ++i) ((gathered[kInput][i] = at.element(kInput, places[i])), ...);
    for (int64_t i = 0; i < padded; i += kLanes<V>) mapInFull(gathered[0] + i, false, (gathered[kInput] + i)...);
    for (int64_t i = 0; i < count; ++i) results[places[i]] = gathered[0][i];
  }
};

}  // namespace tandem::internal::TND_TARGET
