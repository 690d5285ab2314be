#pragma once

#include <tandem/ops/DeclarableOp.h>

#include "ops/schema/Arguments.h"

namespace tandem::internal {

/// DeclarableOp::evaluate and execute, for a binding that has matched some arguments by name.
TND_API std::vector<NDArray> evaluateWith(const DeclarableOp& op, List<NDArray> inputs, const Arguments& arguments,
                                          std::optional<LaunchContext> context);
TND_API void executeWith(const DeclarableOp& op, List<NDArray> inputs, List<NDArray> outputs,
                         const Arguments& arguments, std::optional<LaunchContext> context);

/// The same as evaluateWith for an operator: an op of one output and no arguments. It copies no handle.
TND_API NDArray evaluateOperator(const DeclarableOp& op, List<const NDArray*> inputs, const LaunchContext& context);

}  // namespace tandem::internal
