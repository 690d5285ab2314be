// Axes and extents as ops' arguments give them.
#pragma once

#include <tandem/array/NDArray.h>

#include <bitset>
#include <cstdint>

namespace tandem::internal {

using AxisSet = std::bitset<kMaxRank>;

/// Throws if an axis is out of range or repeated.
AxisSet axisSet(List<int64_t> axes, int rank);

/// The view of `count` positions of an axis, from `start` on.
NDArray narrowed(const NDArray& array, int axis, int64_t start, int64_t count);

/// The view with an axis of extent 1 at each of these places of the result.
NDArray withAxes(const NDArray& array, AxisSet places);

/// The view at position 0 of these axes, without them.
NDArray withoutAxes(const NDArray& array, AxisSet axes);

/// The view with an axis reversed.
NDArray flipped(const NDArray& array, int axis);

inline AxisSet oneAxis(int axis) { return {uint64_t{1} << axis}; }
inline AxisSet allAxes(int rank) { return {(uint64_t{1} << rank) - 1}; }

/// The axes of the set, in order.
Shape listOf(AxisSet axes);
/// For a permutation: the axes that are not in the set, and then those that are.
Shape orderWithLast(AxisSet axes, int rank);
Shape inverseOrder(const Shape& order);

Shape withExtent(Shape extents, int axis, int64_t extent);
/// `extents` with `others` in place of `count` of them from `first` on.
Shape spliced(const Shape& extents, int first, int count, const Shape& others);
Shape reducedShape(const Shape& extents, AxisSet axes, bool keepDims);
/// The shape of arrays joined along an axis. Throws if their other extents differ.
Shape joinedShape(List<NDArray> parts, int axis);

/// extent * count + more, for a count that a caller gave and that has this name. Throws if it is negative or too large.
int64_t grown(int64_t extent, int64_t count, int64_t more, const char* name);

}  // namespace tandem::internal
