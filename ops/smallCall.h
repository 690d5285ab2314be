#pragma once

#include "ops/Invocation.h"

namespace tandem::internal {

/// A short cut for the commonest small call: one formula, on dense host arrays that all have the same shapeInfo, of
/// float32 or float64. Every step of the framework is then trivial, and together they would cost more than the work.
/// For any other call it does nothing and gives false.
bool trySmallCall(const OpDeclaration& op, List<const NDArray*> inputs, List<const NDArray*> outputs,
                  const Arguments& arguments);

}  // namespace tandem::internal
