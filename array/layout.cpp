#include "array/layout.h"

#include <algorithm>
#include <cstdlib>

#include "array/fail.h"

namespace tandem::internal {

bool broadcastInto(Shape& shape, List<int64_t> other) {
  while (shape.size() < other.size()) {
    shape.push_back(1);
    std::rotate(shape.begin(), shape.end() - 1, shape.end());
  }
  int64_t* extent = shape.end() - other.size();
  for (const int64_t wanted : other) {
    if (*extent == 1) *extent = wanted;
    if (*extent++ != wanted && wanted != 1) return false;
  }
  return true;
}

bool broadcastsTo(List<int64_t> from, List<int64_t> to) {
  return from.size() <= to.size() &&
         std::equal(from.rbegin(), from.rend(), to.rbegin(), [](int64_t a, int64_t b) { return a == 1 || a == b; });
}

int64_t uniformStride(List<int64_t> extents, List<int64_t> strides, char order) {
  int64_t step = 0;
  int64_t expected = 0;
  for (size_t i = 0; i < extents.size(); ++i) {
    const size_t axis = order == 'f' ? i : extents.size() - 1 - i;
    if (extents[axis] <= 1) continue;
    if (step == 0) step = expected = strides[axis];
    if (step <= 0 || strides[axis] != expected) return 0;
    if (__builtin_mul_overflow(expected, extents[axis], &expected)) return 0;
  }
  return step == 0 ? 1 : step;
}

Reach reachOf(List<int64_t> extents, List<int64_t> strides) {
  Reach reach;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    (strides[axis] < 0 ? reach.lowest : reach.highest) += (extents[axis] - 1) * strides[axis];
  }
  return reach;
}

ShapeInfo denseLike(DataType type, const Shape& extents, const NDArray& model) {
  if (model.isContiguous('c')) return {type, extents, 'c'};
  if (model.isContiguous('f')) return {type, extents, 'f'};
  // Broadcast and length-1 axes say nothing of the order, so they keep their places.
  const List<int64_t> modelStrides = stridesOf(model);
  Shape order;
  Shape telling;
  for (int axis = 0; axis < model.rankOf(); ++axis) {
    order.push_back(axis);
    if (extentsOf(model)[axis] > 1 && modelStrides[axis] != 0) telling.push_back(axis);
  }
  Shape sorted = telling;
  std::ranges::sort(sorted, {}, [&](int64_t axis) { return std::pair(-std::abs(modelStrides[axis]), axis); });
  for (size_t i = 0; i < telling.size(); ++i) order[telling[i]] = sorted[i];

  Shape inMemory;
  for (const int64_t axis : order) inMemory.push_back(extents[axis]);
  const ShapeInfo dense(type, inMemory);
  Shape strides = extents;
  for (size_t i = 0; i < order.size(); ++i) strides[order[i]] = dense.strides()[i];
  return ShapeInfo::strided(type, extents, strides);
}

Shape resolveReshape(const NDArray& array, Shape extents) {
  const Shape asked = extents;
  auto* unknown = std::ranges::find(extents, -1);
  if (std::ranges::count(extents, -1) > 1) fail(Status::BAD_SHAPE, "reshape: ", asked, " has more than one -1");
  if (unknown != extents.end()) *unknown = 1;
  int64_t length = ShapeInfo(array.dataType(), extents).length();
  if (unknown != extents.end()) {
    if (length == 0) fail(Status::BAD_SHAPE, "reshape: the -1 in ", asked, " could be any extent");
    *unknown = array.lengthOf() / length;
    length *= *unknown;
  }
  if (length != array.lengthOf()) {
    fail(Status::BAD_SHAPE, "reshape: ", array.shape(), " has ", array.lengthOf(), " elements, which do not fill ",
         asked);
  }
  return extents;
}

std::optional<Shape> stridesForReshape(const NDArray& array, const Shape& extents) {
  if (array.lengthOf() <= 1) return Shape(ShapeInfo(array.dataType(), extents).strides());
  const List<int64_t> oldExtents = extentsOf(array);
  const List<int64_t> oldStrides = stridesOf(array);
  // From the last axis on, each new axis is cut from a run of old axes that step evenly.
  Shape strides = extents;
  int oldAxis = array.rankOf();
  int64_t left = 1;
  int64_t step = 1;
  for (auto axis = static_cast<int>(extents.size()) - 1; axis >= 0; --axis) {
    while (left % extents[axis] != 0) {
      if (oldExtents[--oldAxis] == 1) continue;
      if (left == 1) step = oldStrides[oldAxis];
      if (oldStrides[oldAxis] != step * left) return std::nullopt;
      left *= oldExtents[oldAxis];
    }
    strides[axis] = step;
    step *= extents[axis];
    left /= extents[axis];
  }
  return strides;
}

}  // namespace tandem::internal
