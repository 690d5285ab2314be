// QR, the SVD and the Hermitian eigenproblem.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/decompositions.h>

#include "ops/declarable/common.h"
#include "ops/declarable/linearAlgebra.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/factorizations.h"

namespace tandem::internal {
namespace {

using ops::matmul;

void setToIdentity(const NDArray& x) { x.assign(ops::eye(x.sizeAt(-2), x.sizeAt(-1), 0, x.dataType())); }

template <bool kSquare>
void declareValues(Context& call) {
  const NDArray& a = call.input(0);
  checkSpectrumSize(a, kSquare);
  call.declareOutput(batchOf(a, {shorterSide(a)}), partTypeOf(call.promotedType()), 'c');
}

struct Qr {
  bool fullMatrices = false;
};

void declareQr(Context& call) {
  const NDArray& a = call.input(0);
  checkMatrices(a, "a", false);
  const int64_t inner = call.args<Qr>().fullMatrices ? a.sizeAt(-2) : shorterSide(a);
  declareMatrices(call, a.sizeAt(-2), inner);
  declareMatrices(call, inner, a.sizeAt(-1));
}

void qr(const Context& call) {
  if (call.input(0).isEmpty()) return setToIdentity(call.output(0));
  const auto [q, r] = qrFactors(call.input(0), call.output(0).sizeAt(-1));
  call.output(0).assign(q);
  ops::triu(r, 0, call.output(1));
}

void qrBackward(const Context& call, Backward& grads) {
  const NDArray& q = call.output(0);
  const NDArray& r = call.output(1);
  requireGradient(r.sizeAt(-1) == r.sizeAt(-2), "an r that is not square");
  const NDArray middle = matmul(r, adjoint(ops::triu(grads.dOut(1)))) - matmul(adjoint(grads.dOut(0)), q);
  const NDArray half = lowerHalf(middle);
  const NDArray mirrored = half + adjoint(half);
  const auto regular = RegularMatrices::ofTriangles(r);
  grads.give(0, regular.restored(timesInverseAdjoint(grads.dOut(0) + matmul(q, mirrored), regular.patched(r), false)));
}

OpDeclaration qrOp() {
  return {
      .name = "qr",
      .doc =
          "q with orthonormal columns and an upper triangular r, whose product is a. With fullMatrices, q is square.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .outputs = {"q", "r"},
      .bArgs = {argument("fullMatrices", &Qr::fullMatrices)},
      .promotion = Promotion::FLOAT,
      .shape = declareQr,
      .kernel = qr,
      .gradient = {qrBackward, Keep::OUTPUTS, /*inFloat32=*/true},
  };
}

struct SvdArguments {
  bool fullMatrices = true;
};

bool hasFullMatrices(const Context& call) { return call.args<SvdArguments>().fullMatrices; }

void declareSvd(Context& call) {
  const NDArray& a = call.input(0);
  checkSpectrumSize(a, false);
  declareMatrices(call, a.sizeAt(-2), hasFullMatrices(call) ? a.sizeAt(-2) : shorterSide(a));
  declareValues<false>(call);
  declareMatrices(call, hasFullMatrices(call) ? a.sizeAt(-1) : shorterSide(a), a.sizeAt(-1));
}

void svd(const Context& call) {
  if (call.input(0).isEmpty()) {
    setToIdentity(call.output(0));
    return setToIdentity(call.output(2));
  }
  const auto [u, s, vh] = Svd(call.input(0), hasFullMatrices(call) ? Svd::FULL : Svd::REDUCED);
  call.output(0).assign(u);
  call.output(1).assign(s);
  call.output(2).assign(vh);
}

// It also serves svdvals, for which it computes the vectors.
void svdBackward(const Context& call, Backward& grads) {
  const NDArray& a = call.input(0);
  const bool hasVectors = call.outputCount() > 1;
  const bool isReduced = hasVectors && (!hasFullMatrices(call) || a.sizeAt(-1) == a.sizeAt(-2));
  const auto [u, s, vh] = isReduced ? std::tuple(call.output(0), call.output(1), call.output(2)) : ops::svd(a, false);
  const NDArray ofValues = matmul(u * asRow(grads.dOut(hasVectors ? 1 : 0)), vh);
  if (!hasVectors || (!grads.hasDOut(0) && !grads.hasDOut(2))) return grads.give(0, ofValues);
  requireGradient(isReduced, "the full vectors of matrices that are not square");
  const NDArray left = matmul(adjoint(u), grads.dOut(0));
  const NDArray right = matmul(vh, adjoint(grads.dOut(2)));
  const NDArray ofU = left - adjoint(left);
  const NDArray ofV = right - adjoint(right);
  // The usual form divides by differences of squares, which overflow and cancel.
  const NDArray middle = 0.5 * (overGaps(ofU + ofV, s) + quotientOrZero(ofU - ofV, asRow(s) + asColumn(s)));
  NDArray da = ofValues + matmul(matmul(u, middle), vh);
  if (a.sizeAt(-2) > a.sizeAt(-1)) da = da + matmul(quotientOrZero(grads.dOut(0) - matmul(u, left), asRow(s)), vh);
  if (a.sizeAt(-2) < a.sizeAt(-1))
    da = da + matmul(u, quotientOrZero(grads.dOut(2) - matmul(adjoint(right), vh), asColumn(s)));
  grads.give(0, da);
}

OpDeclaration svdOp() {
  return {
      .name = "svd",
      .doc = "u, s and vh with a = u diag(s) vh, and s from the greatest down. With fullMatrices, u and vh are square.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .outputs = {"u", "s", "vh"},
      .bArgs = {argument("fullMatrices", &SvdArguments::fullMatrices)},
      .promotion = Promotion::FLOAT,
      .shape = declareSvd,
      .kernel = svd,
      .gradient = {svdBackward, Keep::ALL, /*inFloat32=*/true},
  };
}

OpDeclaration svdvalsOp() {
  return {
      .name = "svdvals",
      .doc = "The singular values of a, from the greatest down.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .shape = declareValues<false>,
      .kernel = [](const Context& call) { call.output(0).assign(Svd(call.input(0), Svd::NONE).s); },
      .gradient = {svdBackward, Keep::ALL, /*inFloat32=*/true},
  };
}

// These two also serve eigvalsh, which has only the first output.
void eigh(const Context& call) {
  const auto [values, vectors] = symmetricEigen(call.input(0), call.outputCount() > 1);
  call.output(0).assign(values);
  if (call.outputCount() > 1) call.output(1).assign(vectors);
}

void eighBackward(const Context& call, Backward& grads) {
  const NDArray vectors = call.outputCount() > 1 ? call.output(1) : ops::eigh(call.input(0)).second;
  NDArray left = vectors * asRow(grads.dOut(0));
  if (grads.hasDOut(1))
    left = left + matmul(vectors, overGaps(matmul(adjoint(vectors), grads.dOut(1)), call.output(0)));
  grads.give(0, gradientOfLowerTriangle(matmul(left, adjoint(vectors))));
}

OpDeclaration eighOp() {
  return {
      .name = "eigh",
      .doc =
          "The eigenvalues of a symmetric or Hermitian a from the least up, and its eigenvectors as columns. It reads "
          "the lower "
          "triangle.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .outputs = {"values", "vectors"},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            declareValues<true>(call);
            declareMatrices(call, call.input(0).sizeAt(-1), call.input(0).sizeAt(-1));
          },
      .kernel = eigh,
      .gradient = {eighBackward, Keep::ALL, /*inFloat32=*/true},
  };
}

OpDeclaration eigvalshOp() {
  return {
      .name = "eigvalsh",
      .doc = "The eigenvalues of a symmetric or Hermitian a from the least up. It reads the lower triangle.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .shape = declareValues<true>,
      .kernel = eigh,
      .gradient = {eighBackward, Keep::ALL, /*inFloat32=*/true},
  };
}

}  // namespace

void declareDecompositions(Declarations& family) {
  family.push_back(qrOp());
  family.push_back(svdOp());
  family.push_back(svdvalsOp());
  family.push_back(eighOp());
  family.push_back(eigvalshOp());
}

}  // namespace tandem::internal
