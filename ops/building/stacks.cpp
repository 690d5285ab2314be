#include "ops/building/stacks.h"

#include <tandem/ops/all.h>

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

NDArray turned(const NDArray& x) {
  return x.view(ShapeInfo::strided(x.dataType(), exchanged(x.shape()), exchanged(x.strides())), x.offset());
}

NDArray diagonalOf(const NDArray& x, int64_t offset) {
  const int64_t row = -std::clamp<int64_t>(offset, -x.sizeAt(-2), 0);
  const int64_t col = std::clamp<int64_t>(offset, 0, x.sizeAt(-1));
  const int64_t length = std::min(x.sizeAt(-2) - row, x.sizeAt(-1) - col);
  const bool isEmpty = length == 0 || x.isEmpty();
  const Shape strides = spliced(x.strides(), x.rankOf() - 2, 2, {length > 1 ? x.strideAt(-2) + x.strideAt(-1) : 1});
  return x.view(ShapeInfo::strided(x.dataType(), batchOf(x, {length}), strides),
                x.offset() + (isEmpty ? 0 : row * x.strideAt(-2) + col * x.strideAt(-1)));
}

Shape batchOf(const NDArray& x, const Shape& extents) { return spliced(x.shape(), x.rankOf() - 2, 2, extents); }

Shape batchOf(const NDArray& a, const NDArray& b, const Shape& extents) {
  Shape batch = batchOf(a);
  if (!broadcastInto(batch, batchOf(b)))
    fail(Status::BAD_SHAPE, "the batches ", batchOf(a), " of a and ", batchOf(b), " of b do not broadcast");
  return spliced(batch, static_cast<int>(batch.size()), 0, extents);
}

void checkMatrices(const NDArray& x, const char* name, bool square) {
  if (x.rankOf() < 2) fail(Status::BAD_RANK, name, " must have at least two axes, but has shape ", x.shape());
  if (square && x.sizeAt(-1) != x.sizeAt(-2))
    fail(Status::BAD_SHAPE, "the matrices of ", name, " must be square, but it has shape ", x.shape());
  if (!x.isEmpty() && x.sizeAt(-1) * x.sizeAt(-2) > blas::kMaxExtent)
    fail(Status::BAD_SHAPE, "a matrix of ", name, " ", x.shape(), " is above LAPACK's limit of 2^31 - 1 elements");
}

NDArray columnMajor(const Shape& extents, DataType type) {
  return turned(NDArrayFactory::empty(exchanged(extents), type));
}

NDArray workingCopy(const NDArray& x) { return columnMajor(x.shape(), computeTypeOf(x.dataType())).assign(x); }

blas::Stack stackOf(const Side& side, const NDArray& x) {
  const int64_t size = x.sizeAt(-2) * x.sizeAt(-1);
  return {x.dataType(), side.at(x), x.lengthOf() / size, x.sizeAt(-2), x.sizeAt(-1), size};
}

void declareSolution(Context& context) {
  const NDArray& a = context.input(0);
  const NDArray& b = context.input(1);
  const NDArray sides = sidesOf(b);
  checkMatrices(sides, "b", false);
  if (sides.sizeAt(-2) != a.sizeAt(-2))
    fail(Status::BAD_SHAPE, "b ", b.shape(), " must have as many rows as a ", a.shape());
  context.declareOutput(batchOf(a, sides, b.rankOf() == 1 ? Shape{a.sizeAt(-1)} : Shape{a.sizeAt(-1), b.sizeAt(-1)}),
                        context.promotedType(), 'c');
}

NDArray solutionOf(const Context& context) {
  return context.input(1).rankOf() == 1 ? asColumn(context.output(0)) : context.output(0);
}

NDArray countingValues(const Context& context, int rtolIndex, const NDArray& a, const NDArray& u, const NDArray& s,
                       const NDArray& vh) {
  const NDArray greatest = narrowed(s, s.rankOf() - 1, 0, 1);
  if (std::ssize(context.tArgs()) > rtolIndex) return ops::greater(s, greatest * context.tArg(rtolIndex));
  // Rounding a matrix, and the QR that starts the SVD of a tall one, err in each column by a share of that column's
  // length. So the noise in a singular value is in proportion to the columns that its vector combines, and a short
  // column, such as a line fit's intercept, counts beside a long one. For a wide matrix the same holds of the rows.
  const auto [shorter, longer] = std::minmax({a.sizeAt(-2), a.sizeAt(-1)});
  const bool isTall = a.sizeAt(-2) == longer;
  const NDArray lengths = asRow(ops::reduce_norm2(a, {isTall ? -2 : -1}));
  const NDArray combined = ops::minimum(ops::vecdot(ops::abs(isTall ? vh : turned(u)), lengths), greatest);
  const double share =
      std::max(0x1p-52 * static_cast<double>(longer),
               context.promotedType() == DataType::FLOAT64 ? 0 : 0x1p-23 * static_cast<double>(shorter));
  // The SVD of what the QR leaves errs by a share of the greatest value.
  const double floor = 0x1p-52 * static_cast<double>(std::min(longer, 8 * shorter));
  return ops::greater(s, ops::maximum(combined * share, greatest * floor));
}

void refuseWhere(const NDArray& failed, const char* what) {
  if (!ops::any(failed).e<bool>()) return;
  if (failed.rankOf() == 0) fail(Status::BAD_INPUT, "the matrix ", what);
  Shape place = failed.shape();
  TND_INDEX2COORDS(ops::argmax(failed.cast(DataType::BOOL)).e<int64_t>(), failed.rankOf(), extentsOf(failed).data(),
                   place.begin());
  fail(Status::BAD_INPUT, "the matrix at ", place, " of the batch ", what);
}

}  // namespace tandem::internal
