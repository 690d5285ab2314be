#include "ops/building/indices.h"

#include <tandem/ops/all.h>

#include <iomanip>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/helpers/tasks/indexing.h"

namespace tandem::internal {

using enum DataType;

namespace {

// The unsigned integer of the same size.
DataType bitsOf(DataType type) {
  return sizeOf(type) == 1 ? UINT8 : sizeOf(type) == 2 ? UINT16 : sizeOf(type) == 4 ? UINT32 : UINT64;
}

Strides stridesOfGrid(const NDArray& array) { return {array.strideAt(0), array.strideAt(1), array.strideAt(2)}; }

Gather gatherOf(const Side& side, const NDArray& from, const NDArray& places, const NDArray& to, TaskGrid grid) {
  return {{bitsOf(from.dataType())},
          side.at(from),
          stridesOfGrid(from),
          from.sizeAt(1),
          side.at<int64_t>(places),
          side.at(to),
          grid};
}

}  // namespace

void checkIndices(const NDArray& indices, const Shape& extents, int axis) {
  if (indices.isEmpty()) return;
  const auto extent = static_cast<uint64_t>(extents[axis]);
  if (indices.lengthOf() > 1 && folded(Fold::REACH, indices, allAxes(indices.rankOf()), UINT64).e<uint64_t>() < extent)
    return;
  const auto [least, greatest] = spanOf(indices);
  if (-least <= extent && greatest < extent) return;
  fail(Status::BAD_INPUT, "index ", std::setprecision(20), greatest >= extent ? greatest : least,
       " is out of range for axis ", axis, " of shape ", extents);
}

int64_t checkBelow(const NDArray& values, int64_t limit, std::string_view name) {
  if (values.isEmpty()) return -1;
  const auto [least, greatest] = spanOf(values);
  if (least < 0) fail(Status::BAD_INPUT, name, " must not be negative, but one is ", std::setprecision(20), least);
  if (greatest >= limit)
    fail(Status::BAD_INPUT, name, " must be below ", limit, ", but one is ", std::setprecision(20), greatest);
  return static_cast<int64_t>(greatest);
}

NDArray withLeadingMerged(const NDArray& array, int count) {
  const Shape leading(List<int64_t>(extentsOf(array).first(count)));
  return array.reshape(spliced(array.shape(), 0, count, {ShapeInfo(BOOL, leading).length()}));
}

NDArray placesOfCoords(const NDArray& indices, const Shape& extents) {
  NDArray places = NDArrayFactory::empty(spliced(indices.shape(), indices.rankOf() - 1, 1, {}), INT64).assign(0);
  for (int axis = 0; axis < indices.sizeAt(-1); ++axis) {
    const NDArray index = indices.slice({Index::ellipsis(), axis}).cast(INT64);
    // A negative index borrows from the place so far.
    ((places += ops::less(index, 0)) *= extents[axis]) += index;
  }
  return places;
}

void gatherInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out) {
  TaskGrid grid = gridAround(x.shape(), axis);
  const NDArray from = x.reshape({grid.i, grid.j, grid.k});
  const NDArray places = denseAs(indices, INT64);
  grid.j = places.lengthOf();
  writeDense(out, x.dataType(), [&](const NDArray& to) {
    onCurrentSide({&to}, {&from, &places},
                  [&](const Side& side) { side.run(gatherOf(side, from, places, to, grid), grid); });
  });
}

void gatherAlongInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out) {
  const TaskGrid grid = gridAround(out.shape(), axis);
  const NDArray from =
      x.broadcastTo(withExtent(out.shape(), axis, x.sizeAt(axis))).reshape({grid.i, x.sizeAt(axis), grid.k});
  const NDArray places = inType(indices, INT64).broadcastTo(out.shape()).reshape({grid.i, grid.j, grid.k});
  writeDense(out, x.dataType(), [&](const NDArray& to) {
    onCurrentSide({&to}, {&from, &places}, [&](const Side& side) {
      const Gather gather = gatherOf(side, from, places, to, grid);
      side.run(GatherAlong{{gather.type}, gather, stridesOfGrid(places)}, grid);
    });
  });
}

void scatterInto(Scatter::Mode mode, const NDArray& target, const NDArray& indices, const NDArray& updates) {
  if (indices.isEmpty()) return;
  const NDArray places = denseAs(indices, INT64);
  const int64_t inner = target.lengthOf() / target.sizeAt(0);
  const NDArray rows =
      updates.broadcastTo(spliced(target.shape(), 0, 1, indices.shape())).reshape({places.lengthOf(), inner});
  const DataType type = mode == Scatter::REPLACE || rows.dataType() == BOOL ? bitsOf(rows.dataType()) : rows.dataType();
  onTargetsSide(target, {&places, &rows}, [&](const Side& side) {
    side.helpers.scatter(
        side.context, {rows.dataType() == BOOL && mode == Scatter::ADD ? Scatter::MAX : mode, type,
                       rows.dataType() != target.dataType(), side.at(target), side.at<int64_t>(places), side.at(rows),
                       places.lengthOf(), target.sizeAt(0), inner, rows.strideAt(0), rows.strideAt(1)});
  });
}

void scatterInPlace(Scatter::Mode mode, const NDArray& target, int indexedAxes, const NDArray& places,
                    const NDArray& updates) {
  if (places.isEmpty()) return;
  const DataType type = target.dataType();
  const bool isRounded = mode != Scatter::REPLACE && computeTypeOf(type) != type;
  if (target.isContiguous() && !isRounded)
    return scatterInto(mode, withLeadingMerged(target, indexedAxes), places, updates);

  // Other layouts are addressed element by element, in a vector that spans their memory.
  const Reach reach = reachOf(extentsOf(target), stridesOf(target));
  const Shape row = spliced(target.shape(), 0, indexedAxes, {});
  const NDArray memory = target.isContiguous() ? withLeadingMerged(target, indexedAxes)
                                               : target.view(ShapeInfo(type, {reach.highest - reach.lowest + 1}),
                                                             target.offset() + reach.lowest);
  const int64_t count = target.lengthOf() / ShapeInfo(type, row).length();
  NDArray rest = ops::floormod(inType(places, INT64), count);
  NDArray offsets = target.isContiguous() ? rest : NDArray(-reach.lowest);
  for (int axis = indexedAxes - 1; axis >= 0 && !target.isContiguous(); --axis) {
    offsets = offsets + ops::floormod(rest, target.sizeAt(axis)) * target.strideAt(axis);
    rest = ops::floordiv(rest, target.sizeAt(axis));
  }
  offsets = offsets.broadcastTo(places.shape());
  for (int axis = indexedAxes; axis < target.rankOf() && !target.isContiguous(); ++axis)
    offsets = withAxes(offsets, oneAxis(offsets.rankOf())) + ops::range(target.sizeAt(axis)) * target.strideAt(axis);
  if (!isRounded) return scatterInto(mode, memory, offsets, updates);

  // All the updates of a place meet in float32, in the first of its copies.
  const NDArray sorted = ops::sort(offsets.reshape({-1}));
  const NDArray slots = ops::searchsorted(sorted, offsets);
  const NDArray wide = denseAs(ops::gather(memory, sorted), FLOAT32);
  scatterInto(mode, wide, slots, updates.cast(FLOAT32));
  scatterInto(Scatter::REPLACE, memory, offsets, ops::gather(wide, slots).cast(type));
}

void fillMasked(const NDArray& target, const NDArray& mask, const NDArray& row) {
  const NDArray flags = denseAs(mask, BOOL);
  const NDArray values = denseAs(row.broadcastTo(spliced(target.shape(), 0, mask.rankOf(), {})), target.dataType());
  onTargetsSide(target, {&flags, &values}, [&](const Side& side) {
    side.run(
        FillMasked{
            {bitsOf(target.dataType())}, side.at<uint8_t>(flags), side.at(values), side.at(target), values.lengthOf()},
        {.j = flags.lengthOf(), .k = values.lengthOf()});
  });
}

NDArray nonzeroPlaces(const NDArray& x) {
  if (x.isEmpty()) return NDArrayFactory::empty({0}, INT64);
  const NDArray mask = denseAs(x, BOOL);
  const int64_t size = LaunchContext::current().isCpu() ? 4096 : Chunks::kOnDevice;
  const auto chunksOn = [&](const Side& side) { return Chunks{side.at<uint8_t>(mask), mask.lengthOf(), size}; };
  const TaskGrid grid{.j = ceilDiv(mask.lengthOf(), size)};
  const NDArray counts = NDArrayFactory::empty({grid.j}, INT64);
  onCurrentSide({&counts}, {&mask}, [&](const Side& side) {
    side.run(CountChunks{{BOOL}, chunksOn(side), side.at<int64_t>(counts)}, grid);
  });
  const NDArray ends = ops::cumsum(counts);
  NDArray places = NDArrayFactory::empty({ends.slice({-1}).dup().e<int64_t>()}, INT64);
  if (places.isEmpty()) return places;
  onCurrentSide({&places}, {&mask, &ends}, [&](const Side& side) {
    side.run(ListChunks{{BOOL}, chunksOn(side), side.at<int64_t>(ends), side.at<int64_t>(places)}, grid);
  });
  return places;
}

void searchRows(const NDArray& sorted, const NDArray& values, DataType type, bool right, const NDArray& out) {
  if (sorted.isEmpty()) {
    out.assign(0);
    return;
  }
  const DataType wide = isFloat(type) ? computeTypeOf(type) : type == UINT32 ? INT64 : sizeOf(type) < 4 ? INT32 : type;
  const NDArray rows = denseAs(sorted, wide);
  const NDArray wanted = denseAs(values, wide);
  writeDense(out, INT64, [&](const NDArray& places) {
    onCurrentSide({&places}, {&rows, &wanted}, [&](const Side& side) {
      side.run(Search{{wide},
                      side.at(rows),
                      rows.sizeAt(1),
                      side.at(wanted),
                      wanted.sizeAt(1),
                      right,
                      side.at<int64_t>(places)},
               {wanted.sizeAt(0), wanted.sizeAt(1)});
    });
  });
}

}  // namespace tandem::internal
