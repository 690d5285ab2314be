// The gradients of products, solvers and decompositions. An op that reads one triangle has its gradient there.
#include "array/fail.h"
#include "ops/building/products.h"
#include "ops/building/stacks.h"
#include "ops/gradients/arrays.h"
#include "ops/gradients/declared.h"

namespace tandem::internal::gradients {
namespace {

using ops::matmul;

NDArray identityLike(const NDArray& square) { return ops::eye(square.sizeAt(-1), {}, 0, square.dataType()); }
NDArray perMatrix(const NDArray& numbers) { return asColumn(asColumn(numbers)); }
// The lower triangle, with half the diagonal.
NDArray lowerHalf(const NDArray& x) { return ops::tril(x) * (1 - 0.5 * identityLike(x)); }
// From the gradient of a symmetric matrix, that of the triangle which stands for it.
NDArray ofLowerTriangle(const NDArray& g) { return lowerHalf(g + turned(g)); }
// x t^-T, for a triangular t.
NDArray overTransposed(const NDArray& x, const NDArray& t, bool lower) {
  return turned(ops::triangular_solve(t, turned(x), lower));
}

// 1 / (values[j] - values[i]), and 0 on the diagonal.
NDArray inverseGaps(const NDArray& values) {
  const NDArray gaps = asRow(values) - asColumn(values);
  return (1 - identityLike(gaps)) / (gaps + identityLike(gaps));
}

void refuseUnless(bool isDefined, const char* what) {
  if (!isDefined) fail(Status::BAD_ARGUMENTS, "it has no gradient for ", what);
}

void backOfProducts(const Context& call, Backward& flow, const NDArray& g) {
  if (flow.needs(0) && flow.needs(1)) {
    const auto [dx, dy] = ops::multiply_bp(call.input(0), call.input(1), g);
    flow.give(0, dx);
    return flow.give(1, dy);
  }
  const int input = flow.needs(0) ? 0 : 1;
  flow.give(input, ops::multiply_bp(call.input(0), call.input(1), g, input == 0 ? ops::Operand::X : ops::Operand::Y));
}

void backOfMatmul(const Context& call, Backward& flow) {
  const auto [options, a, b, dropped] = Matmul(call);
  const NDArray g = withAxes(flow.dOut(0), dropped);
  const ops::MatmulOptions scaled{.alpha = options.alpha, .allowTf32 = options.allowTf32};
  const auto give = [&](int input, bool transposed, const NDArray& gradient) {
    const bool isVector = call.input(input).rankOf() == 1;
    flow.give(input, isVector     ? withoutAxes(gradient, oneAxis(gradient.rankOf() - 2 + input))
                     : transposed ? turned(gradient)
                                  : gradient);
  };
  if (flow.needs(0)) give(0, options.transA, matmul(g, turned(b), scaled));
  if (!flow.needs(1)) return;
  // With one b, the sum over the batch is part of the product.
  const auto rows = [&](const NDArray& x) {
    return b.rankOf() == 2 && !x.isEmpty() && !g.isEmpty() && !a.isEmpty() ? x.reshape({-1, x.sizeAt(-1)}) : x;
  };
  give(1, options.transB, matmul(turned(rows(a)), rows(g), scaled));
}

void backOfCholesky(const Context& call, Backward& flow) {
  const auto lowered = [&](const NDArray& x) { return call.bArg(0) ? turned(x) : x; };
  const NDArray factor = lowered(call.output(0));
  const NDArray middle = lowerHalf(matmul(turned(factor), ops::tril(lowered(flow.dOut(0)))));
  const NDArray left = ops::triangular_solve(factor, middle, true, true);
  flow.give(0, lowered(ofLowerTriangle(overTransposed(left, turned(factor), false))));
}

void backOfLu(const Context& call, Backward& flow) {
  const NDArray& factors = call.output(0);
  refuseUnless(factors.sizeAt(-1) == factors.sizeAt(-2), "matrices that are not square");
  const NDArray g = flow.dOut(0);
  const NDArray lower = ops::tril(factors, -1) + identityLike(factors);
  const NDArray upper = ops::triu(factors);
  const NDArray middle =
      ops::tril(matmul(turned(lower), ops::tril(g, -1)), -1) + ops::triu(matmul(ops::triu(g), turned(upper)));
  const NDArray permuted = overTransposed(ops::triangular_solve(lower, middle, true, true), upper, false);
  flow.give(0, ops::take_along_axis(permuted, asColumn(ops::argsort(call.output(1))), -2));
}

void backOfSolve(const Context& call, Backward& flow, bool triangular) {
  const NDArray& a = call.input(0);
  const bool isVector = call.input(1).rankOf() == 1;
  const bool adjoint = call.bArg(triangular ? 1 : 0);
  const NDArray g = isVector ? asColumn(flow.dOut(0)) : flow.dOut(0);
  const NDArray db =
      triangular ? ops::triangular_solve(a, g, call.bArg(0), !adjoint, call.bArg(2)) : ops::solve(a, g, !adjoint);
  flow.give(1, isVector ? withoutAxes(db, oneAxis(db.rankOf() - 1)) : db);
  if (!flow.needs(0)) return;
  const NDArray product = matmul(db, solutionOf(call), {.transB = true, .alpha = -1});
  const NDArray da = adjoint ? turned(product) : product;
  const int64_t skipped = triangular && call.bArg(2) ? 1 : 0;
  flow.give(0, !triangular ? da : call.bArg(0) ? ops::tril(da, -skipped) : ops::triu(da, skipped));
}

// The cofactors. They come from the SVD where the determinant is 0, or too small or large to scale the inverse by.
void backOfDeterminant(const Context& call, Backward& flow) {
  const NDArray& a = call.input(0);
  if (ops::all(ops::isfinite(call.output(0) + 1 / call.output(0))).e<bool>())
    return flow.give(0, perMatrix(flow.dOut(0) * call.output(0)) * turned(ops::matrix_inverse(a)));
  const auto [u, s, vh] = ops::svd(a);
  const NDArray sign = ops::sign(ops::matrix_determinant(matmul(u, vh)));
  flow.give(0, perMatrix(flow.dOut(0) * sign) * matmul(u * asRow(productOfOthers(s)), vh));
}

void backOfQr(const Context& call, Backward& flow) {
  const NDArray& q = call.output(0);
  const NDArray& r = call.output(1);
  refuseUnless(r.sizeAt(-1) == r.sizeAt(-2), "an r that is not square");
  const NDArray middle = matmul(r, turned(ops::triu(flow.dOut(1)))) - matmul(turned(flow.dOut(0)), q);
  const NDArray mirrored = ops::tril(middle) + turned(ops::tril(middle, -1));
  flow.give(0, overTransposed(flow.dOut(0) + matmul(q, mirrored), r, false));
}

// For the op that gives the values alone, the vectors are computed here.
void backOfSvd(const Context& call, Backward& flow) {
  const NDArray& a = call.input(0);
  const bool hasVectors = call.outputCount() > 1;
  const bool isReduced = hasVectors && (!call.bArg(0) || a.sizeAt(-1) == a.sizeAt(-2));
  const auto [u, s, vh] = isReduced ? std::tuple(call.output(0), call.output(1), call.output(2)) : ops::svd(a, false);
  const NDArray ofValues = matmul(u * asRow(flow.dOut(hasVectors ? 1 : 0)), vh);
  if (!hasVectors || (!flow.hasDOut(0) && !flow.hasDOut(2))) return flow.give(0, ofValues);
  refuseUnless(isReduced, "the full vectors of matrices that are not square");
  const NDArray left = matmul(turned(u), flow.dOut(0));
  const NDArray right = matmul(vh, turned(flow.dOut(2)));
  const NDArray middle =
      inverseGaps(ops::square(s)) * ((left - turned(left)) * asRow(s) + asColumn(s) * (right - turned(right)));
  NDArray da = ofValues + matmul(matmul(u, middle), vh);
  if (a.sizeAt(-2) > a.sizeAt(-1)) da = da + matmul((flow.dOut(0) - matmul(u, left)) / asRow(s), vh);
  if (a.sizeAt(-2) < a.sizeAt(-1)) da = da + matmul(u / asRow(s), flow.dOut(2) - matmul(turned(right), vh));
  flow.give(0, da);
}

void backOfEigh(const Context& call, Backward& flow) {
  const NDArray vectors = call.outputCount() > 1 ? call.output(1) : ops::eigh(call.input(0)).second;
  NDArray left = vectors * asRow(flow.dOut(0));
  if (flow.hasDOut(1))
    left = left + matmul(vectors, inverseGaps(call.output(0)) * matmul(turned(vectors), flow.dOut(1)));
  flow.give(0, ofLowerTriangle(matmul(left, turned(vectors))));
}

// The damped pseudo-inverse of a = u s vh is the transpose of u f(s) vh, where f(s) = s / (s^2 + l2) for the values
// that count and 0 for the rest. Its derivative, at a constant rank, is made of the divided differences of f.
struct PseudoInverse {
  PseudoInverse(const Context& call, double damping, int rtolIndex) : l2(damping) {
    const NDArray a = inType(call.input(0), DataType::FLOAT64);
    std::tie(u, s, vh) = ops::svd(a, false);
    counts = countingValues(call, rtolIndex, a, u, s, vh);
    const NDArray divisible = ops::select(counts, s, 1);
    f = ops::select(counts, 1 / (divisible + l2 / divisible), 0);
    fOverS = f / divisible;
  }

  // From the gradient g of u f(s) vh, that of a.
  NDArray back(const NDArray& g) const {
    const NDArray both = ops::logical_and(asColumn(counts), asRow(counts));
    const NDArray one = ops::not_equals(asColumn(counts), asRow(counts));
    const auto differences = [&](int sign) {
      const NDArray within = l2 * asColumn(fOverS) * asRow(fOverS) + sign * asColumn(f) * asRow(f);
      const NDArray across = (asColumn(f) + sign * asRow(f)) / ops::select(one, asColumn(s) + sign * asRow(s), 1);
      return ops::select(both, within, across);
    };
    const NDArray left = matmul(turned(u), g);
    const NDArray core = matmul(left, turned(vh));
    const NDArray middle = 0.5 * (differences(-1) * (core + turned(core)) + differences(1) * (core - turned(core)));
    const NDArray da = matmul(matmul(u, middle), vh);
    if (g.sizeAt(-2) > g.sizeAt(-1)) return da + matmul((matmul(g, turned(vh)) - matmul(u, core)) * asRow(fOverS), vh);
    return g.sizeAt(-2) == g.sizeAt(-1) ? da : da + matmul(u * asRow(fOverS), left - matmul(core, vh));
  }

  double l2;
  NDArray u, s, vh, counts, f, fOverS;
};

void backOfPinv(const Context& call, Backward& flow) {
  flow.give(0, PseudoInverse(call, 0, 0).back(turned(flow.dOut(0))));
}

void backOfLstsq(const Context& call, Backward& flow) {
  if (call.input(0).isEmpty()) {
    flow.give(0, 0);
    return flow.give(1, 0);
  }
  const PseudoInverse inverse(call, call.tArg(0), 1);
  const bool isVector = call.input(1).rankOf() == 1;
  const NDArray g = widened(isVector ? asColumn(flow.dOut(0)) : flow.dOut(0));
  if (flow.needs(0)) flow.give(0, inverse.back(matmul(inType(sidesOf(call.input(1)), g.dataType()), turned(g))));
  if (!flow.needs(1)) return;
  const NDArray db = matmul(inverse.u, asColumn(inverse.f) * matmul(inverse.vh, g));
  flow.give(1, isVector ? withoutAxes(db, oneAxis(db.rankOf() - 1)) : db);
}

}  // namespace

Gradient product() { return {backOfMatmul, Keep::OTHER_INPUTS}; }

Gradient multiply() {
  return {[](const Context& call, Backward& flow) { backOfProducts(call, flow, flow.dOut(0)); }, Keep::OTHER_INPUTS};
}

Gradient vecdot() {
  return {[](const Context& call, Backward& flow) {
            const int rank = std::max(call.input(0).rankOf(), call.input(1).rankOf());
            backOfProducts(call, flow, withAxes(flow.dOut(0), oneAxis(shape::normalizeAxis(call.iArg(0), rank))));
          },
          Keep::OTHER_INPUTS};
}

Gradient cholesky() { return {backOfCholesky, Keep::OUTPUTS}; }
Gradient lu() { return {backOfLu, Keep::OUTPUTS}; }
Gradient solve(bool triangular) {
  return {[=](const Context& call, Backward& flow) { backOfSolve(call, flow, triangular); }};
}

Gradient inverse() {
  return {[](const Context& call, Backward& flow) {
            const NDArray transposed = turned(call.output(0));
            flow.give(0, matmul(matmul(transposed, flow.dOut(0), {.alpha = -1}), transposed));
          },
          Keep::OUTPUTS};
}

Gradient determinant() { return {backOfDeterminant}; }

Gradient slogdet() {
  return {[](const Context& call, Backward& flow) {
            flow.give(0, flow.hasDOut(1) ? perMatrix(flow.dOut(1)) * turned(ops::matrix_inverse(call.input(0))) : 0);
          },
          Keep::INPUTS};
}

Gradient qr() { return {backOfQr, Keep::OUTPUTS}; }
Gradient svd() { return {backOfSvd}; }
Gradient eigh() { return {backOfEigh}; }
Gradient pinv() { return {backOfPinv, Keep::INPUTS}; }
Gradient lstsq() { return {backOfLstsq, Keep::INPUTS}; }

}  // namespace tandem::internal::gradients
