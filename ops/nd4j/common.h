// What the dialect's ops share: checks, dtypes, and arrays that stand for lists of numbers.
#pragma once

#include <tandem.h>

#include <sstream>
#include <string_view>

#include "Dialect.h"

namespace tandem::dialect {

using enum DataType;

/// The greatest size of a window, block, stride or margin, so that sums and products of two cannot overflow.
inline constexpr int64_t kMaxSize = INT32_MAX;
/// The most outputs of an op that takes their count as an argument.
inline constexpr int64_t kMaxOutputs = 1 << 16;

template <class... Parts>
[[noreturn]] void fail(Status status, const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw Error(status, message.str());
}

/// Each returns what it is given, and throws with its name if that does not suit.
int64_t inRange(std::string_view name, int64_t value, int64_t lowest, int64_t highest);
NDArray requireRank(std::string_view name, const NDArray& x, int64_t lowest, int64_t highest);
NDArray requireRank(std::string_view name, const NDArray& x, int64_t rank);
NDArray requireShape(std::string_view name, const NDArray& x, const Shape& shape);
/// Returns x in this shape, and throws if its length differs.
NDArray requireLength(std::string_view name, const NDArray& x, const Shape& shape);
NDArray onlyElementOf(const NDArray& x, std::string_view name);

/// Returns the dtype with one of libnd4j's codes.
DataType typeWithCode(int64_t code);
/// Returns x's dtype if that is a float, and otherwise float32.
DataType floatTypeOf(const NDArray& x);
/// Each returns x itself if it already has the dtype.
NDArray as(const NDArray& x, DataType type);
NDArray asFloats(const NDArray& x);
/// libnd4j takes indices in any dtype.
NDArray asIndices(const NDArray& x);

/// Reads the values of a small array, such as axes or a shape.
Integers integersOf(const NDArray& x);
NDArray vectorOf(List<int64_t> values, DataType type = INT64);
Integers extentsOf(const NDArray& x, int64_t first = 0, int64_t end = kMaxRank);
/// Returns first, first + 1, ..., end - 1.
Integers axesFrom(int64_t first, int64_t end);
Integers joined(std::initializer_list<Integers> lists);
int64_t productOf(const Integers& extents);

/// Returns axes from 0 in ascending order. No axes, or the one axis INT32_MAX, stand for all of them.
Integers reducedAxes(const NDArray& x, Integers axes);
Integers otherAxes(const NDArray& x, const Integers& axes);
/// Returns x with these axes flattened into a last one.
NDArray asRows(const NDArray& x, const Integers& axes);
/// The inverse of asRows, for an array that had x's shape.
NDArray fromRows(const NDArray& rows, const NDArray& x, const Integers& axes);
/// Returns the shape of a reduction of x.
Shape reducedShape(Shape shape, const Integers& axes, bool keepDims);

NDArray part(const NDArray& x, int64_t axis, const Slice& slice);
NDArray moveAxis(const NDArray& x, int64_t from, int64_t to);
/// Returns a vector of x's length along one axis, in a shape that broadcasts along it.
NDArray alongAxis(std::string_view name, const NDArray& vector, const NDArray& x, int64_t axis);
/// Returns x within bounds. As in libnd4j, an element that equals a bound keeps its gradient.
NDArray clamp(const NDArray& x, const NDArray& low, const NDArray& high);
/// Returns x / y, or 0 where y is 0. The gradients are 0 there too.
NDArray divideOrZero(const NDArray& x, const NDArray& y);
NDArray hardSigmoid(const NDArray& x);
NDArray leakyRelu(const NDArray& x, const NDArray& slope);
NDArray thresholdedRelu(const NDArray& x, double threshold);

}  // namespace tandem::dialect
