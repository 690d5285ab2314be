// Reading and writing an array of any layout at indices, which must have been checked. Time and memory follow the
// number of elements that are addressed, and not the array's size.
#pragma once

#include "ops/helpers/params/scatter.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// Writes x[:, ..., :, indices[0], indices[1], ...], where the first of the indices is on this axis. They broadcast.
void gatherInto(const NDArray& x, int axis, List<NDArray> indices, const NDArray& out);
/// Writes the element of each line along the axis that the same place of the indices names.
void gatherAlongInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out);

/// Combines updates into the elements that gatherInto would read, in their order. The updates broadcast to its shape,
/// and have the target's dtype, except that float32 may be added into float64. No other element is written, as another
/// thread may be writing that.
void scatterInto(ScatterParams::Mode mode, const NDArray& target, int axis, List<NDArray> indices,
                 const NDArray& updates);

/// Returns whether gatherInto is faster for an output in order 'f'.
bool indexesByColumns(const NDArray& x, List<NDArray> indices);

/// Returns the shape that the indices broadcast to. Throws if they do not.
Shape shapeOfIndices(List<NDArray> indices);

}  // namespace tandem::internal
