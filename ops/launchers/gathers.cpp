#include "ops/launchers/gathers.h"

#include <tandem/ops/arithmetic.h>
#include <tandem/ops/ordering.h>
#include <tandem/ops/specialForms.h>

#include <boost/container/small_vector.hpp>
#include <numeric>

#include "array/fail.h"
#include "array/layout.h"
#include "array/parts.h"
#include "ops/helpers/index/indexing.h"

namespace tandem::internal {

using enum DataType;

namespace {

// Axes that one stride runs through.
struct Run {
  int64_t extent = 1;
  int64_t stride = 0;

  // Each takes in a neighbouring axis, or returns false if one stride cannot cover that too.
  bool addInner(Run axis) { return join(*this, axis); }
  bool addOuter(Run axis) { return join(axis, *this); }

 private:
  bool join(Run outer, Run inner) {
    if (outer.extent > 1 && inner.extent > 1 && outer.stride != inner.extent * inner.stride) return false;
    *this = {outer.extent * inner.extent, inner.extent > 1 ? inner.stride : outer.stride};
    return true;
  }
};

Run axisOf(const NDArray& x, int axis) { return {extentsOf(x)[axis], stridesOf(x)[axis]}; }

// The kernels see an array as [i, positions[j], k]. Where several axes are indexed, or those around them have no one
// stride, the positions are offsets into its memory.
class Addressing {
 public:
  Addressing(const NDArray& x, int axis, List<NDArray> indices) {
    const int end = axis + static_cast<int>(indices.size());
    Run outer;
    Run inner;
    int first = 0;
    int last = x.rankOf();
    while (first < axis && outer.addInner(axisOf(x, first))) ++first;
    while (last > end && inner.addOuter(axisOf(x, last - 1))) --last;
    strides = {outer.stride, stridesOf(x)[axis], inner.stride};
    extent = extentsOf(x)[axis];
    positions = last - first == 1 ? denseAs(indices[0], INT64) : offsets(x, first, last, axis, indices);
    grid = {outer.extent, positions.lengthOf(), inner.extent};
  }

  /// The offset of position 0 from the array's first element.
  int64_t start = 0;
  Strides strides{};
  int64_t extent = 0;
  NDArray positions;
  IndexGrid grid;

 private:
  // The axes from `first` to before `last` that have no indices are taken whole. The unit is the strides' greatest
  // common divisor, so that a device can still move wide elements, and sorts few bits.
  NDArray offsets(const NDArray& x, int first, int last, int axis, List<NDArray> indices) {
    const int end = axis + static_cast<int>(indices.size());
    int64_t unit = 0;
    for (int at = first; at < last; ++at) unit = extentsOf(x)[at] > 1 ? std::gcd(unit, stridesOf(x)[at]) : unit;
    strides.j = unit = std::max<int64_t>(unit, 1);
    const Reach reach = reachOf(extentsOf(x).subspan(first, last - first), stridesOf(x).subspan(first, last - first));
    start = reach.lowest;
    extent = (reach.highest - reach.lowest) / unit + 1;

    const auto indexRank = static_cast<int>(shapeOfIndices(indices).size());
    std::optional<NDArray> sum;
    for (int at = first; at < last; ++at) {
      const bool isIndexed = at >= axis && at < end;
      NDArray along = isIndexed ? denseAs(indices[at - axis], INT64) : ops::range(extentsOf(x)[at]);
      const int later = at < axis ? axis - at - 1 + indexRank + last - end : last - std::max(at + 1, end);
      if (later > 0) along = unsqueezed(along, allAxes(later) << along.rankOf());
      sum = plus(sum, along, {extentsOf(x)[at], stridesOf(x)[at] / unit}, -start / unit);
    }
    return denseAs(sum.value_or(NDArray()), INT64);
  }

  // Returns the sum so far, or else `origin`, plus the offsets of the indices on an axis. It may reuse the sum's
  // memory.
  static NDArray plus(const std::optional<NDArray>& sum, const NDArray& indices, Run axis, int64_t origin) {
    const bool isAlike = sum && sum->isContiguous() && sameValues(extentsOf(*sum), extentsOf(indices));
    const NDArray to = isAlike ? *sum : NDArrayFactory::empty(indices.shape(), INT64);
    launch({&to}, {&indices, isAlike ? &to : nullptr}, [&](const Launch& kernels) {
      auto* offsets = kernels.data<int64_t>(to);
      kernels.run(Locate{{INT64},
                         kernels.data<int64_t>(indices),
                         axis.extent,
                         axis.stride,
                         isAlike ? offsets : nullptr,
                         sum ? 0 : origin,
                         offsets},
                  {.j = to.lengthOf()});
    });
    return sum && !isAlike ? *sum + to : to;
  }
};

Strides stridesOfGrid(const NDArray& array) { return {array.strideAt(0), array.strideAt(1), array.strideAt(2)}; }

void gather(const NDArray& x, const Addressing& at, const NDArray& to) {
  launch({&to}, {&x, &at.positions}, [&](const Launch& kernels) {
    kernels.run(Gather{{bitsTypeOf(x.dataType())},
                       kernels.data(x) + at.start * sizeOf(x.dataType()),
                       at.strides,
                       at.extent,
                       kernels.data<int64_t>(at.positions),
                       kernels.data(to),
                       at.grid},
                at.grid);
  });
}

// The updates are one element, or have the grid's shape.
void scatter(ScatterParams::Mode mode, const NDArray& target, const Addressing& at, const NDArray& updates) {
  const DataType given = updates.dataType();
  const DataType type = mode == ScatterParams::REPLACE || given == BOOL ? bitsTypeOf(given) : given;
  launchSparse(target, {&at.positions, &updates}, [&](const Launch& kernels) {
    kernels.run(ScatterParams{given == BOOL && mode == ScatterParams::ADD ? ScatterParams::MAX : mode, type,
                              given != target.dataType(), kernels.data(target) + at.start * sizeOf(target.dataType()),
                              at.strides, at.extent, kernels.data<int64_t>(at.positions), kernels.data(updates),
                              updates.lengthOf() == 1 ? Strides{} : stridesOfGrid(updates), at.grid});
  });
}

// All the updates of a 16-bit float meet in float32, in the first of its copies.
void scatterRoundingOnce(ScatterParams::Mode mode, const NDArray& target, const Addressing& at,
                         const NDArray& updates) {
  const NDArray positions = ops::floormod(at.positions.reshape({-1}), at.extent);
  Addressing sorted = at;
  sorted.positions = ops::sort(positions);
  const NDArray slots = ops::searchsorted(sorted.positions, positions);
  const NDArray narrow = NDArrayFactory::empty({at.grid.i, at.grid.j, at.grid.k}, target.dataType());
  gather(target, sorted, narrow);
  const NDArray wide = narrow.cast(FLOAT32);
  scatterInto(mode, wide, 1, {slots}, updates.cast(FLOAT32).reshape(updates.lengthOf() == 1 ? Shape() : wide.shape()));
  gatherInto(wide, 1, {slots}, narrow);
  scatter(ScatterParams::REPLACE, target, at, narrow);
}

}  // namespace

bool indexesByColumns(const NDArray& x, List<NDArray> indices) {
  return indices.size() == 1 && indices[0].rankOf() == 1 && x.rankOf() > 1 && !x.isContiguous() && x.isContiguous('f');
}

Shape shapeOfIndices(List<NDArray> indices) {
  Shape extents;
  for (const NDArray& index : indices) {
    if (!broadcastInto(extents, extentsOf(index)))
      fail(Status::BAD_SHAPE, "the indices ", index.shape(), " do not broadcast with those before them");
  }
  return extents;
}

void gatherInto(const NDArray& x, int axis, List<NDArray> indices, const NDArray& out) {
  // The kernels move elements of up to 8 bytes.
  if (x.dataType() == COMPLEX128) return gatherInto(pairsOf(x), axis, indices, pairsOf(out));
  if (indexesByColumns(x, indices) && !out.isContiguous() && out.isContiguous('f'))
    return gatherInto(x.transpose(), x.rankOf() - 1 - axis, indices, out.transpose());
  const Addressing at(x, axis, indices);
  if (out.dataType() == x.dataType() && out.isContiguous()) return gather(x, at, out);
  writeDense(out, x.dataType(), [&](const NDArray& to) { gather(x, at, to); });
}

void gatherAlongInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out) {
  if (x.dataType() == COMPLEX128)
    return gatherAlongInto(pairsOf(x), axis, unsqueezed(indices, oneAxis(indices.rankOf())), pairsOf(out));
  const IndexGrid grid = gridAround(out.shape(), axis);
  const NDArray from =
      x.broadcastTo(withExtent(out.shape(), axis, x.sizeAt(axis))).reshape({grid.i, x.sizeAt(axis), grid.k});
  const NDArray positions = asType(indices, INT64).broadcastTo(out.shape()).reshape({grid.i, grid.j, grid.k});
  writeDense(out, x.dataType(), [&](const NDArray& to) {
    launch({&to}, {&from, &positions}, [&](const Launch& kernels) {
      const Gather gather{{bitsTypeOf(from.dataType())},
                          kernels.data(from),
                          stridesOfGrid(from),
                          from.sizeAt(1),
                          kernels.data<int64_t>(positions),
                          kernels.data(to),
                          grid};
      kernels.run(GatherAlong{{gather.type}, gather, stridesOfGrid(positions)}, grid);
    });
  });
}

void scatterInto(ScatterParams::Mode mode, const NDArray& target, int axis, List<NDArray> indices,
                 const NDArray& updates) {
  if (target.isEmpty() || std::ranges::any_of(indices, &NDArray::isEmpty)) return;
  if (const DataType type = target.dataType();
      isComplex(type) && (type == COMPLEX128 || mode != ScatterParams::REPLACE))
    return scatterInto(mode, pairsOf(target), axis, indices, pairsOf(asType(updates, type)));
  if (indexesByColumns(target, indices) && updates.rankOf() == 0)
    return scatterInto(mode, target.transpose(), target.rankOf() - 1 - axis, indices, updates);
  const Addressing at(target, axis, indices);
  const auto inGrid = [&] {
    const Shape extents = replaceDims(target.shape(), axis, static_cast<int>(indices.size()), shapeOfIndices(indices));
    return updates.broadcastTo(extents).reshape({at.grid.i, at.grid.j, at.grid.k});
  };
  const bool rounds = mode != ScatterParams::REPLACE && computeTypeOf(target.dataType()) != target.dataType();
  (rounds ? scatterRoundingOnce : scatter)(mode, target, at, updates.lengthOf() == 1 ? updates : inGrid());
}

}  // namespace tandem::internal
