// The host's LAPACK. Each call overwrites `a`. A status is 0 for a matrix that went well.
#pragma once

#include "ops/helpers/params/matrixLayouts.h"

namespace tandem::internal::blas {

/// Reads and writes the lower triangle.
void cholesky(const MatrixBatch& a, int32_t* statuses);

/// There are a.shorter() pivots for each matrix: the rows, counted from 1, that were exchanged with each in turn. The
/// status of a singular matrix is the column, counted from 1, of its first pivot that is 0.
void lu(const MatrixBatch& a, int32_t* pivots, int32_t* statuses);

/// Leaves R in a's upper triangle. q has a's rows, and from a.shorter() to that many columns.
void qr(const MatrixBatch& a, const MatrixBatch& q);

/// In these three, a matrix that is not finite never reaches LAPACK, and all its results are NaN.
/// u and vh have null data for the values alone, and are otherwise both square or both reduced.
void svd(const MatrixBatch& a, const MatrixBatch& u, const MatrixBatch& values, const MatrixBatch& vh,
         int32_t* statuses);
/// Reads the lower triangle, and with `vectors` leaves the eigenvectors in a.
void eigh(const MatrixBatch& a, const MatrixBatch& values, bool vectors, int32_t* statuses);
/// The results are complex. The right eigenvectors have length 1, or null data if they are not wanted.
void eig(const MatrixBatch& a, const MatrixBatch& values, const MatrixBatch& vectors, int32_t* statuses);

}  // namespace tandem::internal::blas
