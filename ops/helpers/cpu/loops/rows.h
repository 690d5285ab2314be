#pragma once

#include "ops/helpers/cpu/loops/Block.h"
#include "ops/helpers/params/rows.h"

namespace tandem::internal {

/// One row of a normalisation.
struct OneRow : RowParams {
  /// Room for a row in whole cache lines, and whether to write past the cache.
  std::byte* work = nullptr;
  bool stream = false;
};

/// It is selected by a member of TND_COMPUTE_FLOAT_TYPES.
struct RowKernel {
  using Select = RowKernel (*)(DataType);

  void (*run)(const OneRow&);
};

}  // namespace tandem::internal
