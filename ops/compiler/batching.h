// How ops run on all the members of a batch at once.
#pragma once

#include "ops/compiler/Graph.h"

namespace tandem::internal {

/// Returns a view that repeats an array along a new first axis.
NDArray withBatchAxis(const NDArray& array, int64_t batch);

/// Calls a recorded op with other inputs and arguments, and returns each output that is not skipped. `outs` has the
/// outputs that its caller gave; if it is empty, all are new.
Arrays callAgain(const RecordedCall& recorded, List<NDArray> inputs, const OwnedArguments& arguments,
                 List<NDArray> outs = {});

/// Returns the op's outputs for a batch, as new arrays; or nothing if it has no rule for this call. The reads that are
/// batched have the batch's axis first, and so do the results.
std::optional<Arrays> callOnBatch(const Node& node, const Arrays& reads, const std::vector<bool>& isBatched,
                                  int64_t batch);

}  // namespace tandem::internal
