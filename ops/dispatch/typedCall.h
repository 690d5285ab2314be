// What the generated typed calls in ops/calls/ are made of.
#pragma once

#include <tandem/ops/Out.h>

#include <optional>
#include <vector>

#include "ops/schema/BoundCall.h"
#include "ops/schema/builtInOps.h"

namespace tandem::internal {

/// Runs an op that has one output, and returns that as a new array.
NDArray callForNew(const DeclarableOp& op, List<const NDArray*> inputs, const Arguments& arguments = kNoArguments);

/// Runs such an op into `out`.
void callInto(const NDArray& out, const DeclarableOp& op, List<const NDArray*> inputs,
              const Arguments& arguments = kNoArguments);

/// Does one or the other.
NDArray callForOne(ops::Out out, const DeclarableOp& op, List<const NDArray*> inputs,
                   const Arguments& arguments = kNoArguments);

/// Runs an op that has several outputs, and returns them all. With no `outs`, all are new arrays.
std::vector<NDArray> callForAll(List<ops::Out> outs, const DeclarableOp& op, List<const NDArray*> inputs,
                                const Arguments& arguments = kNoArguments);

/// Returns the required inputs, followed by the optional ones that were given. Throws BAD_ARGUMENTS unless those are
/// the first ones.
ArrayPointers withOptional(const DeclarableOp& op, ArrayPointers inputs, List<const std::optional<NDArray>*> optional);

}  // namespace tandem::internal
