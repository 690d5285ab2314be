#pragma once

#include <tandem/array/NDArray.h>

#include <cstdint>
#include <optional>

namespace tandem::internal {

/// The array's extents and strides, without copying them.
inline List<int64_t> extentsOf(const NDArray& array) {
  return std::span(shape::shapeOf(array.shapeInfo()), array.rankOf());
}
inline List<int64_t> stridesOf(const NDArray& array) {
  return std::span(shape::stride(array.shapeInfo()), array.rankOf());
}

inline bool sameValues(List<int64_t> a, List<int64_t> b) {
  if (a.size() != b.size()) return false;
  int64_t difference = 0;
  for (size_t i = 0; i < a.size(); ++i) difference |= a[i] ^ b[i];
  return difference == 0;
}

/// Makes `shape` the broadcast of itself and `other`. If there is none, returns false and leaves `shape` unspecified.
bool broadcastInto(Shape& shape, List<int64_t> other);

/// Whether `from` can be broadcast to exactly `to`.
bool broadcastsTo(List<int64_t> from, List<int64_t> to);

/// The step between consecutive elements in order 'c' or 'f', or 0 if there is no single positive one.
int64_t uniformStride(List<int64_t> extents, List<int64_t> strides, char order);

/// The lowest and highest element offsets that a non-empty layout addresses, from element [0,...,0].
struct Reach {
  int64_t lowest = 0;
  int64_t highest = 0;
};
Reach reachOf(List<int64_t> extents, List<int64_t> strides);

/// A dense layout whose axes lie in memory in the order of `model`'s, which has the same rank.
ShapeInfo denseLike(DataType type, const Shape& extents, const NDArray& model);

/// `extents` with a -1 filled in. Throws unless they hold as many elements as the array.
Shape resolveReshape(const NDArray& array, Shape extents);

/// The strides under which the array's elements in C order have `extents`, if there are any.
std::optional<Shape> stridesForReshape(const NDArray& array, const Shape& extents);

}  // namespace tandem::internal
