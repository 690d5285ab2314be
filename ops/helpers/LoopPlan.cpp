#include "ops/helpers/LoopPlan.h"

#include <algorithm>
#include <cstdlib>

#include "array/Coherence.h"
#include "array/layout.h"
#include "array/typeTable.h"

namespace tandem::internal {
namespace {

using Axis = LoopPlan::Axis;

// The primary operand's broadcast axes go outermost, where repeating costs least.
bool belongsInside(const Axis& a, const Axis& b, int primary) {
  if (a.stride[primary] != b.stride[primary]) {
    return b.stride[primary] == 0 || (a.stride[primary] != 0 && a.stride[primary] < b.stride[primary]);
  }
  for (int operand = 0; operand < LoopPlan::kMaxOperands; ++operand) {
    const int64_t first = std::abs(a.stride[operand]);
    const int64_t second = std::abs(b.stride[operand]);
    if (first != 0 && second != 0 && first != second) return first < second;
  }
  return false;
}

bool continues(const Axis& inner, const Axis& outer) {
  for (int operand = 0; operand < LoopPlan::kMaxOperands; ++operand) {
    if (outer.stride[operand] != inner.stride[operand] * inner.extent) return false;
  }
  return true;
}

// Adds the axis that was written just beyond the plan's rank, and moves it to its place.
void addSorted(LoopPlan& plan, int primary) {
  Axis& axis = plan.axes[plan.rank];
  if (axis.stride[primary] < 0) {
    for (int operand = 0; operand < plan.operandCount; ++operand) {
      plan.data[operand] += (axis.extent - 1) * axis.stride[operand];
      axis.stride[operand] = -axis.stride[operand];
    }
  }
  for (int at = plan.rank++; at > 0 && belongsInside(plan.axes[at], plan.axes[at - 1], primary); --at)
    std::swap(plan.axes[at], plan.axes[at - 1]);
}

void mergeAxes(LoopPlan& plan) {
  int last = 0;
  for (int axis = 1; axis < plan.rank; ++axis) {
    if (continues(plan.axes[last], plan.axes[axis])) {
      plan.axes[last].extent *= plan.axes[axis].extent;
    } else if (++last != axis) {
      plan.axes[last] = plan.axes[axis];
    }
  }
  plan.rank = std::min(plan.rank, last + 1);
}

}  // namespace

LoopPlan partOf(const LoopPlan& plan, int axis, int64_t start, int64_t count) {
  LoopPlan part = plan;
  part.axes[axis].extent = count;
  part.length = plan.length / plan.axes[axis].extent * count;
  for (int operand = 0; operand < plan.operandCount; ++operand)
    part.data[operand] += start * plan.axes[axis].stride[operand];
  return part;
}

int64_t targetLength(const LoopPlan& plan, int operand) {
  int64_t length = 1;
  for (int axis = 0; axis < plan.rank; ++axis)
    length *= plan.axes[axis].stride[operand] != 0 ? plan.axes[axis].extent : 1;
  return length;
}

int nearestAxis(const LoopPlan& plan, int operand) {
  const auto distance = [&](int axis) { return std::abs(plan.axes[axis].stride[operand]); };
  int nearest = 0;
  for (int axis = 1; axis < plan.rank; ++axis) {
    if (distance(axis) != 0 && distance(axis) < distance(nearest)) nearest = axis;
  }
  return nearest;
}

std::byte* dataOf(const LaunchContext& context, const NDArray& array) { return Coherence::address(context, array); }

LoopPlan planLoop(const LaunchContext& context, List<int64_t> extents, List<const NDArray*> operands, int primary,
                  unsigned outputs, List<int64_t> positions) {
  LoopPlan plan;
  plan.onHost = 0;
  plan.firstPosition = 0;
  plan.operandCount = static_cast<int>(operands.size());
  plan.rank = 0;
  plan.length = 1;
  for (const int64_t extent : extents) plan.length *= extent;

  // Most calls have only dense operands of one order, and scalars: that is a single axis.
  Axis& flat = plan.axes[0] = {plan.length, {}};
  bool isFlat = positions.empty();
  for (int operand = 0; operand < plan.operandCount; ++operand) {
    const NDArray& array = *operands[operand];
    if (array.isWeakScalar() && !context.isCpu() && (outputs >> operand & 1U) == 0) plan.onHost |= 1U << operand;
    plan.data[operand] = dataOf(plan.isOnHost(operand) ? LaunchContext::cpu() : context, array);
    plan.type[operand] = array.dataType();
    if (array.lengthOf() == 1) continue;
    flat.stride[operand] = rowOf(array.dataType()).size;
    isFlat = isFlat && array.lengthOf() == plan.length && shape::elementWiseStride(array.shapeInfo()) == 1 &&
             array.ordering() == operands[primary]->ordering();
  }

  if (isFlat && operands[primary]->lengthOf() == plan.length) {
    plan.rank = plan.length > 1 ? 1 : 0;
  } else {
    for (size_t fromEnd = 1; fromEnd <= extents.size(); ++fromEnd) {
      const int64_t extent = extents[extents.size() - fromEnd];
      if (extent == 1) continue;
      Axis& axis = plan.axes[plan.rank] = {extent, {}};
      for (int operand = 0; operand < plan.operandCount; ++operand) {
        const NDArray& array = *operands[operand];
        const int own = array.rankOf() - static_cast<int>(fromEnd);
        if (own >= 0 && extentsOf(array)[own] > 1)
          axis.stride[operand] = stridesOf(array)[own] * rowOf(array.dataType()).size;
      }
      if (!positions.empty()) {
        // addSorted reverses an axis that runs backwards.
        const int64_t step = positions[extents.size() - fromEnd];
        axis.stride[LoopPlan::kPositions] = axis.stride[primary] < 0 ? -step : step;
        if (axis.stride[primary] < 0) plan.firstPosition += (axis.extent - 1) * step;
      }
      addSorted(plan, primary);
    }
    mergeAxes(plan);
  }
  for (int axis = plan.rank; axis < 2; ++axis) plan.axes[axis] = {1, {}};
  return plan;
}

}  // namespace tandem::internal
