#pragma once

#include <cstdint>

#include "../array/platform.h"

namespace tandem {

/// Names one call's random numbers. The same Draw makes the same values on any thread count and device, and two calls
/// that should be independent need different ones.
struct Draw {
  int64_t seed;
  int64_t counter;
};

/// A seed, and a counter that advances. Threads that share one never get the same Draw, but in no fixed order: for
/// repeatable results give each a split of its own.
class TND_API Generator {
 public:
  explicit Generator(int64_t seed, int64_t counter = 0) : state_{seed, counter} {}

  /// Returns a Draw, and advances the counter.
  Draw next() { return {state_.seed, __atomic_fetch_add(&state_.counter, 1, __ATOMIC_RELAXED)}; }
  /// Returns what next() will. A Generator made from it carries on from here.
  Draw state() const { return {state_.seed, __atomic_load_n(&state_.counter, __ATOMIC_RELAXED)}; }
  /// Returns an independent generator, whose seed is this one's next draw.
  Generator split();

 private:
  Draw state_;
};

}  // namespace tandem
