#pragma once

#include <cstdint>
#include <optional>

#include "ops/helpers/Helpers.h"
#include "ops/helpers/cpu/Grid.h"

namespace tandem::internal {

/// A term that sums over some axis, with the layout of its accumulators.
struct Reduction {
  SumTerm term;
  int64_t count;
  /// In accumulators; 0 on the axes that are summed over.
  int64_t stride[kMaxRank];
};

/// How the loop of Helpers::sum is cut into boxes. The cuts depend on the plan alone and sums are combined in the order
/// of the boxes, so a result has the same bits on any number of threads.
///
/// Each box covers a tile of the primary target and has accumulators for just that tile. Where that gives too few
/// boxes, one summed axis is cut too, and the parts are added up at the end. If the other target is also a sum, it is
/// the smaller one, and each group of boxes has accumulators for all of it.
struct SumLayout {
  /// Reorders the plan's axes. With fewer than `narrow` columns, a block is turned so that its vectors run along a
  /// longer axis.
  SumLayout(LoopPlan& plan, List<SumTerm> terms, int64_t narrow);

  /// A smaller second target than this keeps the groups' accumulators small beside the input.
  static constexpr int64_t kMaxSecondary = 1 << 15;

  /// The other term, if it sums over nothing.
  std::optional<SumTerm> product;
  /// The summed axis that is cut, or -1.
  int cutAxis = -1;
  /// The runs of boxes that threads share out.
  int64_t groups;
  int64_t boxCount;
  Grid boxes;

  Reduction primary;
  std::optional<Reduction> secondary;
};

}  // namespace tandem::internal
