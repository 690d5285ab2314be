// The eigenvalues and eigenvectors of matrices that need not be symmetric.
#include <tandem/ops/decompositions.h>
#include <tandem/ops/gradients.h>

#include "ops/declarable/common.h"
#include "ops/declarable/linearAlgebra.h"
#include "ops/launchers/factorizations.h"

namespace tandem::internal {
namespace {

using ops::matmul;

void declareEigenpairs(Context& call, bool withVectors) {
  const NDArray& a = call.input(0);
  checkSpectrumSize(a, true);
  call.declareOutput(batchOf(a, {a.sizeAt(-1)}), complexTypeOf(call.promotedType()), 'c');
  if (withVectors) call.declareOutput(a.shape(), complexTypeOf(call.promotedType()), 'c');
}

void eig(const Context& call) {
  const auto [values, vectors] = generalEigen(call.input(0), call.outputCount() > 1);
  call.output(0).assign(values);
  if (call.outputCount() > 1) call.output(1).assign(vectors);
}

// With a = V diag(w) V^-1 it is V^-H (diag(dw) + C / conj(gaps)) V^H, where C is V^H dV, less the part that would only
// change the vectors' lengths. A matrix without a full set of eigenvectors has no gradient.
void eigBackward(const Context& call, Backward& grads) {
  if (call.input(0).isEmpty()) return grads.give(0, 0);
  const auto [values, given] =
      call.outputCount() > 1 ? std::pair(call.output(0), call.output(1)) : ops::eig(call.input(0));
  const RegularMatrices regular(ops::isfinite(ops::slogdet(ops::stop_gradient(given)).second));
  const NDArray vectors = regular.patched(given);
  NDArray middle = identityLike(vectors) * asRow(grads.dOut(0));
  if (grads.hasDOut(1)) {
    const NDArray along = matmul(adjoint(vectors), grads.dOut(1));
    const NDArray across = along - matmul(adjoint(vectors), vectors * asRow(ops::real(diagonalOf(along))));
    middle = middle + overGaps(across, ops::conj(values));
  }
  grads.give(0, regular.restored(ops::solve(vectors, matmul(middle, adjoint(vectors)), true)));
}

OpDeclaration eigenOp(const char* name, const char* what, bool withVectors) {
  return {
      .name = name,
      .doc = text(what, " They are complex, and in no particular order. A matrix that is not finite gives NaN."),
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .outputs = withVectors ? std::vector<std::string>{"values", "vectors"} : std::vector<std::string>{"values"},
      .promotion = Promotion::FLOAT,
      .hostOnly = true,
      .shape = [withVectors](Context& call) { declareEigenpairs(call, withVectors); },
      .kernel = eig,
      .gradient = {eigBackward, Keep::ALL},
  };
}

}  // namespace

void declareEigenproblems(Declarations& family) {
  family.push_back(
      eigenOp("eig", "The eigenvalues of a square matrix, and its right eigenvectors as columns of length 1.", true));
  family.push_back(eigenOp("eigvals", "The eigenvalues of a square matrix.", false));
}

}  // namespace tandem::internal
