// The ops that decide which singular values are significant: pinv, lstsq and matrix_rank.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/decompositions.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/matrices.h>
#include <tandem/ops/reductions.h>

#include "ops/declarable/common.h"
#include "ops/declarable/linearAlgebra.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/factorizations.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

using enum DataType;
using ops::matmul;

// Only lstsq declares l2.
struct Tolerances {
  double l2 = 0;
  std::optional<double> rtol;
};

void checkTolerances(const Context& call) {
  checkSpectrumSize(call.input(0), false);
  const auto [l2, rtol] = call.args<Tolerances>();
  checkNotNegative(l2, "l2");
  checkNotNegative(rtol.value_or(0), "rtol");
}

// pinv and matrix_rank also take rtol as a second input, which may have a value for each matrix.
void checkRtolShape(const Context& call) {
  checkTolerances(call);
  if (call.inputCount() == 1) return;
  if (call.args<Tolerances>().rtol) fail(Status::BAD_ARGUMENTS, "takes rtol as an input or as a tArg, and not as both");
  if (!broadcastsTo(extentsOf(call.input(1)), batchOf(call.input(0))))
    fail(Status::BAD_SHAPE, "rtol ", call.input(1).shape(), " does not broadcast to the batch ",
         batchOf(call.input(0)));
}

void checkRtolValues(const Context& call) {
  if (call.inputCount() > 1 && !call.input(1).isEmpty()) checkNotNegative(rangeOf(call.input(1)).least, "rtol");
}

// Returns their rtol, in a shape that broadcasts to the singular values.
std::optional<NDArray> rtolOf(const Context& call) {
  if (call.inputCount() > 1) return asColumn(call.input(1));
  return call.args<Tolerances>().rtol;
}

NDArray greatestOf(const NDArray& s) { return narrowed(s, s.rankOf() - 1, 0, 1); }

// The share of a column's length that rounding errors could account for.
double roundingShareOf(DataType type, int64_t shorter, int64_t longer) {
  return std::max(0x1p-52 * static_cast<double>(longer),
                  partTypeOf(type) == FLOAT64 ? 0 : 0x1p-23 * static_cast<double>(shorter));
}

// Returns which singular values are significant: those above rtol times the greatest, or without it, above the rounding
// errors of a matrix of dtype `type`. u, s and vh are the reduced SVD in float64 of `a`.
NDArray significantValues(const std::optional<NDArray>& rtol, DataType type, const NDArray& a, const NDArray& u,
                          const NDArray& s, const NDArray& vh) {
  const NDArray greatest = greatestOf(s);
  if (rtol) return ops::greater(s, greatest * *rtol);
  // Rounding a matrix, and the QR that starts the SVD of a tall one, err in each column by a share of that column's
  // length. So the noise in a singular value is in proportion to the columns that its vector combines, and a short
  // column, such as a line fit's intercept, counts beside a long one. For a wide matrix the same holds of the rows.
  const auto [shorter, longer] = std::minmax({a.sizeAt(-2), a.sizeAt(-1)});
  const bool isTall = a.sizeAt(-2) == longer;
  const NDArray lengths = asRow(ops::reduce_norm2(a, {isTall ? -2 : -1}));
  const NDArray combined = ops::minimum(ops::vecdot(ops::abs(isTall ? vh : adjoint(u)), lengths), greatest);
  const double share = roundingShareOf(type, shorter, longer);
  // The SVD of what the QR leaves errs by a share of the greatest value.
  const double floor = 0x1p-52 * static_cast<double>(std::min(longer, 8 * shorter));
  return ops::greater(s, ops::maximum(combined * share, greatest * floor));
}

// out = V f(S) U^H b, where f inverts the significant values, damped by l2. A null b is the identity.
// In float32 the SVD's own error would grow with the rows, and hide significant values.
void applyPseudoInverse(const Context& call, const NDArray* b, const std::optional<NDArray>& rtol, const NDArray& out) {
  if (call.input(0).isEmpty()) {
    out.assign(0);
    return;
  }
  const ScaledMatrices a(call.input(0));
  const std::optional<ScaledMatrices> sides = b != nullptr ? std::optional<ScaledMatrices>(*b) : std::nullopt;
  const auto [l2, givenRtol] = call.args<Tolerances>();
  // Where every singular value is significant, a square system has one solution.
  if (const int64_t n = a.values.sizeAt(-1); sides && !a.scales && !sides->scales && l2 == 0 &&
                                             !isComplex(call.promotedType()) && n == a.values.sizeAt(-2) && n >= 16) {
    const double least = givenRtol.value_or(roundingShareOf(call.promotedType(), n, n));
    if (const std::optional<NDArray> x = solveIfWellConditioned(a.values, sides->values, least)) {
      out.assign(*x);
      return;
    }
  }
  const auto [u, s, vh] = Svd(a.values, Svd::REDUCED);
  const NDArray isSignificant = significantValues(rtol, call.promotedType(), a.values, u, s, vh);
  const NDArray damping = a.scales ? l2 * *a.scales / asColumn(s) * *a.scales : l2 / asColumn(s);
  const NDArray inverses = ops::select(asColumn(isSignificant), 1 / (asColumn(s) + damping), 0);
  NDArray x = ops::matmul(adjoint(vh), inverses * (sides ? ops::matmul(adjoint(u), sides->values) : adjoint(u)));
  if (const std::optional<NDArray> ofSides = sides ? sides->scales : std::nullopt; a.scales || ofSides) {
    // The ratio of the scales may be out of range itself, so its root is applied twice.
    const NDArray root = ops::sqrt(a.scales.value_or(1.0)) / ops::sqrt(ofSides.value_or(1.0));
    x = x * root * root;
  }
  out.assign(x);
}

// The damped pseudo-inverse of a = u s vh is the adjoint of u f(s) vh, where f(s) = s / (s^2 + l2) for the
// significant values and 0 for the rest. Its derivative, at a constant rank, is made of the divided differences of f.
// Those are of the order of 1 / s^2, so s, l2 and f are those of a / unit.
struct PseudoInverse {
  PseudoInverse(const Context& call, const std::optional<NDArray>& rtol) {
    const NDArray a = asType(call.input(0), doubleTypeOf(call.promotedType()));
    std::tie(u, s, vh) = ops::svd(a, false);
    isSignificant = significantValues(rtol, call.promotedType(), a, u, s, vh);
    const double damping = call.args<Tolerances>().l2;
    unit = ops::stop_gradient(oneIfZero(ops::maximum(greatestOf(s), std::sqrt(damping))));
    s = s / unit;
    l2 = damping / unit / unit;
    const NDArray divisible = ops::select(isSignificant, s, 1);
    f = ops::select(isSignificant, 1 / (divisible + l2 / divisible), 0);
    fOverS = f / divisible;
  }

  // Returns the gradient of a, from the gradient g of u f(s) vh.
  NDArray backward(const NDArray& g) const { return backwardInUnits(g / asColumn(unit)) / asColumn(unit); }

  // The same for a / unit.
  NDArray backwardInUnits(const NDArray& g) const {
    const NDArray both = ops::logical_and(asColumn(isSignificant), asRow(isSignificant));
    const NDArray one = ops::not_equals(asColumn(isSignificant), asRow(isSignificant));
    const auto differences = [&](int sign) {
      const NDArray within = asColumn(l2) * asColumn(fOverS) * asRow(fOverS) + sign * asColumn(f) * asRow(f);
      const NDArray across = (asColumn(f) + sign * asRow(f)) / ops::select(one, asColumn(s) + sign * asRow(s), 1);
      return ops::select(both, within, across);
    };
    const NDArray left = matmul(adjoint(u), g);
    const NDArray core = matmul(left, adjoint(vh));
    const NDArray middle = 0.5 * (differences(-1) * (core + adjoint(core)) + differences(1) * (core - adjoint(core)));
    const NDArray da = matmul(matmul(u, middle), vh);
    if (g.sizeAt(-2) > g.sizeAt(-1)) return da + matmul((matmul(g, adjoint(vh)) - matmul(u, core)) * asRow(fOverS), vh);
    return g.sizeAt(-2) == g.sizeAt(-1) ? da : da + matmul(u * asRow(fOverS), left - matmul(core, vh));
  }

  NDArray unit, l2, u, s, vh, isSignificant, f, fOverS;
};

OpDeclaration pinvOp() {
  return {
      .name = "pinv",
      .doc =
          "The pseudo-inverse. Singular values up to rtol times the greatest count as 0. Without rtol, those do that "
          "rounding errors could account for.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}, {"rtol", kNumbers, Arity::OPTIONAL, InputRole::UNPROMOTED}},
      .tArgs = {argument("rtol", &Tolerances::rtol)},
      .signatures = {"a | tArg:rtol", "a input:rtol"},
      .cppSignatures = {"a | input:rtol"},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            checkRtolShape(call);
            declareMatrices(call, call.input(0).sizeAt(-1), call.input(0).sizeAt(-2));
          },
      .checkValues = checkRtolValues,
      .kernel = [](const Context& call) { applyPseudoInverse(call, nullptr, rtolOf(call), call.output(0)); },
      .gradient = {[](const Context& call, Backward& grads) {
                     grads.give(0, PseudoInverse(call, rtolOf(call)).backward(adjoint(grads.dOut(0))));
                     if (call.inputCount() > 1) grads.give(1, 0);
                   },
                   Keep::INPUTS},
  };
}

void lstsqBackward(const Context& call, Backward& grads) {
  if (call.input(0).isEmpty()) {
    grads.give(0, 0);
    return grads.give(1, 0);
  }
  const PseudoInverse inverse(call, call.args<Tolerances>().rtol);
  const NDArray g = asType(asSolution(call, grads.dOut(0)), doubleTypeOf(call.promotedType()));
  const NDArray unit = asColumn(inverse.unit);
  if (grads.needs(0))
    grads.give(0, inverse.backwardInUnits(matmul(rightHandSides(call.input(1)) / unit, adjoint(g / unit))));
  if (grads.needs(1))
    grads.give(1,
               likeRightHandSide(call, matmul(inverse.u, asColumn(inverse.f / inverse.unit) * matmul(inverse.vh, g))));
}

OpDeclaration lstsqOp() {
  return {
      .name = "lstsq",
      .doc = "The shortest x that minimises |a x - b|^2 + l2 |x|^2. rtol is as in pinv.",
      .accuracy = kResidualAccuracy,
      .inputs = {{"a", kFloatsOrComplex}, {"b", kFloatsOrComplex}},
      .tArgs = {argument("l2", &Tolerances::l2), argument("rtol", &Tolerances::rtol)},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            checkTolerances(call);
            declareSolution(call);
          },
      .kernel =
          [](const Context& call) {
            const NDArray b = rightHandSides(call.input(1));
            applyPseudoInverse(call, &b, call.args<Tolerances>().rtol, asSolution(call, call.output(0)));
          },
      .gradient = {lstsqBackward, Keep::INPUTS},
  };
}

void matrixRank(const Context& call) {
  const NDArray& a = call.input(0);
  if (a.isEmpty()) {
    call.output(0).assign(0);
    return;
  }
  const NDArray s = Svd(ScaledMatrices(a).values, Svd::NONE).s;
  throwWhere(ops::any(ops::isnan(s), {-1}), "has a NaN or an infinity");
  // The default is the larger of two errors: that of an SVD in float64, and that of rounding the matrix itself.
  const int64_t longer = std::max(a.sizeAt(-2), a.sizeAt(-1));
  const NDArray rtol = rtolOf(call).value_or(roundingShareOf(a.dataType(), shorterSide(a), longer));
  ops::count_nonzero(ops::greater(s, greatestOf(s) * rtol), {-1}, false, call.output(0));
}

OpDeclaration matrixRankOp() {
  return {
      .name = "matrix_rank",
      .doc =
          "The number of singular values above rtol times the greatest. The default rtol covers the rounding errors of "
          "the dtype and of the SVD. Throws if a matrix has a NaN or an infinity.",
      .inputs = {{"a", kFloatsOrComplex}, {"rtol", kNumbers, Arity::OPTIONAL, InputRole::UNPROMOTED}},
      .tArgs = {argument("rtol", &Tolerances::rtol)},
      .signatures = {"a | tArg:rtol", "a input:rtol"},
      .cppSignatures = {"a | input:rtol"},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            checkRtolShape(call);
            call.declareOutput(batchOf(call.input(0)), INT64, 'c');
          },
      .checkValues = checkRtolValues,
      .kernel = matrixRank,
  };
}

}  // namespace

void declareLeastSquares(Declarations& family) {
  family.push_back(pinvOp());
  family.push_back(lstsqOp());
  family.push_back(matrixRankOp());
}

}  // namespace tandem::internal
