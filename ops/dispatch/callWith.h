#pragma once

#include <tandem/ops/DeclarableOp.h>

#include "ops/schema/Arguments.h"

namespace tandem::internal {

/// DeclarableOp::evaluate and execute, for a binding that has matched some arguments by name. They copy no handle.
TND_API std::vector<NDArray> evaluateWith(const DeclarableOp& op, List<const NDArray*> inputs,
                                          const Arguments& arguments, std::optional<LaunchContext> context);
TND_API void executeWith(const DeclarableOp& op, List<const NDArray*> inputs, List<const NDArray*> outputs,
                         const Arguments& arguments, std::optional<LaunchContext> context);

/// The same as evaluateWith for an op of one output.
TND_API NDArray evaluateOne(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments,
                            const LaunchContext& context);

/// Has `check` called before ops, so that it can stop a long series of them by throwing. It is left out of the shortest
/// calls, and of those into a given output, which may be one step of writing a result.
TND_API void setInterruptCheck(void (*check)());
/// Calls that function, if there is one.
void checkForInterrupt();

}  // namespace tandem::internal
