#pragma once

#include <tandem/array/DataType.h>
#include <tandem/array/shape.h>

#include <algorithm>

namespace tandem::internal {

/// A forward transform sums with exp(-2 pi i j k / n), and an inverse one with the conjugate. Of a real line's spectrum
/// only the first n / 2 + 1 values are stored.
enum class FourierKind : uint8_t { FORWARD, INVERSE, FROM_REAL, TO_REAL };

inline constexpr int64_t kMaxFourierLength = int64_t{1} << 30;

/// Returns the least length from this one up that is a multiple of `unit`, and otherwise has only the factors 2, 3
/// and 5.
inline int64_t nextFastLength(int64_t length, int64_t unit) {
  int64_t best = INT64_MAX;
  for (int64_t fives = unit; fives < 5 * std::max(length, unit); fives *= 5) {
    for (int64_t threes = fives; threes < 5 * std::max(length, unit); threes *= 3) {
      int64_t candidate = threes;
      while (candidate < length) candidate *= 2;
      best = std::min(best, candidate);
    }
  }
  return best;
}

/// On the CPU: transforms along the last of `extents`, and scales. `from` and `to` are the same lines, or do not
/// overlap. A real line has an even length. TO_REAL ignores the imaginary parts of the first and the last value.
struct FourierParams {
  FourierKind kind;
  /// That of a real number: float32 or float64.
  DataType type;
  double scale;
  /// The last is n.
  Shape extents;
  const std::byte* from;
  std::byte* to;
  /// In bytes.
  Shape fromStrides;
  Shape toStrides;
};

/// On a device: a batch of transforms over up to three axes of arrays that are dense in C order, without scaling.
/// TO_REAL overwrites `from`, whose values must be those of a real array's spectrum.
struct DenseFourierParams {
  FourierKind kind;
  DataType type;
  int64_t batch;
  Shape lengths;
  std::byte* from;
  std::byte* to;
};

}  // namespace tandem::internal
