#pragma once

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// Computes a dense operand piece by piece, as a CPU reduction comes to need it, so that it is never stored whole.
class InputSource {
 public:
  /// Returns the rough time for an element, against an addition's.
  virtual int cost() const = 0;
  /// Makes room for so many threads.
  virtual void start(int threads) = 0;
  /// Writes `count` elements from number `first` on. Each element must be asked for exactly once. It does not throw.
  virtual void produce(int thread, int64_t first, int64_t count, std::byte* to) = 0;

 protected:
  ~InputSource() = default;
};

}  // namespace tandem::internal
