#include "ops/gradients/arrays.h"

#include <tandem/ops/Tape.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/creation.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/scans.h>
#include <tandem/ops/specialForms.h>

#include "array/fail.h"
#include "array/layout.h"
#include "array/overlap.h"

namespace tandem::internal {

NDArray zeros(const Shape& extents, DataType type) { return ops::fill(extents, 0, type); }

NDArray nanPlaceholder(DataType type, const Shape& extents) {
  const NDArray one = NDArrayFactory::empty({}, type);
  convertElement(DataType::FLOAT64, &math::kNaN, type, dataOf(LaunchContext::cpu(), one));
  return one.broadcastTo(extents);
}

bool isOwned(const NDArray& array) {
  const auto& buffer = array.dataBuffer();
  return buffer.use_count() == 1 && !array.isReadOnly() && !buffer->isExposed() && !buffer->isWrapped() &&
         !array.isWeakScalar() && array.lengthOf() * sizeOf(array.dataType()) == buffer->bytes() &&
         !overlapsItself(array);
}

bool isSpare(const NDArray& array) { return isOwned(array) && !Tape::isRecording(); }

NDArray multiplyReusing(NDArray derivative, const NDArray& dOut) {
  if (!isSpare(derivative) || derivative.dataType() != dOut.dataType() ||
      !broadcastsTo(extentsOf(dOut), extentsOf(derivative)))
    return derivative * dOut;
  derivative *= dOut;
  return derivative;
}

NDArray summedTo(const NDArray& g, const Shape& extents) {
  if (sameValues(extentsOf(g), extents)) return g;
  const Shape both = shape::broadcast(g.shape(), extents);
  const auto added = static_cast<int64_t>(both.size() - extents.size());
  Shape axes;
  for (int64_t axis = 0; axis < std::ssize(both); ++axis) {
    if (both[axis] != (axis < added ? 1 : extents[axis - added])) axes.push_back(axis);
  }
  const NDArray whole = g.broadcastTo(both);
  return squeezed(axes.size() == 0 ? whole : ops::reduce_sum(whole, axes, true), allAxes(static_cast<int>(added)));
}

NDArray productOfOthers(const NDArray& x) { return ops::cumprod(x, -1, true) * ops::cumprod(x, -1, true, true); }

NDArray addedIntoZeros(const Shape& extents, int axis, List<NDArray> indices, const NDArray& g) {
  const NDArray sums = zeros(extents, g.dataType());
  return ops::index_put(sums, g, indices, axis, true, sums);
}

NDArray scatteredAlong(const NDArray& g, const NDArray& indices, int axis, int64_t extent) {
  const IndexGrid grid = gridAround(g.shape(), axis);
  const NDArray alongAxis =
      ops::floormod(asType(indices, DataType::INT64), extent).broadcastTo(g.shape()).reshape({grid.i, grid.j, grid.k});
  const NDArray positions = (alongAxis + ops::range(grid.i).reshape({-1, 1, 1}) * extent) * grid.k + ops::range(grid.k);
  return addedIntoZeros({grid.i * extent * grid.k}, 0, {positions}, g.reshape(positions.shape()))
      .reshape(withExtent(g.shape(), axis, extent));
}

void requireGradient(bool isDefined, const char* what) {
  if (!isDefined) fail(Status::BAD_ARGUMENTS, "it has no gradient for ", what);
}

}  // namespace tandem::internal
