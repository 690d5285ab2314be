#pragma once

#include "ops/compiler/grouping.h"
#include "ops/helpers/params/fused.h"

namespace tandem::internal {

/// A group's elementwise nodes as one loop, which converts and rounds wherever their own kernels would.
struct Fusion {
  /// A value that the host gives the loop.
  struct Scalar {
    DataType type;
    /// The input that it is converted from, or -1 for a constant.
    int input;
    uint64_t bits;
  };

  /// `isNeededLater` says, for the root of each buffer, whether anything reads it after this group.
  Fusion(const Graph& graph, const Group& group, const std::vector<bool>& isNeededLater);

  FusedLoop loop;
  /// Those of the loop's inputs, and of the outputs that it stores.
  std::vector<View> reads;
  std::vector<View> writes;
  std::vector<Scalar> scalars;
};

}  // namespace tandem::internal
