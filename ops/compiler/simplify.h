#pragma once

#include "ops/compiler/Graph.h"

namespace tandem::internal {

/// Removes the nodes that nothing depends on.
void removeDeadNodes(Graph& graph);

/// Removes dead and repeated work and needless copies, and moves a bias and an activation into their product. No value
/// changes by a bit.
void simplify(Graph& graph);

}  // namespace tandem::internal
