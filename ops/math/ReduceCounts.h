#pragma once

namespace tandem::math {

/// What a reducer is told when it finishes.
struct ReduceCounts {
  /// The elements that went into each result.
  double count = 1;
  /// What a variance's sum of squares is divided by, and whether its square root is wanted.
  double divisor = 1;
  bool root = false;
};

}  // namespace tandem::math
