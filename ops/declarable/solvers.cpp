// The Cholesky and LU factorisations, and what follows from them.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/decompositions.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/ordering.h>
#include <tandem/ops/reductions.h>

#include "array/MemoryListener.h"
#include "ops/declarable/common.h"
#include "ops/declarable/linearAlgebra.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/factorizations.h"

namespace tandem::internal {
namespace {

using enum DataType;
using ops::matmul;

void declareSquareMatrices(Context& call) {
  checkMatrices(call.input(0), "a", true);
  call.declareOutput(call.input(0).shape(), call.promotedType(), 'c');
}

void declareSquareSolution(Context& call) {
  checkMatrices(call.input(0), "a", true);
  declareSolution(call);
}

void declareOnePerMatrix(Context& call) {
  checkMatrices(call.input(0), "a", true);
  call.declareOutput(batchOf(call.input(0)), call.promotedType(), 'c');
}

struct Cholesky {
  bool upper = false;

  /// Returns a view in which the triangle that the op uses is the lower one.
  NDArray asLower(const NDArray& x) const { return upper ? transposed(x) : x; }
};

void choleskyBackward(const Context& call, Backward& grads) {
  const auto& args = call.args<Cholesky>();
  const NDArray factor = args.asLower(call.output(0));
  const NDArray middle = lowerHalf(matmul(adjoint(factor), ops::tril(args.asLower(grads.dOut(0)))));
  const NDArray left = ops::triangular_solve(factor, middle, true, true);
  grads.give(0, args.asLower(gradientOfLowerTriangle(timesInverseAdjoint(left, adjoint(factor), false))));
}

OpDeclaration choleskyOp() {
  return {
      .name = "cholesky",
      .doc =
          "L with a = L L^H, from a's lower triangle; or with `upper`, U with a = U^H U, from its upper one. Throws if "
          "a matrix is not positive definite.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .bArgs = {argument("upper", &Cholesky::upper)},
      .promotion = Promotion::FLOAT,
      .shape = declareSquareMatrices,
      .kernel =
          [](const Context& call) {
            const auto& args = call.args<Cholesky>();
            ops::tril(choleskyFactor(args.asLower(call.input(0))), 0, args.asLower(call.output(0)));
          },
      .gradient = {choleskyBackward, Keep::OUTPUTS, /*inFloat32=*/true},
  };
}

void declareLu(Context& call) {
  const NDArray& a = call.input(0);
  checkMatrices(a, "a", false);
  call.declareOutput(a.shape(), call.promotedType(), 'c');
  call.declareOutput(batchOf(a, {a.sizeAt(-2)}), INT64, 'c');
}

void luBackward(const Context& call, Backward& grads) {
  const NDArray& factors = call.output(0);
  requireGradient(factors.sizeAt(-1) == factors.sizeAt(-2), "matrices that are not square");
  const NDArray g = grads.dOut(0);
  const NDArray lower = ops::tril(factors, -1) + identityLike(factors);
  const NDArray upper = ops::triu(factors);
  const NDArray middle =
      ops::tril(matmul(adjoint(lower), ops::tril(g, -1)), -1) + ops::triu(matmul(ops::triu(g), adjoint(upper)));
  const auto regular = RegularMatrices::ofTriangles(upper);
  const NDArray permuted = regular.restored(
      timesInverseAdjoint(ops::triangular_solve(lower, middle, true, true), regular.patched(upper), false));
  grads.give(0, ops::take_along_axis(permuted, asColumn(ops::argsort(call.output(1))), -2));
}

OpDeclaration luOp() {
  return {
      .name = "lu",
      .doc =
          "L and U in one matrix, without L's unit diagonal, and the order of a's rows that L U has. It uses partial "
          "pivoting, and a may be singular.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .outputs = {"factors", "order"},
      .promotion = Promotion::FLOAT,
      .shape = declareLu,
      .kernel =
          [](const Context& call) {
            const Lu lu(call.input(0));
            call.output(0).assign(lu.factors);
            call.output(1).assign(lu.order);
          },
      .gradient = {luBackward, Keep::OUTPUTS, /*inFloat32=*/true},
  };
}

// `solve` declares only `adjoint`.
struct Solve {
  bool lower = true;
  bool adjoint = false;
  bool unitDiagonal = false;
};

// Returns a solver's gradient of a, as a full matrix, from its gradient of b.
NDArray gradientOfMatrix(const Context& call, const NDArray& db) {
  const NDArray product = matmul(db, conjugated(asSolution(call, call.output(0))), {.transB = true, .alpha = -1});
  return call.args<Solve>().adjoint ? adjoint(product) : product;
}

void solveBackward(const Context& call, Backward& grads) {
  const NDArray db = ops::solve(call.input(0), asSolution(call, grads.dOut(0)), !call.args<Solve>().adjoint);
  grads.give(1, likeRightHandSide(call, db));
  if (grads.needs(0)) grads.give(0, gradientOfMatrix(call, db));
}

OpDeclaration solveOp() {
  return {
      .name = "solve",
      .doc =
          "x with a x = b, or with `adjoint` a^H x = b. A b with one axis is a vector. Throws if a matrix is singular.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}, {"b", kFloatsOrComplex}},
      .bArgs = {argument("adjoint", &Solve::adjoint)},
      .promotion = Promotion::FLOAT,
      .shape = declareSquareSolution,
      .kernel =
          [](const Context& call) {
            const NDArray& a = call.input(0);
            solveInto(call.args<Solve>().adjoint ? adjoint(a) : a, rightHandSides(call.input(1)),
                      asSolution(call, call.output(0)));
          },
      .gradient = {solveBackward, Keep::ALL, /*inFloat32=*/true},
  };
}

void triangularSolveBackward(const Context& call, Backward& grads) {
  const auto [lower, adjoint, unitDiagonal] = call.args<Solve>();
  const NDArray db =
      ops::triangular_solve(call.input(0), asSolution(call, grads.dOut(0)), lower, !adjoint, unitDiagonal);
  grads.give(1, likeRightHandSide(call, db));
  if (!grads.needs(0)) return;
  const NDArray da = gradientOfMatrix(call, db);
  const int64_t skipped = unitDiagonal ? 1 : 0;
  grads.give(0, lower ? ops::tril(da, -skipped) : ops::triu(da, skipped));
}

OpDeclaration triangularSolveOp() {
  return {
      .name = "triangular_solve",
      .doc =
          "The same as solve, from one triangle of a. With unitDiagonal its diagonal is taken as ones. Throws if a "
          "matrix is singular.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}, {"b", kFloatsOrComplex}},
      .bArgs = {argument("lower", &Solve::lower), argument("adjoint", &Solve::adjoint),
                argument("unitDiagonal", &Solve::unitDiagonal)},
      .promotion = Promotion::FLOAT,
      .shape = declareSquareSolution,
      .kernel =
          [](const Context& call) {
            const auto [lower, adjoint, unitDiagonal] = call.args<Solve>();
            solveTriangularInto(adjoint ? conjugated(call.input(0)) : call.input(0), lower, adjoint, unitDiagonal,
                                rightHandSides(call.input(1)), asSolution(call, call.output(0)));
          },
      .gradient = {triangularSolveBackward, Keep::ALL, /*inFloat32=*/true},
  };
}

OpDeclaration inverseOp() {
  return {
      .name = "matrix_inverse",
      .aliases = {"inv"},
      .doc = "The inverse of a. Throws if a matrix is singular.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .shape = declareSquareMatrices,
      .kernel = [](const Context& call) { solveInto(call.input(0), identityLike(call.input(0)), call.output(0)); },
      .gradient = {[](const Context& call, Backward& grads) {
                     const NDArray inverse = adjoint(call.output(0));
                     grads.give(0, matmul(matmul(inverse, grads.dOut(0), {.alpha = -1}), inverse));
                   },
                   Keep::OUTPUTS, /*inFloat32=*/true},
  };
}

// Adding 0 takes the sign off a zero.
void determinant(const Context& call) {
  const LuInRange lu(call.input(0));
  ops::add(ops::reduce_prod(lu.determinantTerms(), {-1}) *= lu.sign, 0, call.output(0));
}

// The gradient is the matrix of cofactors. They come from the SVD where the determinant is 0, or too small or large to
// scale the inverse by.
void determinantBackward(const Context& call, Backward& grads) {
  const NDArray& a = call.input(0);
  const NDArray isScalable = perMatrix(ops::isfinite(call.output(0) + 1 / call.output(0)));
  const auto scaledInverses = [&](const NDArray& regular) {
    return adjoint(perMatrix(call.output(0)) * ops::matrix_inverse(regular));
  };
  if (memoryListener() == nullptr && ops::all(isScalable).e<bool>())
    return grads.give(0, multiplyReusing(scaledInverses(a), perMatrix(grads.dOut(0))));

  const RegularMatrices finite(ops::all(ops::isfinite(a), {-2, -1}));
  const auto [u, s, vh] = ops::svd(finite.patched(ops::select(isScalable, identityLike(a), a)));
  const NDArray sign = perMatrix(conjugated(ops::sign(ops::matrix_determinant(matmul(u, vh)))));
  const NDArray cofactors = ops::select(isScalable, scaledInverses(ops::select(isScalable, a, identityLike(a))),
                                        sign * matmul(u * asRow(productOfOthers(s)), vh));
  grads.give(0, finite.restored(cofactors * perMatrix(grads.dOut(0))));
}

OpDeclaration determinantOp() {
  return {
      .name = "matrix_determinant",
      .aliases = {"det"},
      .doc = "The determinant of a. It overflows only if the result does.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .promotion = Promotion::FLOAT,
      .shape = declareOnePerMatrix,
      .kernel = determinant,
      .gradient = {determinantBackward, Keep::ALL, /*inFloat32=*/true},
  };
}

void slogdet(const Context& call) {
  const LuInRange lu(call.input(0));
  const NDArray pivots = lu.determinantTerms();
  ops::add(ops::reduce_prod(ops::sign(pivots), {-1}) *= lu.sign, 0, call.output(0));
  ops::reduce_sum(ops::log(ops::abs(pivots.cast(doubleTypeOf(pivots.dataType())))), {-1}, false, call.output(1));
}

void slogdetBackward(const Context& call, Backward& grads) {
  const NDArray& a = call.input(0);
  const bool turns = isComplex(a.dataType()) && grads.hasDOut(0);
  if (!grads.hasDOut(1) && !turns) return grads.give(0, 0);
  const RegularMatrices regular(ops::isfinite(ops::slogdet(ops::stop_gradient(a)).second));
  // The angle of a complex sign is the imaginary part of the determinant's logarithm.
  const NDArray g =
      turns ? ops::complex(grads.dOut(1), ops::imag(grads.dOut(0) * ops::conj(ops::slogdet(a).first))) : grads.dOut(1);
  grads.give(0, regular.restored(perMatrix(g) * adjoint(ops::matrix_inverse(regular.patched(a)))));
}

OpDeclaration slogdetOp() {
  return {
      .name = "slogdet",
      .doc =
          "The sign of the determinant, and the logarithm of its absolute value. They are 0 and -inf if a is singular.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}},
      .outputs = {"sign", "logarithm"},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            declareOnePerMatrix(call);
            call.declareOutput(batchOf(call.input(0)), partTypeOf(call.promotedType()), 'c');
          },
      .kernel = slogdet,
      .gradient = {slogdetBackward, Keep::INPUTS, /*inFloat32=*/true},
  };
}

}  // namespace

void declareSolvers(Declarations& family) {
  family.push_back(choleskyOp());
  family.push_back(luOp());
  family.push_back(solveOp());
  family.push_back(triangularSolveOp());
  family.push_back(inverseOp());
  family.push_back(determinantOp());
  family.push_back(slogdetOp());
}

}  // namespace tandem::internal
