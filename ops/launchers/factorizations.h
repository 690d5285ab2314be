#pragma once

#include <optional>

#include "ops/launchers/matrices.h"

namespace tandem::internal {

// The factorisations of LAPACK and cuSOLVER. They work on copies, so a matrix that fails leaves an op's outputs
// unwritten.

/// Returns L, with anything above its diagonal. Throws if a matrix is not positive definite.
NDArray choleskyFactor(const NDArray& a);

/// An LU factorisation with partial pivoting.
struct Lu {
  explicit Lu(const NDArray& a);

  /// L and U in one matrix.
  NDArray factors;
  /// Row i of L U is row order[i] of a.
  NDArray order;
  /// The determinant of that permutation, or 0 where the library met a pivot of 0.
  NDArray sign;
};

/// Elimination can overflow where the result would not. This then factors narrow matrices again in float64, and float64
/// ones after scaling them down.
struct LuInRange : Lu {
  explicit LuInRange(const NDArray& a);

  /// Returns numbers whose product over the last axis, times `sign`, is the determinant.
  NDArray determinantTerms() const;

  /// What each matrix was multiplied by, in float64 and with a last axis of 1.
  std::optional<NDArray> scales;
  /// Whether every pivot is already known to be finite and not 0.
  bool isRegular = false;
};

/// Writes x with a x = b. Throws if a matrix is singular.
void solveInto(const NDArray& a, const NDArray& b, const NDArray& out);
/// The same from one triangle of a, or of its transpose.
void solveTriangularInto(const NDArray& a, bool lower, bool transpose, bool unitDiagonal, const NDArray& b,
                         const NDArray& out);

// The rest need matrices that have elements. They throw if an iteration does not converge.

/// Returns x with a x = b for square float64 matrices, if it can show that all their singular values are above `rtol`
/// times the greatest, and that x is accurate. That takes a fraction of the time of an SVD.
std::optional<NDArray> solveIfWellConditioned(const NDArray& a, const NDArray& b, double rtol);

/// Returns q, which has `columns` columns, and r with anything below its diagonal.
std::pair<NDArray, NDArray> qrFactors(const NDArray& a, int64_t columns);

/// Returns the eigenvalues, and the eigenvectors if they were asked for.
std::pair<NDArray, NDArray> symmetricEigen(const NDArray& a, bool withVectors);
/// The same for any square matrices, with complex results. It runs only on the CPU.
std::pair<NDArray, NDArray> generalEigen(const NDArray& a, bool withVectors);

struct Svd {
  enum Vectors : uint8_t { NONE, REDUCED, FULL };

  Svd(const NDArray& a, Vectors vectors);

  NDArray u, s, vh;
};

/// Matrices in double precision, each multiplied by a power of two if it is so large or small that its SVD could leave
/// the range.
struct ScaledMatrices {
  explicit ScaledMatrices(const NDArray& a);

  NDArray values;
  std::optional<NDArray> scales;
};

}  // namespace tandem::internal
