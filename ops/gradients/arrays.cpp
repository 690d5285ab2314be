#include "ops/gradients/arrays.h"

#include "ops/helpers/LoopPlan.h"

#include "array/layout.h"
#include "array/overlap.h"
#include "array/typeTable.h"
#include "ops/math/lane.h"
#include "ops/tape/threadTapes.h"

namespace tandem::internal {

NDArray standIn(DataType type, const Shape& extents) {
  const NDArray one = NDArrayFactory::empty({}, type);
  convertElement(DataType::FLOAT64, &math::kNaN, type, dataOf(LaunchContext::cpu(), one));
  return one.broadcastTo(extents);
}

bool isOwned(const NDArray& array) {
  const auto& buffer = array.dataBuffer();
  return buffer.use_count() == 1 && !array.isReadOnly() && !buffer->isExposed() && !array.isWeakScalar() &&
         array.lengthOf() * sizeOf(array.dataType()) == buffer->bytes() && !overlapsItself(array);
}

bool isSpare(const NDArray& array) { return isOwned(array) && !isRecording(); }

NDArray times(NDArray slope, const NDArray& g) {
  if (!isSpare(slope) || slope.dataType() != g.dataType() || !broadcastsTo(extentsOf(g), extentsOf(slope)))
    return slope * g;
  slope *= g;
  return slope;
}

NDArray summedTo(const NDArray& g, const Shape& extents) {
  if (sameValues(extentsOf(g), extents)) return g;
  const Shape both = shape::broadcast(g.shape(), extents);
  const auto added = static_cast<int64_t>(both.size() - extents.size());
  Shape axes;
  for (int64_t axis = 0; axis < std::ssize(both); ++axis) {
    if (both[axis] != (axis < added ? 1 : extents[axis - added])) axes.push_back(axis);
  }
  const NDArray whole = g.broadcastTo(both);
  return withoutAxes(axes.size() == 0 ? whole : ops::reduce_sum(whole, axes, true), allAxes(static_cast<int>(added)));
}

}  // namespace tandem::internal
