#include "ops/declarable/axes.h"

#include "array/fail.h"
#include "array/layout.h"

namespace tandem::internal {

AxisSet axisSet(List<int64_t> axes, int rank) {
  AxisSet set;
  for (const int64_t given : axes) {
    const int axis = shape::normalizeAxis(given, rank);
    if (set[axis]) fail(Status::BAD_PARAMS, "axis ", axis, " is repeated");
    set[axis] = true;
  }
  return set;
}

NDArray narrowed(const NDArray& array, int axis, int64_t start, int64_t count) {
  Shape extents = array.shape();
  extents[axis] = count;
  const int64_t moved = count == 0 || array.isEmpty() ? 0 : start * stridesOf(array)[axis];
  return array.view(ShapeInfo::strided(array.dataType(), extents, array.strides(), array.ordering()),
                    array.offset() + moved);
}

NDArray withAxes(const NDArray& array, AxisSet places) {
  Shape extents;
  Shape strides;
  for (size_t axis = 0, own = 0; axis < array.rankOf() + places.count(); ++axis) {
    const bool added = axis < places.size() && places[axis];
    extents.push_back(added ? 1 : extentsOf(array)[own]);
    strides.push_back(added ? 1 : stridesOf(array)[own++]);
  }
  return array.view(ShapeInfo::strided(array.dataType(), extents, strides, array.ordering()), array.offset());
}

NDArray withoutAxes(const NDArray& array, AxisSet axes) {
  Shape extents;
  Shape strides;
  for (int axis = 0; axis < array.rankOf(); ++axis) {
    if (axes[axis]) continue;
    extents.push_back(extentsOf(array)[axis]);
    strides.push_back(stridesOf(array)[axis]);
  }
  return array.view(ShapeInfo::strided(array.dataType(), extents, strides, array.ordering()), array.offset());
}

}  // namespace tandem::internal
