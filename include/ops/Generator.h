#pragma once

#include <cstdint>
#include <memory>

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
  explicit Generator(int64_t seed, int64_t counter = 0);
  /// A copy has a counter of its own.
  Generator(const Generator& other);
  Generator& operator=(const Generator& other);
  ~Generator() = default;

  /// Returns a Draw, and advances the counter. Each replay of a compiled function does so again.
  Draw next();
  /// Returns what next() will. A Generator made from it carries on from here.
  Draw state() const;
  /// Returns an independent generator, whose seed is this one's next draw.
  Generator split();

 private:
  // A compiled function holds it too.
  std::shared_ptr<Draw> state_;
};

}  // namespace tandem
