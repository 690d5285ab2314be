// Axes, shapes and views, as ops' arguments describe them.
#pragma once

#include <tandem/array/NDArray.h>

#include <bitset>
#include <cstdint>

namespace tandem::internal {

using AxisSet = std::bitset<kMaxRank>;

/// Returns the set of these axes. Throws if one is out of range or repeated.
AxisSet axisSet(List<int64_t> axes, int rank);
inline AxisSet oneAxis(int axis) { return {uint64_t{1} << axis}; }
inline AxisSet allAxes(int rank) { return {(uint64_t{1} << rank) - 1}; }
/// Returns the axes of the set, in order.
Shape listOf(AxisSet axes);
/// Returns the permutation that has the axes that are not in the set, and then those that are.
Shape orderWithLast(AxisSet axes, int rank);
Shape inverseOrder(const Shape& order);

/// Returns the view of `count` positions of an axis, from `start` on.
NDArray narrowed(const NDArray& array, int axis, int64_t start, int64_t count);
/// Returns the view with a new axis of extent 1 at each of these positions of the result.
NDArray unsqueezed(const NDArray& array, AxisSet positions);
/// Returns the view at position 0 of these axes, without them.
NDArray squeezed(const NDArray& array, AxisSet axes);
/// Returns the view without as many leading axes of extent 1 as bring it nearest to this rank.
NDArray withoutLeadingOnes(const NDArray& array, int rank);
/// Returns the view with an axis reversed.
NDArray flipped(const NDArray& array, int axis);
/// Returns the view with these axes moved to the end.
inline NDArray withAxesLast(const NDArray& x, AxisSet axes) { return x.permute(orderWithLast(axes, x.rankOf())); }

Shape withExtent(Shape extents, int axis, int64_t extent);
/// Returns `extents` with `others` in place of `count` of them from `first` on.
Shape replaceDims(const Shape& extents, int first, int count, const Shape& others);
Shape reducedShape(const Shape& extents, AxisSet axes, bool keepDims);
/// Returns the shape of arrays that are joined along an axis. Throws if their other extents differ.
Shape joinedShape(List<const NDArray*> parts, int axis);

/// Returns extent * count + more, for a count that the caller gave under this name. Throws if the count is negative or
/// the result overflows.
int64_t checkedMulAdd(int64_t extent, int64_t count, int64_t more, const char* name);

}  // namespace tandem::internal
