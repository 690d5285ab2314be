#pragma once

#include "ops/helpers/KernelId.h"
#include "ops/helpers/LoopPlan.h"

namespace tandem::internal {

/// Applies a formula of ops/math/formulas/ to each element. The plan has the inputs and then the outputs, of which the
/// first is its primary operand. Inputs are converted to `type`, and results are rounded to it before they are
/// converted to their output's dtype.
struct MapParams {
  const KernelId& formula;
  DataType type;
  LoopPlan& plan;
};

/// Copies operand 0 to operand 1, which is the primary operand, converting it to `type` on the way.
struct CopyParams {
  DataType type;
  LoopPlan& plan;
};

}  // namespace tandem::internal
