// Steps that read and write through arrays of indices; see compute.h.
#pragma once

#include <string_view>

#include "ops/building/compute.h"

namespace tandem::internal {

inline constexpr DataTypeSet kIndexTypes = TND_TYPE_SET(TND_INTEGER_TYPES);

/// Throws unless each index is on the axis, where negative ones count from the end. On a device it waits for one word.
void checkIndices(const NDArray& indices, const Shape& extents, int axis);
/// Throws unless each value is from 0 to `limit` - 1, and gives the greatest, or -1 if there are none.
int64_t checkBelow(const NDArray& values, int64_t limit, std::string_view name);

/// The array with its first `count` axes as one, and the places on that axis of the coordinates which lie along the
/// last axis of `indices`.
NDArray withLeadingMerged(const NDArray& array, int count);
NDArray placesOfCoords(const NDArray& indices, const Shape& extents);

/// Writes the slices of x at the indices of an axis, which must have been checked.
void gatherInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out);

/// The same with an index for each element of `out`.
void gatherAlongInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out);

/// Combines updates of shape indices + target[1:], or that broadcast to it, into the rows of a C-contiguous target.
/// Both have one dtype, except that float32 may be added into float64.
void scatterInto(Scatter::Mode mode, const NDArray& target, const NDArray& indices, const NDArray& updates);

/// The same for a target in any layout, whose first `indexedAxes` axes the places count through in C order. The updates
/// have its dtype. It writes no element that is not addressed, as another thread may be writing that.
void scatterInPlace(Scatter::Mode mode, const NDArray& target, int indexedAxes, const NDArray& places,
                    const NDArray& updates);

/// Writes a row, which broadcasts, where a mask of the first axes of a C-contiguous target is true, and nowhere else.
void fillMasked(const NDArray& target, const NDArray& mask, const NDArray& row);

/// The places, in C order, of the elements that are not zero.
NDArray nonzeroPlaces(const NDArray& x);

/// For each value of row i, where it belongs in sorted row i. Both are matrices, and `out` has the values' elements.
void searchRows(const NDArray& sorted, const NDArray& values, DataType type, bool right, const NDArray& out);

}  // namespace tandem::internal
