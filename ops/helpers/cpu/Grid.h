#pragma once

#include <algorithm>
#include <cstdint>

#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/cpu/ThreadTeam.h"

namespace tandem::internal {

/// Cuts the axes of a loop into partitions, numbered with the first axis fastest, and walks them. It turns a
/// partition's number into coordinates once and carries from there.
class Grid {
 public:
  /// Each of the axes must then be set.
  explicit Grid(int rank) : rank_(rank) {}

  void setAxis(int axis, int64_t extent, int64_t step) { axes_[axis] = {extent, step}; }

  int64_t step(int axis) const { return axes_[axis].step; }

  int64_t partitionCount() const {
    int64_t count = 1;
    for (int axis = 0; axis < rank_; ++axis) count *= ceilDiv(axes_[axis].extent, axes_[axis].step);
    return count;
  }

  /// Where a partition starts, and how far it reaches, on each axis.
  struct Partition {
    int64_t start[kMaxRank];
    int64_t extent[kMaxRank];
  };

  /// Calls `visit(partition)` for the partitions numbered [begin, end).
  template <class Visitor>
  void walk(int64_t begin, int64_t end, const Visitor& visit) const {
    Partition partition;
    int64_t rest = begin;
    for (int axis = 0; axis < rank_; ++axis) {
      const int64_t count = rest == 0 ? 1 : ceilDiv(axes_[axis].extent, axes_[axis].step);
      moveTo(partition, axis, rest == 0 ? 0 : rest % count * axes_[axis].step);
      rest = rest == 0 ? 0 : rest / count;
    }
    for (int64_t number = begin; number < end; ++number) {
      visit(partition);
      for (int axis = 0; axis < rank_; ++axis) {
        const int64_t next = partition.start[axis] + axes_[axis].step;
        moveTo(partition, axis, next < axes_[axis].extent ? next : 0);
        if (next < axes_[axis].extent) break;
      }
    }
  }

 private:
  void moveTo(Partition& partition, int axis, int64_t start) const {
    partition.start[axis] = start;
    partition.extent[axis] = std::min(axes_[axis].step, axes_[axis].extent - start);
  }

  int rank_;
  struct {
    int64_t extent;
    int64_t step;
  } axes_[kMaxRank];
};

/// The CPU works on blocks whose columns are axis 0 of a plan and whose rows are axis 1.
inline int blockRank(const LoopPlan& plan) { return std::max(plan.rank, 2); }

/// Moves an axis of the plan inwards.
inline void moveAxis(LoopPlan& plan, int from, int to) {
  std::rotate(plan.axes + to, plan.axes + from, plan.axes + from + 1);
}

/// The innermost axis from `first` on with at least `extent` elements, or else the longest.
inline int findLongAxis(const LoopPlan& plan, int first, int64_t extent) {
  int best = first;
  for (int axis = first; axis < plan.rank && plan.axes[best].extent < extent; ++axis) {
    if (plan.axes[axis].extent > plan.axes[best].extent) best = axis;
  }
  return best;
}

/// The bytes from an operand's first element to the one at `coords`.
inline int64_t offsetAt(const LoopPlan& plan, int operand, const int64_t* coords) {
  int64_t offset = 0;
  for (int axis = 0; axis < blockRank(plan); ++axis) offset += coords[axis] * plan.axes[axis].stride[operand];
  return offset;
}

}  // namespace tandem::internal
