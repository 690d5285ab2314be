#pragma once

#include <optional>

#include "ops/helpers/params/scan.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {

struct ScanOptions {
  ScanOp op;
  /// Each sum or product leaves out its own element.
  bool exclusive = false;
  bool reverse = false;
};

/// Writes the scan of x along an axis, or without one, of all its elements in C order. A maximum takes no uint64.
void scanInto(const NDArray& x, std::optional<int> axis, ScanOptions options, const NDArray& out);

}  // namespace tandem::internal
