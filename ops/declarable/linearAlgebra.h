// What the solvers, the decompositions and their gradients share. An op that reads one triangle has its gradient there.
#pragma once

#include <tandem/ops/creation.h>
#include <tandem/ops/logic.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/solvers.h>
#include <tandem/ops/specialForms.h>

#include "ops/gradients/arrays.h"
#include "ops/launchers/matrices.h"
#include "ops/math/lane.h"

namespace tandem::internal {

/// Returns the conjugate transpose, which for real matrices is a view.
inline NDArray adjoint(const NDArray& x) { return transposed(conjugated(x)); }

inline NDArray identityLike(const NDArray& square) { return ops::eye(square.sizeAt(-1), {}, 0, square.dataType()); }

/// Returns the lower triangle, with half of the diagonal.
inline NDArray lowerHalf(const NDArray& x) { return ops::tril(x) * (1 - 0.5 * identityLike(x)); }

/// Returns the gradient of the lower triangle that stands for a Hermitian matrix, from the gradient of that matrix.
inline NDArray gradientOfLowerTriangle(const NDArray& g) { return lowerHalf(g + adjoint(g)); }

/// Returns x t^-H, for a triangular t.
inline NDArray timesInverseAdjoint(const NDArray& x, const NDArray& t, bool lower) {
  return adjoint(ops::triangular_solve(t, adjoint(x), lower));
}

/// Returns x[i, j] / (values[j] - values[i]), and 0 on the diagonal. Equal values do no harm where x is 0, as it is in
/// a matrix that nothing depends on.
inline NDArray overGaps(const NDArray& x, const NDArray& values) {
  return quotientOrZero(x * (1 - identityLike(x)), asRow(values) - asColumn(values));
}

/// Returns a view of one number for each matrix that broadcasts to the matrices.
inline NDArray perMatrix(const NDArray& numbers) { return asColumn(asColumn(numbers)); }

/// The matrices of a batch that have a gradient. The others must not spoil theirs, so the identity stands in for them.
class RegularMatrices {
 public:
  /// `flags` is not 0 for each regular matrix.
  explicit RegularMatrices(const NDArray& flags) : isRegular_(perMatrix(ops::not_equals(flags, 0))) {}
  static RegularMatrices ofTriangles(const NDArray& t) { return RegularMatrices(ops::all(diagonalOf(t), {-1})); }

  /// Returns the square matrices, with the stand-ins.
  NDArray patched(const NDArray& a) const { return ops::select(isRegular_, a, identityLike(a)); }
  /// Returns a gradient that came from those, with NaN for each stand-in. One that nothing depends on keeps its zeros.
  NDArray restored(const NDArray& gradient) const {
    const NDArray isUnused = ops::logical_not(ops::any(gradient, {-2, -1}, true));
    return ops::select(ops::logical_or(isRegular_, isUnused), gradient, math::kNaN);
  }

 private:
  NDArray isRegular_;
};

/// Returns a solver's gradient of b in b's own rank.
inline NDArray likeRightHandSide(const Context& call, const NDArray& db) {
  return call.input(1).rankOf() == 1 ? squeezed(db, oneAxis(db.rankOf() - 1)) : db;
}

/// Declares an output with a matrix of this size for each one in the first input.
inline void declareMatrices(Context& call, int64_t rows, int64_t cols) {
  checkFactorSize(rows, cols);
  call.declareOutput(batchOf(call.input(0), {rows, cols}), call.promotedType(), 'c');
}

}  // namespace tandem::internal
