#pragma once

#include <optional>

#include "ops/launchers/arrays.h"

namespace tandem::internal {

struct ScanOptions {
  /// Products, and not sums.
  bool product;
  /// Each result leaves out its own element.
  bool exclusive;
  bool reverse;
};

/// Writes the running sums or products of x along an axis, or without one, of all its elements in C order.
void scanInto(const NDArray& x, std::optional<int> axis, ScanOptions options, const NDArray& out);

}  // namespace tandem::internal
