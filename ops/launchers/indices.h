#pragma once

#include <string_view>
#include <vector>

#include "ops/launchers/gathers.h"

namespace tandem::internal {

/// Throws unless each index is on the axis, where negative ones count from the end. A device synchronises for it.
void checkIndices(const NDArray& indices, const Shape& extents, int axis);
/// Throws unless each value is from 0 to `limit` - 1. Returns the greatest, or -1 if there are none.
int64_t checkBelow(const NDArray& values, int64_t limit, std::string_view name);

/// Writes the coordinates of a vector of positions in C order, with a row for each of at least two axes.
void writeCoordinates(const NDArray& positions, const Shape& extents, const NDArray& coords);

/// A view, and indices of its first axes.
struct Addressed {
  NDArray view;
  std::vector<NDArray> indices;
};
/// Returns what addresses a vector of positions that count through the array's first `count` axes in C order.
Addressed addressLeading(const NDArray& array, int count, const NDArray& positions);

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
