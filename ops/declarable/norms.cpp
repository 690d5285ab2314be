// The norms of vectors and matrices, of any order.
#include <tandem/ops/Tape.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/decompositions.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/gradients.h>
#include <tandem/ops/reductions.h>

#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/matrices.h"

namespace tandem::internal {
namespace {

using enum DataType;

// Returns the greatest of some absolute values over the axes, which is 0 if there are none.
NDArray greatestOrZero(const NDArray& values, const Shape& axes, bool keepDims) {
  return values.isEmpty() ? ops::reduce_sum(values, axes, keepDims) : ops::reduce_max(values, axes, keepDims);
}

// Returns pow(values, exponent), with a gradient of 0 where that has none: at 0 and at infinity.
NDArray powFlatAtEnds(const NDArray& values, double exponent) {
  if (!Tape::isRecording()) return ops::pow(values, exponent);
  const NDArray isInside = ops::logical_and(values, ops::logical_not(ops::isinf(values)));
  return ops::select(isInside, ops::pow(ops::select(isInside, values, 1), exponent),
                     ops::pow(ops::stop_gradient(values), exponent));
}

// Returns sum(abs(x)^ord)^(1 / ord). The largest term is scaled to 1, so that no power overflows.
NDArray powerNorm(const NDArray& x, const Shape& axes, bool keepDims, double ord) {
  // A small order spreads the terms and the root beyond float32's range.
  const NDArray values = ops::abs(std::abs(ord) < 1 ? asType(x, FLOAT64) : widened(x));
  // Such low powers all fit. Scaling would lose terms that still count, and could overflow the root.
  if (std::abs(ord) < 0.25)
    return asType(powFlatAtEnds(ops::reduce_sum(powFlatAtEnds(values, ord), axes, keepDims), 1 / ord), x.dataType());
  const NDArray extreme =
      ord > 0 || x.isEmpty() ? greatestOrZero(values, axes, true) : ops::reduce_min(values, axes, true);
  const NDArray scale = ops::stop_gradient(ops::select(ops::logical_and(ops::isfinite(extreme), extreme), extreme, 1));
  // A root gives the smallest elements the largest gradients, so dividing must not make them 0.
  const NDArray terms =
      ord > 0 && ord < 1 ? powFlatAtEnds(values, ord) / ops::pow(scale, ord) : powFlatAtEnds(values / scale, ord);
  const NDArray norms = powFlatAtEnds(ops::reduce_sum(terms, axes, keepDims), 1 / ord);
  return asType(norms * scale.reshape(norms.shape()), x.dataType());
}

struct VectorNorm {
  double ord = 2;
  Axes axes;
  bool keepDims = false;
};

NDArray vectorNorm(const Context& call) {
  const auto& [ord, axes, keepDims] = call.args<VectorNorm>();
  const NDArray x = isComplex(call.promotedType()) && ord != 2 ? ops::abs(call.input(0)) : call.input(0);
  if (std::isnan(ord)) fail(Status::BAD_PARAMS, "ord must not be NaN");
  if (ord == 1) return ops::reduce_norm1(x, axes, keepDims);
  if (ord == 2) return ops::reduce_norm2(x, axes, keepDims);
  // Counting with sign() and not with a comparison keeps the result on a tape, with a gradient of 0.
  if (ord == 0)
    return asType(ops::reduce_sum(ops::select(ops::isnan(x), 1, ops::abs(ops::sign(x))), axes, keepDims), x.dataType());
  if (ord == math::kInfinity) return greatestOrZero(ops::abs(x), axes, keepDims);
  if (ord == -math::kInfinity) return ops::reduce_min(ops::abs(x), axes, keepDims);
  return powerNorm(x, axes, keepDims, ord);
}

OpDeclaration vectorNormOp() {
  return {
      .name = "vector_norm",
      .doc =
          "sum(abs(x)^ord)^(1 / ord) over the axes, or over all. Order 0 counts the elements that are not zero, and "
          "the infinite orders take the greatest and the least absolute value. It overflows only if the result does.",
      .accuracy = {24, 24,
                   "That holds for up to a million elements, and an order of 0 or of at least 1 in absolute value."},
      .inputs = {{"x", kFloatsOrComplex}},
      .tArgs = {argument("ord", &VectorNorm::ord)},
      .iArgs = {argument("axes", &VectorNorm::axes)},
      .bArgs = {argument("keepDims", &VectorNorm::keepDims)},
      .promotion = Promotion::FLOAT,
      .composite = vectorNorm,
  };
}

struct MatrixNorm {
  std::string_view name = "fro";
  std::optional<double> order;
  bool keepDims = false;
};

NDArray normOfEachMatrix(const NDArray& a, const MatrixNorm& args) {
  if (!args.order) {
    if (args.name == "fro") return ops::reduce_norm2(a, {-2, -1});
    if (args.name == "nuc") return ops::reduce_sum(ops::svdvals(a), {-1});
    fail(Status::BAD_PARAMS, "there is no norm of order '", args.name, "'");
  }
  const double size = std::abs(*args.order);
  if (args.name != "fro") fail(Status::BAD_ARGUMENTS, "takes ord as a number or as text, and not as both");
  if (size != 1 && size != 2 && size != math::kInfinity)
    fail(Status::BAD_PARAMS, "there is no norm of order ", *args.order);
  const NDArray values = size == 2 ? ops::svdvals(a) : ops::reduce_norm1(a, {size == 1 ? -2 : -1});
  return *args.order > 0 ? greatestOrZero(values, {-1}, false) : ops::reduce_min(values, {-1});
}

OpDeclaration matrixNormOp() {
  return {
      .name = "matrix_norm",
      .doc =
          "The norm of each matrix. ord is 'fro' (Frobenius) or 'nuc' (the sum of the singular values); or 1, inf or 2 "
          "for the greatest column sum, row sum or singular value; or their negatives for the least.",
      .accuracy = {2, 4, "Singular values have the bound of svdvals."},
      .inputs = {{"a", kFloatsOrComplex}},
      .tArgs = {argument("ord", &MatrixNorm::order)},
      .bArgs = {argument("keepDims", &MatrixNorm::keepDims)},
      .sArgs = {argument("ord", &MatrixNorm::name)},
      .signatures = {"a | sArg:ord keepDims", "a tArg:ord | keepDims"},
      .promotion = Promotion::FLOAT,
      .composite =
          [](const Context& call) {
            checkHasMatrices(call.input(0), "a");
            const NDArray norms = normOfEachMatrix(call.input(0), call.args<MatrixNorm>());
            return call.args<MatrixNorm>().keepDims ? asColumn(asColumn(norms)) : norms;
          },
  };
}

}  // namespace

void declareNorms(Declarations& family) {
  family.push_back(vectorNormOp());
  family.push_back(matrixNormOp());
}

}  // namespace tandem::internal
