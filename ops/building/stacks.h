// Arrays whose last two axes are matrices, and whose other axes are a batch.
#pragma once

#include <tandem/ops/Context.h>

#include "blas/matrices.h"
#include "ops/building/compute.h"

namespace tandem::internal {

/// The view with the last two axes exchanged.
NDArray turned(const NDArray& x);
/// The view of each matrix's diagonal, `offset` above the main one.
NDArray diagonalOf(const NDArray& x, int64_t offset = 0);
/// Views of a vector as a matrix.
inline NDArray asColumn(const NDArray& x) { return withAxes(x, oneAxis(x.rankOf())); }
inline NDArray asRow(const NDArray& x) { return withAxes(x, oneAxis(x.rankOf() - 1)); }

/// The batch of x followed by `extents`.
Shape batchOf(const NDArray& x, const Shape& extents = {});
/// The batches of a and b, broadcast, followed by `extents`.
Shape batchOf(const NDArray& a, const NDArray& b, const Shape& extents);

/// Throws unless the input has matrices that LAPACK can address, and if asked, square ones.
void checkMatrices(const NDArray& x, const char* name, bool square);

/// A new array of dense column-major matrices.
NDArray columnMajor(const Shape& extents, DataType type);
/// A copy of x in that form, in the dtype that it is computed in.
NDArray workingCopy(const NDArray& x);
/// Such an array, where it is prepared.
blas::Stack stackOf(const Side& side, const NDArray& x);

/// The right-hand sides of a x = b: b itself, or a vector as one column.
inline NDArray sidesOf(const NDArray& b) { return b.rankOf() == 1 ? asColumn(b) : b; }
/// The shape function of a solver for inputs a and b.
void declareSolution(Context& context);
/// The output of such an op, as matrices.
NDArray solutionOf(const Context& context);

/// Which singular values of input 0 count, by the rtol at this place among the tArgs or else by the default rule.
/// u, s and vh are the reduced SVD in float64 of `a`, which is that input or a multiple of it.
NDArray countingValues(const Context& context, int rtolIndex, const NDArray& a, const NDArray& u, const NDArray& s,
                       const NDArray& vh);

/// Throws if any element of a batch-shaped array is not zero, and names the first. On a device it waits for one word.
void refuseWhere(const NDArray& failed, const char* what);

}  // namespace tandem::internal
