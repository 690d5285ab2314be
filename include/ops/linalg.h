#pragma once

#include <optional>
#include <tuple>
#include <utility>

#include "../array/NDArray.h"
#include "Out.h"

/// An array's last two axes are its matrices, and the others are a batch. A right-hand side b with one axis is a
/// vector. A matrix that is singular, or not positive definite, is an error that names its place in the batch.
namespace tandem::ops {

/// L with a = L L^T, from a's lower triangle; or U with a = U^T U, from its upper one.
TND_API NDArray cholesky(const NDArray& a, bool upper = false, Out out = {});
/// L and U in one matrix, without L's unit diagonal; and the order of a's rows that their product has.
TND_API std::pair<NDArray, NDArray> lu(const NDArray& a, Out factors = {}, Out order = {});

/// x with a x = b, or with `adjoint` a^T x = b.
TND_API NDArray solve(const NDArray& a, const NDArray& b, bool adjoint = false, Out out = {});
TND_API NDArray triangular_solve(const NDArray& a, const NDArray& b, bool lower = true, bool adjoint = false,
                                 bool unitDiagonal = false, Out out = {});
TND_API NDArray matrix_inverse(const NDArray& a, Out out = {});

TND_API NDArray matrix_determinant(const NDArray& a, Out out = {});
/// The determinant's sign, and the logarithm of its size.
TND_API std::pair<NDArray, NDArray> slogdet(const NDArray& a, Out sign = {}, Out logarithm = {});

TND_API std::pair<NDArray, NDArray> qr(const NDArray& a, bool fullMatrices = false, Out q = {}, Out r = {});
/// u, the values from the greatest down, and vh.
TND_API std::tuple<NDArray, NDArray, NDArray> svd(const NDArray& a, bool fullMatrices = true, Out u = {}, Out s = {},
                                                  Out vh = {});
TND_API NDArray svdvals(const NDArray& a, Out out = {});
/// From a's lower triangle: the eigenvalues from the least up, and the eigenvectors as columns.
TND_API std::pair<NDArray, NDArray> eigh(const NDArray& a, Out values = {}, Out vectors = {});
TND_API NDArray eigvalsh(const NDArray& a, Out out = {});

/// In these two, singular values up to `rtol` times the greatest count as 0. Without it, those do that rounding
/// errors could account for.
TND_API NDArray pinv(const NDArray& a, std::optional<double> rtol = {}, Out out = {});
/// The shortest x that minimises |a x - b|^2 + l2 |x|^2.
TND_API NDArray lstsq(const NDArray& a, const NDArray& b, double l2 = 0, std::optional<double> rtol = {}, Out out = {});

}  // namespace tandem::ops
