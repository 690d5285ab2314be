// Formulas and copies of complex arrays, as launches on views of their parts. So the kernels, the tracer and fused
// loops know only real dtypes.
#pragma once

#include "ops/dispatch/launch.h"

namespace tandem::internal {

/// launchFormula, where `type` is complex.
void launchFormulaOnParts(const LaunchContext& context, const KernelId& formula, DataType type,
                          List<const NDArray*> inputs, List<const NDArray*> outputs);

/// launchCopy, where any of the three dtypes is complex.
void launchCopyOnParts(const NDArray& from, DataType type, const NDArray& to);

}  // namespace tandem::internal
