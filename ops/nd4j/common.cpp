#include "common.h"

#include <algorithm>
#include <numeric>

namespace tandem::dialect {

int64_t inRange(std::string_view name, int64_t value, int64_t lowest, int64_t highest) {
  if (value < lowest || value > highest)
    fail(Status::BAD_PARAMS, name, " must be from ", lowest, " to ", highest, ", not ", value);
  return value;
}

NDArray requireRank(std::string_view name, const NDArray& x, int64_t lowest, int64_t highest) {
  if (x.rankOf() >= lowest && x.rankOf() <= highest) return x;
  if (lowest == highest) fail(Status::BAD_RANK, name, " must have rank ", lowest, ", but has shape ", x.shape());
  fail(Status::BAD_RANK, name, " must have a rank from ", lowest, " to ", highest, ", but has shape ", x.shape());
}

NDArray requireRank(std::string_view name, const NDArray& x, int64_t rank) { return requireRank(name, x, rank, rank); }

NDArray requireShape(std::string_view name, const NDArray& x, const Shape& shape) {
  if (x.shape() != shape) fail(Status::BAD_SHAPE, name, " must have shape ", shape, ", not ", x.shape());
  return x;
}

NDArray requireLength(std::string_view name, const NDArray& x, const Shape& shape) {
  return x.lengthOf() == ShapeInfo(BOOL, shape).length() ? x.reshape(shape) : requireShape(name, x, shape);
}

NDArray onlyElementOf(const NDArray& x, std::string_view name) { return requireLength(name, x, {}); }

DataType typeWithCode(int64_t code) {
  for (const DataType type :
       {BOOL, FLOAT16, FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, BFLOAT16}) {
    if (static_cast<int64_t>(type) == code) return type;
  }
  fail(Status::BAD_DATA_TYPE, "no supported dtype has the code ", code);
}

DataType floatTypeOf(const NDArray& x) { return isFloat(x.dataType()) ? x.dataType() : FLOAT32; }

NDArray as(const NDArray& x, DataType type) { return x.dataType() == type && !x.isWeakScalar() ? x : x.cast(type); }

NDArray asFloats(const NDArray& x) { return as(x, floatTypeOf(x)); }

NDArray asIndices(const NDArray& x) { return as(x, INT64); }

Integers integersOf(const NDArray& x) {
  Integers values(inRange("the length of a list of axes or sizes", x.lengthOf(), 0, kMaxOutputs));
  for (size_t at = 0; at < values.size(); ++at) values[at] = x.e<int64_t>(at);
  return values;
}

NDArray vectorOf(List<int64_t> values, DataType type) { return as(NDArrayFactory::fromRange(values), type); }

Integers extentsOf(const NDArray& x, int64_t first, int64_t end) {
  Integers extents;
  for (int64_t axis = first; axis < std::min<int64_t>(end, x.rankOf()); ++axis) extents.push_back(x.sizeAt(axis));
  return extents;
}

Integers axesFrom(int64_t first, int64_t end) {
  Integers axes(std::max<int64_t>(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Integers joined(std::initializer_list<Integers> lists) {
  Integers all;
  for (const Integers& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

int64_t productOf(const Integers& extents) { return ShapeInfo(BOOL, extents).length(); }

Integers reducedAxes(const NDArray& x, Integers axes) {
  if (axes.empty() || axes == Integers{INT32_MAX}) return axesFrom(0, x.rankOf());
  if (x.rankOf() == 0 && axes == Integers{0}) return {};
  for (int64_t& axis : axes) axis = shape::normalizeAxis(axis, x.rankOf());
  std::ranges::sort(axes);
  axes.erase(std::ranges::unique(axes).begin(), axes.end());
  return axes;
}

Integers otherAxes(const NDArray& x, const Integers& axes) {
  Integers others = axesFrom(0, x.rankOf());
  std::erase_if(others, [&](int64_t axis) { return std::ranges::count(axes, axis) > 0; });
  return others;
}

NDArray asRows(const NDArray& x, const Integers& axes) {
  const Integers kept = otherAxes(x, axes);
  const NDArray moved = x.permute(joined({kept, axes}));
  return moved.reshape(
      joined({extentsOf(moved, 0, std::ssize(kept)), {productOf(extentsOf(moved, std::ssize(kept)))}}));
}

NDArray fromRows(const NDArray& rows, const NDArray& x, const Integers& axes) {
  const Integers order = joined({otherAxes(x, axes), axes});
  Integers inverse(order.size());
  for (size_t at = 0; at < order.size(); ++at) inverse[order[at]] = static_cast<int64_t>(at);
  return rows.reshape(x.permute(order).shape()).permute(inverse);
}

Shape reducedShape(Shape shape, const Integers& axes, bool keepDims) {
  Shape result;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const bool isReduced = std::ranges::count(axes, axis) > 0;
    if (keepDims || !isReduced) result.push_back(isReduced ? 1 : shape[axis]);
  }
  return result;
}

NDArray part(const NDArray& x, int64_t axis, const Slice& slice) {
  std::vector<Index> indices(shape::normalizeAxis(axis, x.rankOf()), Slice{});
  indices.emplace_back(slice);
  return x.slice(indices);
}

NDArray moveAxis(const NDArray& x, int64_t from, int64_t to) {
  from = shape::normalizeAxis(from, x.rankOf());
  Integers order = otherAxes(x, {from});
  order.insert(order.begin() + shape::normalizeAxis(to, x.rankOf()), from);
  return x.permute(order);
}

NDArray alongAxis(std::string_view name, const NDArray& vector, const NDArray& x, int64_t axis) {
  Integers shape(x.rankOf() - shape::normalizeAxis(axis, x.rankOf()), 1);
  shape[0] = x.sizeAt(axis);
  return requireLength(name, vector, {shape[0]}).reshape(shape);
}

NDArray clamp(const NDArray& x, const NDArray& low, const NDArray& high) {
  return ops::select(x < low, low, ops::select(x > high, high, x));
}

NDArray divideOrZero(const NDArray& x, const NDArray& y) {
  const NDArray isZero = y == 0;
  return ops::select(isZero, 0, x / ops::select(isZero, 1, y));
}

NDArray hardSigmoid(const NDArray& x) { return clamp(0.2 * x + 0.5, 0, 1); }

NDArray leakyRelu(const NDArray& x, const NDArray& slope) { return ops::select(x < 0, x * slope, x); }

NDArray thresholdedRelu(const NDArray& x, double threshold) { return ops::select(x <= threshold, 0, x); }

}  // namespace tandem::dialect
