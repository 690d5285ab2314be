// Decompositions. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the eigenvalues of a square matrix, and its right eigenvectors as columns of length 1. They are complex, and
/// in no particular order. A matrix that is not finite gives NaN. It takes complex numbers. Integers and bools are
/// taken as float64.
TND_API std::pair<NDArray, NDArray> eig(const NDArray& a, Out values = {}, Out vectors = {});

/// Returns the eigenvalues of a symmetric or Hermitian a from the least up, and its eigenvectors as columns. It reads
/// the lower triangle. It takes complex numbers. Integers and bools are taken as float64.
TND_API std::pair<NDArray, NDArray> eigh(const NDArray& a, Out values = {}, Out vectors = {});

/// Returns the eigenvalues of a square matrix. They are complex, and in no particular order. A matrix that is not
/// finite gives NaN. It takes complex numbers. Integers and bools are taken as float64.
TND_API NDArray eigvals(const NDArray& a, Out out = {});

/// Returns the eigenvalues of a symmetric or Hermitian a from the least up. It reads the lower triangle. It takes
/// complex numbers. Integers and bools are taken as float64.
TND_API NDArray eigvalsh(const NDArray& a, Out out = {});

/// Returns the shortest x that minimises |a x - b|^2 + l2 |x|^2. rtol is as in pinv. It takes complex numbers. Integers
/// and bools are taken as float64.
TND_API NDArray lstsq(const NDArray& a, const NDArray& b, double l2 = 0, std::optional<double> rtol = {}, Out out = {});

/// Returns the number of singular values above rtol times the greatest. The default rtol covers the rounding errors of
/// the dtype and of the SVD. Throws if a matrix has a NaN or an infinity. It takes complex numbers. Integers and bools
/// are taken as float64. Throws unless rtol holds integers or floats.
TND_API NDArray matrix_rank(const NDArray& a, const std::optional<NDArray>& rtol = {}, Out out = {});

/// Returns the pseudo-inverse. Singular values up to rtol times the greatest count as 0. Without rtol, those do that
/// rounding errors could account for. It takes complex numbers. Integers and bools are taken as float64. Throws unless
/// rtol holds integers or floats.
TND_API NDArray pinv(const NDArray& a, const std::optional<NDArray>& rtol = {}, Out out = {});

/// Returns q with orthonormal columns and an upper triangular r, whose product is a. With fullMatrices, q is square. It
/// takes complex numbers. Integers and bools are taken as float64.
TND_API std::pair<NDArray, NDArray> qr(const NDArray& a, bool fullMatrices = false, Out q = {}, Out r = {});

/// Returns u, s and vh with a = u diag(s) vh, and s from the greatest down. With fullMatrices, u and vh are square. It
/// takes complex numbers. Integers and bools are taken as float64.
TND_API std::tuple<NDArray, NDArray, NDArray> svd(const NDArray& a, bool fullMatrices = true, Out u = {}, Out s = {},
    Out vh = {});

/// Returns the singular values of a, from the greatest down. It takes complex numbers. Integers and bools are taken as
/// float64.
TND_API NDArray svdvals(const NDArray& a, Out out = {});

}  // namespace tandem::ops
