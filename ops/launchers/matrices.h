#pragma once

#include "ops/launchers/arrays.h"

namespace tandem::internal {

// Views and checks for arrays whose last two axes are matrices, and whose other axes are a batch.

/// Returns the view with the last two axes exchanged.
NDArray transposed(const NDArray& x);
/// Returns the view of each matrix's diagonal, `offset` above the main one.
NDArray diagonalOf(const NDArray& x, int64_t offset = 0);
/// Each returns a view of vectors as matrices.
inline NDArray asColumn(const NDArray& x) { return unsqueezed(x, oneAxis(x.rankOf())); }
inline NDArray asRow(const NDArray& x) { return unsqueezed(x, oneAxis(x.rankOf() - 1)); }
/// Returns a new array of dense column-major matrices.
NDArray columnMajor(const Shape& extents, DataType type);

/// Returns the batch of x followed by `extents`.
Shape batchOf(const NDArray& x, const Shape& extents = {});
/// Returns the batches of a and b, broadcast, followed by `extents`. Throws if they do not broadcast.
Shape batchOf(const NDArray& a, const NDArray& b, const Shape& extents);
inline int64_t shorterSide(const NDArray& a) { return std::min(a.sizeAt(-2), a.sizeAt(-1)); }

/// Throws unless the input with this name has at least two axes, and if asked, square matrices.
void checkHasMatrices(const NDArray& x, const char* name, bool square = false);
/// The same, and throws if LAPACK cannot address its matrices.
void checkMatrices(const NDArray& x, const char* name, bool square);
/// The same for the input `a` of an SVD or an eigendecomposition, whose limit is lower.
void checkSpectrumSize(const NDArray& a, bool square);
/// Throws if LAPACK cannot address a factor of this size.
void checkFactorSize(int64_t rows, int64_t cols);
/// Throws if BLAS cannot address a side of this length.
void checkBlasExtent(int64_t extent);

/// Returns the right-hand sides of a x = b: b itself, or a vector as one column.
inline NDArray rightHandSides(const NDArray& b) { return b.rankOf() == 1 ? asColumn(b) : b; }
/// The shape function of a solver whose inputs are a and b.
void declareSolution(Context& call);
/// Returns a solver's output, or that output's gradient, as matrices.
inline NDArray asSolution(const Context& call, const NDArray& x) {
  return call.input(1).rankOf() == 1 ? asColumn(x) : x;
}

/// Throws BAD_INPUT if any element of an array with the batch's shape is not zero, and names the first such matrix. A
/// device synchronises to read that flag.
void throwWhere(const NDArray& failed, const char* what);

}  // namespace tandem::internal
