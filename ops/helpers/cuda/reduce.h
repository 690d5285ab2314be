#pragma once

#include "ops/helpers/LoopPlan.h"

namespace tandem::internal::cuda {

/// Sums operand 0 into operand 1 with the kernels of the other reductions, which have vector loads for integers and for
/// lines of any length and alignment. Returns false, with nothing done, if the elements must first be rounded to
/// `type`.
bool sumsAsReduction(const LaunchContext& context, const LoopPlan& plan, DataType type);

}  // namespace tandem::internal::cuda
