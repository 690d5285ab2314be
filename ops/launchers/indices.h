#pragma once

#include <string_view>

#include "ops/helpers/params/scatter.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// Throws unless each index is on the axis, where negative ones count from the end. A device synchronises for it.
void checkIndices(const NDArray& indices, const Shape& extents, int axis);
/// Throws unless each value is from 0 to `limit` - 1. Returns the greatest, or -1 if there are none.
int64_t checkBelow(const NDArray& values, int64_t limit, std::string_view name);

/// Returns the array with its first `count` axes merged into one.
NDArray withLeadingMerged(const NDArray& array, int count);
/// Returns the positions on such an axis of the coordinates that lie along the last axis of `indices`.
NDArray positionsOfCoords(const NDArray& indices, const Shape& extents);

/// Writes the slices of x at the indices of an axis, which must have been checked.
void gatherInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out);
/// The same with an index for each element of `out`.
void gatherAlongInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out);

/// Combines updates into the rows of a C-contiguous target. They broadcast to the indices' shape followed by a row's.
/// Both have one dtype, except that float32 may be added into float64.
void scatterInto(ScatterParams::Mode mode, const NDArray& target, const NDArray& indices, const NDArray& updates);
/// The same for a target in any layout, whose first `indexedAxes` axes the positions count through in C order. The
/// updates have its dtype. It writes no element that is not addressed, as another thread may be writing that.
void scatterInPlace(ScatterParams::Mode mode, const NDArray& target, int indexedAxes, const NDArray& positions,
                    const NDArray& updates);
/// Writes a row, which broadcasts, where a mask of the first axes of a C-contiguous target is true, and nowhere else.
void fillMasked(const NDArray& target, const NDArray& mask, const NDArray& row);

/// The first of the two passes that find the elements that are not zero.
struct NonzeroCounts {
  /// The array as dense bools.
  NDArray mask;
  /// How many are true up to the end of each chunk of the mask.
  NDArray ends;

  /// Returns how many are true in all. A device synchronises to read it.
  int64_t total() const { return ends.isEmpty() ? 0 : ends.slice({-1}).dup().e<int64_t>(); }
};
NonzeroCounts countNonzero(const NDArray& x);
/// The second pass: returns the `total` positions, in C order.
NDArray listNonzero(const NonzeroCounts& counts, int64_t total);
/// The same into a dense int64 array of that many elements.
void listNonzero(const NonzeroCounts& counts, const NDArray& positions);
/// Both passes.
NDArray nonzeroPositions(const NDArray& x);

/// Writes where each value of row i belongs in sorted row i. Both are matrices, and `out` has as many elements as the
/// values.
void searchRows(const NDArray& sorted, const NDArray& values, DataType type, bool right, const NDArray& out);

}  // namespace tandem::internal
