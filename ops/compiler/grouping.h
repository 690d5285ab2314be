#pragma once

#include <set>

#include "ops/compiler/Traversal.h"

namespace tandem::internal {

/// Nodes that run as one step: elementwise ones that share a loop, any other one, or a reduction and the elementwise
/// ones that feed it.
struct Group {
  /// In the order in which they run.
  std::vector<const Node*> elementwise;
  const Node* other = nullptr;
  /// Each axis of the loop ends after one of these numbers of elements. Each divides the next.
  std::set<int64_t> cuts;
};

/// Returns the steps of a graph. With `fusesOnDevices` false, only the CPU's nodes share steps.
std::vector<Group> groupNodes(const Graph& graph, bool fusesOnDevices);

}  // namespace tandem::internal
