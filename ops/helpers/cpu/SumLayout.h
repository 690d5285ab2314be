#pragma once

#include <cstdint>
#include <optional>

#include "ops/helpers/cpu/Grid.h"
#include "ops/helpers/params/sum.h"

namespace tandem::internal {

/// A term that sums over some axis, with the layout of its accumulators.
struct Reduction {
  SumTerm term;
  int64_t count;
  /// In accumulators; 0 on the axes that are summed over.
  int64_t stride[kMaxRank];
};

/// How the loop of Helpers::sum is cut into partitions. The cuts depend on the plan alone and sums are combined in the
/// order of the partitions, so a result has the same bits on any number of threads.
///
/// Each partition covers a tile of the primary target and has accumulators for just that tile. Where that gives too few
/// partitions, one summed axis is cut too, and the parts are added up at the end. If the other target is also a sum, it
/// is the smaller one, and each group of partitions has accumulators for all of it.
struct SumLayout {
  /// Reorders the plan's axes. With fewer than `narrow` columns, a block is transposed so that its vectors run along a
  /// longer axis.
  SumLayout(LoopPlan& plan, List<SumTerm> terms, int64_t narrow);

  /// A smaller second target than this keeps the groups' accumulators small beside the input.
  static constexpr int64_t kMaxSecondary = 1 << 15;

  /// The other term, if it sums over nothing.
  std::optional<SumTerm> product;
  /// The summed axis that is cut, or -1.
  int cutAxis = -1;
  /// The runs of partitions that threads divide among themselves.
  int64_t groups;
  int64_t partitionCount;
  Grid partitions;

  Reduction primary;
  std::optional<Reduction> secondary;
};

}  // namespace tandem::internal
