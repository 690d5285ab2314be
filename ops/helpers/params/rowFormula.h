#pragma once

#include "ops/helpers/KernelId.h"
#include "ops/helpers/LoopPlan.h"

namespace tandem::internal {

/// Applies a RowFormula. The plan runs over the first elements of the rows of the inputs, and then of the output, which
/// is its primary operand. Dtypes are converted as for MapParams.
struct RowFormulaParams {
  const KernelId& formula;
  DataType type;
  const LoopPlan& plan;
  int64_t length;
  /// In bytes, for each operand.
  const int64_t* columnStrides;
};

}  // namespace tandem::internal
