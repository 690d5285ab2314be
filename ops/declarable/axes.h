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

inline AxisSet oneAxis(int axis) { return AxisSet().set(axis); }

}  // namespace tandem::internal
