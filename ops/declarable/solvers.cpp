// The Cholesky and LU factorisations and what follows from them, on either side. They work on copies, so a matrix that
// is refused leaves the outputs as they were.
#include <tandem/ops/all.h>

#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "ops/building/building.h"
#include "ops/building/indices.h"
#include "ops/building/stacks.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"
#include "ops/helpers/tasks/pivots.h"

namespace tandem {
namespace internal {
namespace {

using enum DataType;

void cholesky(const Context& context) {
  const bool upper = context.bArg(0);
  const NDArray factor = workingCopy(upper ? turned(context.input(0)) : context.input(0));
  const NDArray statuses = NDArrayFactory::empty(batchOf(factor), INT32);
  onCurrentSide({&factor, &statuses}, {&factor}, [&](const Side& side) {
    side.helpers.cholesky(side.context, stackOf(side, factor), side.at<int32_t>(statuses));
  });
  // Not every library notices a NaN, which always reaches the diagonal.
  refuseWhere(ops::logical_or(statuses, ops::any(ops::isnan(diagonalOf(factor)), {-1})), "is not positive definite");
  ops::tril(factor, 0, upper ? turned(context.output(0)) : context.output(0));
}

struct Lu {
  explicit Lu(const NDArray& a)
      : factors(workingCopy(a)),
        order(NDArrayFactory::empty(batchOf(a, {a.sizeAt(-2)}), INT64)),
        sign(NDArrayFactory::empty(batchOf(a), INT8)) {
    const int64_t exchanges = std::min(a.sizeAt(-2), a.sizeAt(-1));
    const NDArray pivots = NDArrayFactory::empty(batchOf(a, {exchanges}), INT32);
    const NDArray statuses = NDArrayFactory::empty(batchOf(a), INT32);
    onCurrentSide({&factors, &pivots, &statuses, &order, &sign}, {&factors}, [&](const Side& side) {
      if (exchanges > 0)
        side.helpers.lu(side.context, stackOf(side, factors), side.at<int32_t>(pivots), side.at<int32_t>(statuses));
      side.run(PlayPivots{{INT64},
                          side.at<int32_t>(pivots),
                          side.at<int32_t>(statuses),
                          exchanges,
                          a.sizeAt(-2),
                          side.at<int64_t>(order),
                          side.at<int8_t>(sign)},
               {.j = sign.lengthOf()});
    });
  }

  NDArray factors;
  NDArray order;
  /// 0 where the library met a pivot of 0.
  NDArray sign;
};

// Elimination can overflow where the result would not. Narrow matrices are then factored again in float64, and float64
// ones after scaling them down.
struct LuInRange : Lu {
  explicit LuInRange(const NDArray& a) : Lu(a) {
    if (isCapturing(LaunchContext::current())) return;
    const NDArray fits = ops::all(ops::isfinite(diagonalOf(factors)), {-1}, true);
    // Nearly always both hold, so a device is asked only once.
    isRegular = ops::all(ops::logical_and(fits.reshape(sign.shape()), sign)).e<bool>();
    if (isRegular || ops::all(fits).e<bool>()) return;
    scales = ops::select(fits, 1.0, a.dataType() == FLOAT64 ? 0x1p-32 : 1.0);
    static_cast<Lu&>(*this) = Lu(asColumn(*scales) * a);
  }

  /// Numbers whose product over the last axis is the determinant, but for `sign`.
  NDArray determinantTerms() const {
    const NDArray pivots = diagonalOf(factors);
    return scales ? ops::concat({pivots, (1 / *scales).broadcastTo(pivots.shape())}, -1) : pivots;
  }

  /// What each matrix was multiplied by, in float64 and with a last axis of 1.
  std::optional<NDArray> scales;
  /// Whether every pivot is already known to be finite and not 0.
  bool isRegular = false;
};

// Both are working copies, and `sides` has the whole batch.
void substitute(const NDArray& a, List<blas::Triangle> triangles, const NDArray& sides) {
  const Shape extents = batchOf(sides, {a.sizeAt(-2), a.sizeAt(-1)});
  const bool isOne = a.lengthOf() == a.sizeAt(-2) * a.sizeAt(-1);
  const NDArray matrices = isOne || batchOf(a) == batchOf(sides) ? a : workingCopy(a.broadcastTo(extents));
  onCurrentSide({&sides}, {&matrices, &sides}, [&](const Side& side) {
    blas::Stack unknowns = stackOf(side, sides);
    // With one matrix, the batch is only more columns.
    if (isOne && unknowns.cols * unknowns.count <= blas::kMaxExtent) unknowns.cols *= std::exchange(unknowns.count, 1);
    blas::Stack stack = stackOf(side, matrices);
    stack.count = unknowns.count;
    if (isOne) stack.stride = 0;
    for (const blas::Triangle triangle : triangles)
      side.helpers.solveTriangular(side.context, stack, triangle, unknowns);
  });
}

void solveInto(const NDArray& a, const NDArray& b, const NDArray& out) {
  const LuInRange lu(a);
  if (!lu.isRegular) refuseWhere(ops::logical_not(lu.sign), "is singular");
  const NDArray sides = columnMajor(out.shape(), lu.factors.dataType());
  const NDArray given = lu.scales ? asColumn(*lu.scales) * b : inType(b, sides.dataType());
  gatherAlongInto(turned(given.broadcastTo(out.shape())), out.rankOf() - 1, asRow(lu.order), turned(sides));
  substitute(lu.factors, {{true, false, true}, {false, false, false}}, sides);
  out.assign(sides);
}

void triangularSolve(const Context& context) {
  const NDArray a = workingCopy(context.input(0));
  if (!context.bArg(2)) refuseWhere(ops::logical_not(ops::all(diagonalOf(a), {-1})), "is singular");
  const NDArray out = solutionOf(context);
  const NDArray sides = workingCopy(sidesOf(context.input(1)).broadcastTo(out.shape()));
  substitute(a, {{context.bArg(0), context.bArg(1), context.bArg(2)}}, sides);
  out.assign(sides);
}

// Adding 0 takes the sign off a zero.
void determinant(const Context& context) {
  const LuInRange lu(context.input(0));
  ops::add(ops::reduce_prod(lu.determinantTerms(), {-1}) *= lu.sign, 0, context.output(0));
}

void slogdet(const Context& context) {
  const LuInRange lu(context.input(0));
  const NDArray pivots = lu.determinantTerms();
  ops::add(ops::reduce_prod(ops::sign(pivots), {-1}) *= lu.sign, 0, context.output(0));
  ops::reduce_sum(ops::log(ops::abs(pivots.cast(FLOAT64))), {-1}, false, context.output(1));
}

void likeInput(Context& context) {
  checkMatrices(context.input(0), "a", true);
  context.declareOutput(context.input(0).shape(), context.promotedType(), 'c');
}

void solutionShape(Context& context) {
  checkMatrices(context.input(0), "a", true);
  declareSolution(context);
}

template <int kOutputs>
void onePerMatrix(Context& context) {
  checkMatrices(context.input(0), "a", true);
  for (int i = 0; i < kOutputs; ++i) context.declareOutput(batchOf(context.input(0)), context.promotedType(), 'c');
}

void luShape(Context& context) {
  const NDArray& a = context.input(0);
  checkMatrices(a, "a", false);
  context.declareOutput(a.shape(), context.promotedType(), 'c');
  context.declareOutput(batchOf(a, {a.sizeAt(-2)}), INT64, 'c');
}

}  // namespace

std::vector<OpDeclaration> solverOps() {
  return {

      withGradient(linearAlgebraOp(
                       {.name = "cholesky",
                        .doc = "L with a = L L^T, from a's lower triangle; or with upper, U with a = U^T U, from its "
                               "upper one.",
                        .bArgs = {{"upper", false}},
                        .shape = likeInput},
                       {"a"}, cholesky),
                   gradients::cholesky()),
      withGradient(linearAlgebraOp(
                       {.name = "lu",
                        .doc = "L and U in one matrix, without L's unit diagonal, by partial pivoting. Row i of L U is "
                               "row order[i] of a, which may be singular.",
                        .outputs = {"factors", "order"},
                        .shape = luShape},
                       {"a"},
                       [](const Context& call) {
                         const Lu lu(call.input(0));
                         call.output(0).assign(lu.factors);
                         call.output(1).assign(lu.order);
                       }),
                   gradients::lu()),
      withGradient(linearAlgebraOp({.name = "solve",
                                    .doc = "x with a x = b, or with adjoint a^T x = b. A b with one axis is a vector.",
                                    .bArgs = {{"adjoint", false}},
                                    .shape = solutionShape},
                                   {"a", "b"},
                                   [](const Context& call) {
                                     solveInto(call.bArg(0) ? turned(call.input(0)) : call.input(0),
                                               sidesOf(call.input(1)), solutionOf(call));
                                   }),
                   gradients::solve(false)),
      withGradient(
          linearAlgebraOp({.name = "triangular_solve",
                           .doc = "As solve, from one triangle of a; with unitDiagonal, taking its diagonal as ones.",
                           .bArgs = {{"lower", true}, {"adjoint", false}, {"unitDiagonal", false}},
                           .shape = solutionShape},
                          {"a", "b"}, triangularSolve),
          gradients::solve(true)),
      withGradient(
          linearAlgebraOp(
              {.name = "matrix_inverse", .aliases = {"inv"}, .doc = "The inverse of a.", .shape = likeInput}, {"a"},
              [](const Context& call) {
                const NDArray& a = call.input(0);
                solveInto(a, ops::eye(a.sizeAt(-1), {}, 0, a.dataType()), call.output(0));
              }),
          gradients::inverse()),
      withGradient(linearAlgebraOp({.name = "matrix_determinant",
                                    .aliases = {"det"},
                                    .doc = "The determinant of a. It overflows only if the result does.",
                                    .shape = onePerMatrix<1>},
                                   {"a"}, determinant),
                   gradients::determinant()),
      withGradient(
          linearAlgebraOp(
              {.name = "slogdet",
               .doc = "The sign of the determinant, and the logarithm of its size: 0 and -inf if a is singular.",
               .outputs = {"sign", "logarithm"},
               .shape = onePerMatrix<2>},
              {"a"}, slogdet),
          gradients::slogdet()),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;
using internal::callForPair;

NDArray cholesky(const NDArray& a, bool upper, Out out) {
  return call(builtIn<"cholesky">(), {&a}, {.b = {upper}}, out);
}
std::pair<NDArray, NDArray> lu(const NDArray& a, Out factors, Out order) {
  return callForPair(builtIn<"lu">(), {&a}, {}, factors, order);
}
NDArray solve(const NDArray& a, const NDArray& b, bool adjoint, Out out) {
  return call(builtIn<"solve">(), {&a, &b}, {.b = {adjoint}}, out);
}
NDArray triangular_solve(const NDArray& a, const NDArray& b, bool lower, bool adjoint, bool unitDiagonal, Out out) {
  return call(builtIn<"triangular_solve">(), {&a, &b}, {.b = {lower, adjoint, unitDiagonal}}, out);
}
NDArray matrix_inverse(const NDArray& a, Out out) { return call(builtIn<"matrix_inverse">(), {&a}, {}, out); }
NDArray matrix_determinant(const NDArray& a, Out out) { return call(builtIn<"matrix_determinant">(), {&a}, {}, out); }
std::pair<NDArray, NDArray> slogdet(const NDArray& a, Out sign, Out logarithm) {
  return callForPair(builtIn<"slogdet">(), {&a}, {}, sign, logarithm);
}

}  // namespace ops
}  // namespace tandem
