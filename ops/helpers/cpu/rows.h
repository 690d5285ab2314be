#pragma once

#include "ops/helpers/jobs.h"

namespace tandem::internal {

/// One row of a job, for the CPU's kernel.
struct RowJob : Rows {
  /// Room for a row in whole cache lines, and whether to write past the cache.
  std::byte* work = nullptr;
  bool stream = false;
};

}  // namespace tandem::internal
