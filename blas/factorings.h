// The host's LAPACK. Each call overwrites `a`. A status is 0 for a matrix that went well.
#pragma once

#include "blas/matrices.h"

namespace tandem::internal::blas {

/// The workspace of an SVD or an eigendecomposition is counted in 32 bits too.
inline constexpr int64_t kMaxSpectrum = 23000;

/// Reads and writes the lower triangle.
void cholesky(const Stack& a, int32_t* statuses);

/// There are a.shorter() pivots for each matrix: the rows, counted from 1, that were exchanged with each in turn. The
/// status of a singular matrix is the column, counted from 1, of its first pivot that is 0.
void lu(const Stack& a, int32_t* pivots, int32_t* statuses);

/// Leaves R in a's upper triangle. q has a's rows, and from a.shorter() to that many columns.
void qr(const Stack& a, const Stack& q);

/// In these two, a matrix that is not finite never reaches LAPACK, and all its results are NaN.
/// u and vh have null data for the values alone, and are otherwise both square or both reduced.
void svd(const Stack& a, const Stack& u, const Stack& values, const Stack& vh, int32_t* statuses);
/// Reads the lower triangle, and with `vectors` leaves the eigenvectors in a.
void eigh(const Stack& a, const Stack& values, bool vectors, int32_t* statuses);

}  // namespace tandem::internal::blas
