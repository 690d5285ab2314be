#include "ops/helpers/cpu/SumLayout.h"

#include <algorithm>
#include <utility>

namespace tandem::internal {
namespace {

// A partition reads about this many elements in a row, and has at most this many accumulators.
constexpr int64_t kPartitionRun = 16384;
constexpr int64_t kMaxTile = 4096;
// Cutting further than this gains no parallelism, as sums are bound by memory.
constexpr int64_t kEnoughPartitions = 64;
constexpr int64_t kMinPartitionWork = 2 * kWorkPerThread;

// How many accumulators may be added up at the end, on one thread.
int64_t maxPartials(const LoopPlan& plan) { return std::max<int64_t>(1 << 16, plan.length / 256); }

bool keeps(const LoopPlan& plan, SumTerm term, int axis) { return plan.axes[axis].stride[term.target] != 0; }

// Dense accumulators for `extents` of the kept axes.
Reduction reductionOver(const LoopPlan& plan, SumTerm term, const int64_t* extents) {
  Reduction reduction;
  reduction.term = term;
  reduction.count = 1;
  for (int axis = 0; axis < blockRank(plan); ++axis) {
    reduction.stride[axis] =
        keeps(plan, term, axis) ? std::exchange(reduction.count, reduction.count * extents[axis]) : 0;
  }
  return reduction;
}

// The primary should vary along the outermost axis, so that a partition is one piece of memory.
bool secondIsPrimary(const LoopPlan& plan, SumTerm first, SumTerm second) {
  const int64_t firstLength = targetLength(plan, first.target);
  const int64_t secondLength = targetLength(plan, second.target);
  if (firstLength == plan.length || secondLength == plan.length) return firstLength == plan.length;
  if (std::max(firstLength, secondLength) > SumLayout::kMaxSecondary) return secondLength > firstLength;
  return !keeps(plan, first, plan.rank - 1);
}

}  // namespace

SumLayout::SumLayout(LoopPlan& plan, List<SumTerm> terms, int64_t narrow) : partitions(blockRank(plan)) {
  if (plan.axes[0].extent < narrow) moveAxis(plan, findLongAxis(plan, 0, 4 * narrow), 0);
  if (plan.axes[0].extent * plan.axes[1].extent < 8 * narrow) moveAxis(plan, findLongAxis(plan, 1, 4 * narrow), 1);
  const bool swapped = terms.size() == 2 && secondIsPrimary(plan, terms[0], terms[1]);
  const SumTerm main = terms[swapped ? 1 : 0];

  int64_t whole[kMaxRank];
  int64_t tile[kMaxRank];
  int64_t run = 1;
  int64_t tileCount = 1;
  for (int axis = 0; axis < blockRank(plan); ++axis) {
    whole[axis] = tile[axis] = plan.axes[axis].extent;
    if (keeps(plan, main, axis)) {
      // Short axes stay whole where they can: they are the innermost in memory if the block was transposed.
      const int64_t wanted = axis == 1 && whole[1] < narrow ? whole[1] : std::max<int64_t>(kPartitionRun / run, 1);
      const int64_t room =
          axis == 0 && keeps(plan, main, 1) && whole[1] < narrow ? kMaxTile / narrow : kMaxTile / tileCount;
      tile[axis] = std::min({whole[axis], wanted, room});
      // A few partitions are made equal, and even in number, so that threads share them fairly.
      if (const int64_t pieces = ceilDiv(whole[axis], tile[axis]); axis > 0 && pieces > 1 && pieces < 16)
        tile[axis] = ceilDiv(whole[axis], roundUp(pieces, 2));
      tileCount *= tile[axis];
    }
    run *= tile[axis];
    partitions.setAxis(axis, whole[axis], tile[axis]);
  }
  primary = reductionOver(plan, main, tile);
  partitionCount = groups = partitions.partitionCount();

  if (terms.size() == 2) {
    const SumTerm other = terms[swapped ? 0 : 1];
    if (targetLength(plan, other.target) == plan.length) {
      product = other;
    } else {
      secondary = reductionOver(plan, other, whole);
      const int64_t affordable = std::max<int64_t>(maxPartials(plan) / secondary->count, 2);
      groups = std::clamp<int64_t>(plan.length / kMinPartitionWork, 1,
                                   std::min({partitionCount, kEnoughPartitions, affordable}));
      return;
    }
  }

  const int64_t parts =
      std::min({kEnoughPartitions, plan.length / kMinPartitionWork, maxPartials(plan) / tileCount}) / partitionCount;
  if (parts < 2) return;
  // The outermost summed axis that is long enough to cut evenly, or else the longest.
  for (int axis = plan.rank - 1;
       axis >= 0 && (cutAxis < 0 || (whole[cutAxis] < 4 * parts && whole[cutAxis] % parts != 0)); --axis) {
    if (!keeps(plan, main, axis) && (cutAxis < 0 || whole[axis] > whole[cutAxis])) cutAxis = axis;
  }
  partitions.setAxis(cutAxis, whole[cutAxis], roundUp(ceilDiv(whole[cutAxis], parts), cutAxis == 0 ? 128 : 1));
  partitionCount = groups = partitions.partitionCount();
}

}  // namespace tandem::internal
