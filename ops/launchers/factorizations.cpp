#include "ops/launchers/factorizations.h"

#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/logic.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/specialForms.h>

#include "array/parts.h"
#include "ops/helpers/index/pivots.h"
#include "ops/helpers/params/matrices.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/reductions.h"

namespace tandem::internal {

using enum DataType;

namespace {

constexpr const char* kDiverges = "has a decomposition that does not converge";

// Returns a column-major copy, in the dtype that x is computed in.
NDArray workingCopy(const NDArray& x) { return columnMajor(x.shape(), computeTypeOf(x.dataType())).assign(x); }

// Describes such an array, once it is prepared.
blas::MatrixBatch batchAt(const Launch& kernels, const NDArray& x) {
  const int64_t size = x.sizeAt(-2) * x.sizeAt(-1);
  return {x.dataType(), kernels.data(x), x.lengthOf() / size, x.sizeAt(-2), x.sizeAt(-1), size};
}

// Solves with each triangle in turn, in place. Both arrays are laid out as working copies, and `unknowns` has the whole
// batch.
void substitute(const NDArray& a, List<blas::Triangle> triangles, const NDArray& unknowns) {
  const Shape extents = batchOf(unknowns, {a.sizeAt(-2), a.sizeAt(-1)});
  const bool isOneMatrix = a.lengthOf() == a.sizeAt(-2) * a.sizeAt(-1);
  const NDArray matrices = isOneMatrix || batchOf(a) == batchOf(unknowns) ? a : workingCopy(a.broadcastTo(extents));
  launch({&unknowns}, {&matrices, &unknowns}, [&](const Launch& kernels) {
    blas::MatrixBatch right = batchAt(kernels, unknowns);
    // With one matrix, the batch is only more columns.
    if (isOneMatrix && right.cols * right.count <= blas::kMaxExtent) right.cols *= std::exchange(right.count, 1);
    blas::MatrixBatch left = batchAt(kernels, matrices);
    left.count = right.count;
    if (isOneMatrix) left.stride = 0;
    for (const blas::Triangle triangle : triangles) kernels.run(TriangularSolveParams{left, triangle, right});
  });
}

// Replaces a working copy by its Cholesky factor, and returns which matrices are not positive definite.
NDArray factorInPlace(const NDArray& factor) {
  const NDArray statuses = NDArrayFactory::empty(batchOf(factor), INT32);
  launch({&factor, &statuses}, {&factor}, [&](const Launch& kernels) {
    kernels.run(CholeskyParams{batchAt(kernels, factor), kernels.data<int32_t>(statuses)});
  });
  // Not every library notices a NaN, which always reaches the diagonal.
  return ops::logical_or(statuses, ops::any(ops::isnan(diagonalOf(factor)), {-1}));
}

}  // namespace

NDArray choleskyFactor(const NDArray& a) {
  NDArray factor = workingCopy(a);
  throwWhere(factorInPlace(factor), "is not positive definite");
  return factor;
}

Lu::Lu(const NDArray& a)
    : factors(workingCopy(a)),
      order(NDArrayFactory::empty(batchOf(a, {a.sizeAt(-2)}), INT64)),
      sign(NDArrayFactory::empty(batchOf(a), INT8)) {
  const int64_t exchanges = shorterSide(a);
  const NDArray pivots = NDArrayFactory::empty(batchOf(a, {exchanges}), INT32);
  const NDArray statuses = NDArrayFactory::empty(batchOf(a), INT32);
  launch({&factors, &pivots, &statuses, &order, &sign}, {&factors}, [&](const Launch& kernels) {
    auto* const pivotData = kernels.data<int32_t>(pivots);
    auto* const statusData = kernels.data<int32_t>(statuses);
    if (exchanges > 0) kernels.run(LuParams{batchAt(kernels, factors), pivotData, statusData});
    kernels.run(ApplyPivots{{INT64},
                            pivotData,
                            statusData,
                            exchanges,
                            a.sizeAt(-2),
                            kernels.data<int64_t>(order),
                            kernels.data<int8_t>(sign)},
                {.j = sign.lengthOf()});
  });
}

LuInRange::LuInRange(const NDArray& a) : Lu(a) {
  if (!canReadResults()) return;
  const NDArray fits = ops::all(ops::isfinite(diagonalOf(factors)), {-1}, true);
  // Nearly always both hold, so a device synchronises only once.
  isRegular = ops::all(ops::logical_and(fits.reshape(sign.shape()), sign)).e<bool>();
  if (isRegular || ops::all(fits).e<bool>()) return;
  scales = ops::select(fits, 1.0, partTypeOf(a.dataType()) == FLOAT64 ? 0x1p-32 : 1.0);
  Lu::operator=(Lu(asColumn(*scales) * a));
}

NDArray LuInRange::determinantTerms() const {
  const NDArray pivots = diagonalOf(factors);
  return scales ? ops::concat({pivots, (1 / *scales).broadcastTo(pivots.shape())}, -1) : pivots;
}

std::optional<NDArray> solveIfWellConditioned(const NDArray& a, const NDArray& b, double rtol) {
  const auto norm = [](const NDArray& x) { return ops::reduce_norm2(x, {-2, -1}); };
  const auto n = static_cast<double>(a.sizeAt(-1));
  // The eigenvalues of a^T a are the squares of the singular values, and its norm bounds the greatest. All are above a
  // shift if it stays positive definite without that. The second term covers the rounding errors of this test.
  const NDArray gram = transposed(ops::matmul(transposed(a), a, {}, NDArrayFactory::empty(a.shape(), FLOAT64)));
  diagonalOf(gram) -= asColumn(norm(gram) * (rtol * rtol) + ops::square(norm(a)) * (0x1p-50 * n));
  if (ops::any(factorInPlace(gram)).e<bool>()) return {};

  const Lu lu(a);
  // Elimination can lose all accuracy on a well-conditioned matrix, which the residual shows.
  const NDArray x = columnMajor(batchOf(a, b, {a.sizeAt(-1), b.sizeAt(-1)}), FLOAT64);
  gatherAlongInto(transposed(b.broadcastTo(x.shape())), x.rankOf() - 1, asRow(lu.order), transposed(x));
  substitute(lu.factors, {{true, false, true}, {false, false, false}}, x);
  const auto lengths = [](const NDArray& columns) { return ops::reduce_norm2(columns, {-2}); };
  const NDArray allowed = asColumn(norm(a)) * lengths(x) * (0x1p-52 * std::sqrt(n));
  const bool isAccurate =
      ops::all(ops::logical_and(ops::less_equal(lengths(ops::matmul(a, x) - b), allowed), ops::isfinite(allowed)))
          .e<bool>();
  return isAccurate ? std::optional(x) : std::nullopt;
}

void solveInto(const NDArray& a, const NDArray& b, const NDArray& out) {
  const LuInRange lu(a);
  if (!lu.isRegular) throwWhere(ops::logical_not(lu.sign), "is singular");
  const NDArray unknowns = columnMajor(out.shape(), lu.factors.dataType());
  const NDArray scaled = lu.scales ? asColumn(*lu.scales) * b : asType(b, unknowns.dataType());
  gatherAlongInto(transposed(scaled.broadcastTo(out.shape())), out.rankOf() - 1, asRow(lu.order), transposed(unknowns));
  substitute(lu.factors, {{true, false, true}, {false, false, false}}, unknowns);
  out.assign(unknowns);
}

void solveTriangularInto(const NDArray& a, bool lower, bool transpose, bool unitDiagonal, const NDArray& b,
                         const NDArray& out) {
  // The matrices are only read, so dense ones need no copy. Those in C order are their transposes in column-major
  // order.
  const bool isDirect = a.dataType() == computeTypeOf(a.dataType());
  const bool flips = isDirect && a.isContiguous('c');
  const NDArray triangles = flips ? transposed(a) : isDirect && transposed(a).isContiguous('c') ? a : workingCopy(a);
  if (!unitDiagonal) throwWhere(ops::logical_not(ops::all(diagonalOf(triangles), {-1})), "is singular");
  const NDArray unknowns = workingCopy(b.broadcastTo(out.shape()));
  substitute(triangles, {{lower != flips, transpose != flips, unitDiagonal}}, unknowns);
  out.assign(unknowns);
}

std::pair<NDArray, NDArray> qrFactors(const NDArray& a, int64_t columns) {
  const NDArray work = workingCopy(a);
  const NDArray q = columnMajor(batchOf(a, {a.sizeAt(-2), columns}), work.dataType());
  launch({&work, &q}, {&work},
         [&](const Launch& kernels) { kernels.run(QrParams{batchAt(kernels, work), batchAt(kernels, q)}); });
  return {q, narrowed(work, work.rankOf() - 2, 0, columns)};
}

std::pair<NDArray, NDArray> symmetricEigen(const NDArray& a, bool withVectors) {
  const NDArray work = workingCopy(a);
  const NDArray values = NDArrayFactory::empty(batchOf(a, {a.sizeAt(-1)}), partTypeOf(work.dataType()));
  const NDArray statuses = NDArrayFactory::zeros(batchOf(a), INT32);
  launch({&work, &values, &statuses}, {&work, &statuses}, [&](const Launch& kernels) {
    kernels.run(EighParams{batchAt(kernels, work), batchAt(kernels, asColumn(values)), withVectors,
                           kernels.data<int32_t>(statuses)});
  });
  throwWhere(statuses, kDiverges);
  return {values, work};
}

std::pair<NDArray, NDArray> generalEigen(const NDArray& a, bool withVectors) {
  const NDArray work = workingCopy(a);
  const DataType type = complexTypeOf(work.dataType());
  const NDArray values = NDArrayFactory::empty(batchOf(a, {a.sizeAt(-1)}), type);
  const NDArray vectors = withVectors ? columnMajor(a.shape(), type) : NDArray();
  const NDArray statuses = NDArrayFactory::zeros(batchOf(a), INT32);
  launch({&work, &values, withVectors ? &vectors : nullptr, &statuses}, {&work, &statuses}, [&](const Launch& kernels) {
    kernels.run(EigParams{batchAt(kernels, work), batchAt(kernels, asColumn(values)),
                          withVectors ? batchAt(kernels, vectors) : blas::MatrixBatch{},
                          kernels.data<int32_t>(statuses)});
  });
  throwWhere(statuses, kDiverges);
  return {values, vectors};
}

Svd::Svd(const NDArray& a, Vectors vectors) {
  const NDArray work = workingCopy(a);
  const int64_t rows = a.sizeAt(-2);
  const int64_t cols = a.sizeAt(-1);
  u = columnMajor(batchOf(a, {rows, vectors == FULL ? rows : shorterSide(a)}), work.dataType());
  s = NDArrayFactory::empty(batchOf(a, {shorterSide(a)}), partTypeOf(work.dataType()));
  vh = columnMajor(batchOf(a, {vectors == FULL ? cols : shorterSide(a), cols}), work.dataType());
  const NDArray* left = vectors == NONE ? nullptr : &u;
  const NDArray* right = vectors == NONE ? nullptr : &vh;
  const NDArray statuses = NDArrayFactory::zeros(batchOf(a), INT32);
  launch({&work, left, &s, right, &statuses}, {&work, &statuses}, [&](const Launch& kernels) {
    const auto ifWanted = [&](const NDArray* x) { return x != nullptr ? batchAt(kernels, *x) : blas::MatrixBatch{}; };
    kernels.run(SvdParams{batchAt(kernels, work), ifWanted(left), batchAt(kernels, asColumn(s)), ifWanted(right),
                          kernels.data<int32_t>(statuses)});
  });
  throwWhere(statuses, kDiverges);
}

ScaledMatrices::ScaledMatrices(const NDArray& a) : values(asType(a, doubleTypeOf(a.dataType()))) {
  if (partTypeOf(a.dataType()) != FLOAT64) return;
  const NDArray sizes = isComplex(a.dataType()) ? ops::maximum(ops::abs(realPartOf(a)), ops::abs(imagPartOf(a))) : a;
  scales = rangeScalesOf(sizes, oneAxis(a.rankOf() - 2) | oneAxis(a.rankOf() - 1));
  if (scales) values = a * *scales;
}

}  // namespace tandem::internal
