#include "ops/launchers/matrices.h"
#include "ops/helpers/params/matrixLayouts.h"

#include <tandem/ops/logic.h>
#include <tandem/ops/reductions.h>

#include <algorithm>

#include "array/fail.h"
#include "array/layout.h"

namespace tandem::internal {
namespace {

Shape exchanged(Shape values) {
  std::swap(values[values.size() - 1], values[values.size() - 2]);
  return values;
}

}  // namespace

NDArray transposed(const NDArray& x) {
  return x.view(ShapeInfo::strided(x.dataType(), exchanged(x.shape()), exchanged(x.strides())), x.offset());
}

NDArray diagonalOf(const NDArray& x, int64_t offset) {
  const int64_t row = -std::clamp<int64_t>(offset, -x.sizeAt(-2), 0);
  const int64_t col = std::clamp<int64_t>(offset, 0, x.sizeAt(-1));
  const int64_t length = std::min(x.sizeAt(-2) - row, x.sizeAt(-1) - col);
  const bool isEmpty = length == 0 || x.isEmpty();
  const Shape strides = replaceDims(x.strides(), x.rankOf() - 2, 2, {length > 1 ? x.strideAt(-2) + x.strideAt(-1) : 1});
  return x.view(ShapeInfo::strided(x.dataType(), batchOf(x, {length}), strides),
                x.offset() + (isEmpty ? 0 : row * x.strideAt(-2) + col * x.strideAt(-1)));
}

Shape batchOf(const NDArray& x, const Shape& extents) { return replaceDims(x.shape(), x.rankOf() - 2, 2, extents); }

Shape batchOf(const NDArray& a, const NDArray& b, const Shape& extents) {
  Shape batch = batchOf(a);
  if (!broadcastInto(batch, batchOf(b)))
    fail(Status::BAD_SHAPE, "the batches ", batchOf(a), " of a and ", batchOf(b), " of b do not broadcast");
  return replaceDims(batch, static_cast<int>(batch.size()), 0, extents);
}

void checkHasMatrices(const NDArray& x, const char* name, bool square) {
  if (x.rankOf() < 2) fail(Status::BAD_RANK, name, " must have at least two axes, but has shape ", x.shape());
  if (square && x.sizeAt(-1) != x.sizeAt(-2))
    fail(Status::BAD_SHAPE, "the matrices of ", name, " must be square, but it has shape ", x.shape());
}

void checkMatrices(const NDArray& x, const char* name, bool square) {
  checkHasMatrices(x, name, square);
  if (!x.isEmpty() && x.sizeAt(-1) * x.sizeAt(-2) > blas::kMaxExtent)
    fail(Status::BAD_SHAPE, "a matrix of ", name, " ", x.shape(), " is above LAPACK's limit of 2^31 - 1 elements");
}

void checkSpectrumSize(const NDArray& a, bool square) {
  checkMatrices(a, "a", square);
  if (shorterSide(a) > blas::kMaxSpectrum)
    fail(Status::BAD_SHAPE, "both sides of a ", a.shape(), " are above LAPACK's limit of ", blas::kMaxSpectrum);
}

void checkFactorSize(int64_t rows, int64_t cols) {
  if (rows > 0 && cols > blas::kMaxExtent / rows)
    fail(Status::BAD_SHAPE, "a factor of ", rows, " by ", cols, " is above LAPACK's limit of 2^31 - 1 elements");
}

void checkBlasExtent(int64_t extent) {
  if (extent > blas::kMaxExtent)
    fail(Status::BAD_SHAPE, "a matrix's extent of ", extent, " is above BLAS's limit of 2^31 - 1");
}

NDArray columnMajor(const Shape& extents, DataType type) {
  return transposed(NDArrayFactory::empty(exchanged(extents), type));
}

void declareSolution(Context& call) {
  const NDArray& a = call.input(0);
  const NDArray& b = call.input(1);
  const NDArray sides = rightHandSides(b);
  checkMatrices(sides, "b", false);
  if (sides.sizeAt(-2) != a.sizeAt(-2))
    fail(Status::BAD_SHAPE, "b ", b.shape(), " must have as many rows as a ", a.shape());
  call.declareOutput(batchOf(a, sides, b.rankOf() == 1 ? Shape{a.sizeAt(-1)} : Shape{a.sizeAt(-1), b.sizeAt(-1)}),
                     call.promotedType(), 'c');
}

void throwWhere(const NDArray& failed, const char* what) {
  if (!ops::any(failed).e<bool>()) return;
  if (failed.rankOf() == 0) fail(Status::BAD_INPUT, "the matrix ", what);
  Shape position = failed.shape();
  TND_INDEX2COORDS(ops::argmax(failed.cast(DataType::BOOL)).e<int64_t>(), failed.rankOf(), extentsOf(failed).data(),
                   position.begin());
  fail(Status::BAD_INPUT, "the matrix at ", position, " of the batch ", what);
}

}  // namespace tandem::internal
