#include "ops/schema/axes.h"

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

NDArray unsqueezed(const NDArray& array, AxisSet positions) {
  Shape extents;
  Shape strides;
  for (size_t axis = 0, own = 0; axis < array.rankOf() + positions.count(); ++axis) {
    const bool added = axis < positions.size() && positions[axis];
    extents.push_back(added ? 1 : extentsOf(array)[own]);
    strides.push_back(added ? 1 : stridesOf(array)[own++]);
  }
  return array.view(ShapeInfo::strided(array.dataType(), extents, strides, array.ordering()), array.offset());
}

NDArray squeezed(const NDArray& array, AxisSet axes) {
  Shape extents;
  Shape strides;
  for (int axis = 0; axis < array.rankOf(); ++axis) {
    if (axes[axis]) continue;
    extents.push_back(extentsOf(array)[axis]);
    strides.push_back(stridesOf(array)[axis]);
  }
  return array.view(ShapeInfo::strided(array.dataType(), extents, strides, array.ordering()), array.offset());
}

NDArray withoutLeadingOnes(const NDArray& array, int rank) {
  int count = 0;
  while (array.rankOf() - count > rank && array.sizeAt(count) == 1) ++count;
  return count == 0 ? array : squeezed(array, allAxes(count));
}

NDArray flipped(const NDArray& array, int axis) {
  if (array.isEmpty()) return array;
  const int64_t stride = array.strideAt(axis);
  return array.view(ShapeInfo::strided(array.dataType(), array.shape(), withExtent(array.strides(), axis, -stride)),
                    array.offset() + (array.sizeAt(axis) - 1) * stride);
}

Shape listOf(AxisSet axes) {
  Shape list;
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (axes[axis]) list.push_back(axis);
  }
  return list;
}

Shape orderWithLast(AxisSet axes, int rank) {
  return replaceDims(listOf(axes & allAxes(rank)), 0, 0, listOf(~axes & allAxes(rank)));
}

Shape inverseOrder(const Shape& order) {
  Shape inverse = order;
  for (int64_t position = 0; const int64_t axis : order) inverse[axis] = position++;
  return inverse;
}

Shape withExtent(Shape extents, int axis, int64_t extent) {
  extents[axis] = extent;
  return extents;
}

Shape replaceDims(const Shape& extents, int first, int count, const Shape& others) {
  Shape result(List<int64_t>(std::span(extents.data(), first)));
  for (const int64_t extent : others) result.push_back(extent);
  for (size_t axis = first + count; axis < extents.size(); ++axis) result.push_back(extents[axis]);
  return result;
}

Shape reducedShape(const Shape& extents, AxisSet axes, bool keepDims) {
  Shape result;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (!axes[axis] || keepDims) result.push_back(axes[axis] ? 1 : extents[axis]);
  }
  return result;
}

Shape joinedShape(List<const NDArray*> parts, int axis) {
  const Shape first = parts[0]->shape();
  int64_t total = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const List<int64_t> extents = parts[i]->info().extents();
    bool joins = extents.size() == first.size() && std::cmp_less(axis, extents.size());
    for (size_t at = 0; joins && at < extents.size(); ++at)
      joins = extents[at] == first[at] || std::cmp_equal(at, axis);
    if (!joins) {
      fail(Status::BAD_SHAPE, "part ", i, " has shape ", Shape(extents), ", which does not join ", first,
           " along axis ", axis);
    }
    total = checkedMulAdd(1, extents[axis], total, "an extent");
  }
  return withExtent(first, axis, total);
}

int64_t checkedMulAdd(int64_t extent, int64_t count, int64_t more, const char* name) {
  if (count < 0) fail(Status::BAD_PARAMS, name, " must not be negative, but is ", count);
  if (__builtin_mul_overflow(extent, count, &extent) || __builtin_add_overflow(extent, more, &extent)) {
    fail(Status::BAD_SHAPE, name, " of ", count, " makes an extent overflow");
  }
  return extent;
}

}  // namespace tandem::internal
