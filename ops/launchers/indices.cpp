#include "ops/launchers/indices.h"
#include "ops/launchers/reductions.h"
#include "ops/launchers/valueChecks.h"

#include <tandem/ops/arithmetic.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/logic.h>
#include <tandem/ops/ordering.h>
#include <tandem/ops/scans.h>
#include <tandem/ops/specialForms.h>

#include <iomanip>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/helpers/index/indexing.h"

namespace tandem::internal {

using enum DataType;

namespace {

// Each thread counts and lists one chunk of a mask.
int64_t chunkLength() { return LaunchContext::current().isCpu() ? 4096 : Chunks::kOnDevice; }

Strides stridesOfGrid(const NDArray& array) { return {array.strideAt(0), array.strideAt(1), array.strideAt(2)}; }

Gather gatherOf(const Launch& kernels, const NDArray& from, const NDArray& positions, const NDArray& to,
                IndexGrid grid) {
  return {{bitsTypeOf(from.dataType())},
          kernels.data(from),
          stridesOfGrid(from),
          from.sizeAt(1),
          kernels.data<int64_t>(positions),
          kernels.data(to),
          grid};
}

}  // namespace

void checkIndices(const NDArray& indices, const Shape& extents, int axis) {
  if (indices.isEmpty()) return;
  const auto extent = static_cast<uint64_t>(extents[axis]);
  if (indices.lengthOf() > 1 &&
      reduced(ReduceOp::REACH, indices, allAxes(indices.rankOf()), UINT64).e<uint64_t>() < extent)
    return;
  const auto [least, greatest] = rangeOf(indices);
  if (-least <= extent && greatest < extent) return;
  fail(Status::BAD_INPUT, "index ", std::setprecision(20), greatest >= extent ? greatest : least,
       " is out of range for axis ", axis, " of shape ", extents);
}

int64_t checkBelow(const NDArray& values, int64_t limit, std::string_view name) {
  if (values.isEmpty()) return -1;
  const auto [least, greatest] = rangeOf(values);
  if (least < 0) fail(Status::BAD_INPUT, name, " must not be negative, but one is ", std::setprecision(20), least);
  if (greatest >= limit)
    fail(Status::BAD_INPUT, name, " must be below ", limit, ", but one is ", std::setprecision(20), greatest);
  return static_cast<int64_t>(greatest);
}

NDArray withLeadingMerged(const NDArray& array, int count) {
  const Shape leading(List<int64_t>(extentsOf(array).first(count)));
  return array.reshape(replaceDims(array.shape(), 0, count, {ShapeInfo(BOOL, leading).length()}));
}

NDArray positionsOfCoords(const NDArray& indices, const Shape& extents) {
  NDArray positions = NDArrayFactory::empty(replaceDims(indices.shape(), indices.rankOf() - 1, 1, {}), INT64).assign(0);
  for (int axis = 0; axis < indices.sizeAt(-1); ++axis) {
    const NDArray index = indices.slice({Index::ellipsis(), axis}).cast(INT64);
    // A negative index borrows from the position so far.
    ((positions += ops::less(index, 0)) *= extents[axis]) += index;
  }
  return positions;
}

void gatherInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out) {
  IndexGrid grid = gridAround(x.shape(), axis);
  const NDArray from = x.reshape({grid.i, grid.j, grid.k});
  const NDArray positions = denseAs(indices, INT64);
  grid.j = positions.lengthOf();
  writeDense(out, x.dataType(), [&](const NDArray& to) {
    launch({&to}, {&from, &positions},
           [&](const Launch& kernels) { kernels.run(gatherOf(kernels, from, positions, to, grid), grid); });
  });
}

void gatherAlongInto(const NDArray& x, int axis, const NDArray& indices, const NDArray& out) {
  const IndexGrid grid = gridAround(out.shape(), axis);
  const NDArray from =
      x.broadcastTo(withExtent(out.shape(), axis, x.sizeAt(axis))).reshape({grid.i, x.sizeAt(axis), grid.k});
  const NDArray positions = asType(indices, INT64).broadcastTo(out.shape()).reshape({grid.i, grid.j, grid.k});
  writeDense(out, x.dataType(), [&](const NDArray& to) {
    launch({&to}, {&from, &positions}, [&](const Launch& kernels) {
      const Gather gather = gatherOf(kernels, from, positions, to, grid);
      kernels.run(GatherAlong{{gather.type}, gather, stridesOfGrid(positions)}, grid);
    });
  });
}

void scatterInto(ScatterParams::Mode mode, const NDArray& target, const NDArray& indices, const NDArray& updates) {
  if (indices.isEmpty()) return;
  const NDArray positions = denseAs(indices, INT64);
  const int64_t inner = target.lengthOf() / target.sizeAt(0);
  const NDArray rows =
      updates.broadcastTo(replaceDims(target.shape(), 0, 1, indices.shape())).reshape({positions.lengthOf(), inner});
  const DataType type =
      mode == ScatterParams::REPLACE || rows.dataType() == BOOL ? bitsTypeOf(rows.dataType()) : rows.dataType();
  launchSparse(target, {&positions, &rows}, [&](const Launch& kernels) {
    kernels.run(ScatterParams{rows.dataType() == BOOL && mode == ScatterParams::ADD ? ScatterParams::MAX : mode, type,
                              rows.dataType() != target.dataType(), kernels.data(target),
                              kernels.data<int64_t>(positions), kernels.data(rows), positions.lengthOf(),
                              target.sizeAt(0), inner, rows.strideAt(0), rows.strideAt(1)});
  });
}

void scatterInPlace(ScatterParams::Mode mode, const NDArray& target, int indexedAxes, const NDArray& positions,
                    const NDArray& updates) {
  if (positions.isEmpty()) return;
  const DataType type = target.dataType();
  const bool isRounded = mode != ScatterParams::REPLACE && computeTypeOf(type) != type;
  if (target.isContiguous() && !isRounded)
    return scatterInto(mode, withLeadingMerged(target, indexedAxes), positions, updates);

  // Other layouts are addressed element by element, in a vector that spans their memory.
  const Reach reach = reachOf(extentsOf(target), stridesOf(target));
  const Shape row = replaceDims(target.shape(), 0, indexedAxes, {});
  const NDArray memory = target.isContiguous() ? withLeadingMerged(target, indexedAxes)
                                               : target.view(ShapeInfo(type, {reach.highest - reach.lowest + 1}),
                                                             target.offset() + reach.lowest);
  const int64_t count = target.lengthOf() / ShapeInfo(type, row).length();
  NDArray rest = ops::floormod(asType(positions, INT64), count);
  NDArray offsets = target.isContiguous() ? rest : NDArray(-reach.lowest);
  for (int axis = indexedAxes - 1; axis >= 0 && !target.isContiguous(); --axis) {
    offsets = offsets + ops::floormod(rest, target.sizeAt(axis)) * target.strideAt(axis);
    rest = ops::floordiv(rest, target.sizeAt(axis));
  }
  offsets = offsets.broadcastTo(positions.shape());
  for (int axis = indexedAxes; axis < target.rankOf() && !target.isContiguous(); ++axis)
    offsets = unsqueezed(offsets, oneAxis(offsets.rankOf())) + ops::range(target.sizeAt(axis)) * target.strideAt(axis);
  if (!isRounded) return scatterInto(mode, memory, offsets, updates);

  // All the updates of a position meet in float32, in the first of its copies.
  const NDArray sorted = ops::sort(offsets.reshape({-1}));
  const NDArray slots = ops::searchsorted(sorted, offsets);
  const NDArray wide = denseAs(ops::gather(memory, sorted), FLOAT32);
  scatterInto(mode, wide, slots, updates.cast(FLOAT32));
  scatterInto(ScatterParams::REPLACE, memory, offsets, ops::gather(wide, slots).cast(type));
}

void fillMasked(const NDArray& target, const NDArray& mask, const NDArray& row) {
  const NDArray flags = denseAs(mask, BOOL);
  const NDArray values = denseAs(row.broadcastTo(replaceDims(target.shape(), 0, mask.rankOf(), {})), target.dataType());
  launchSparse(target, {&flags, &values}, [&](const Launch& kernels) {
    kernels.run(FillMasked{{bitsTypeOf(target.dataType())},
                           kernels.data<uint8_t>(flags),
                           kernels.data(values),
                           kernels.data(target),
                           values.lengthOf()},
                {.j = flags.lengthOf(), .k = values.lengthOf()});
  });
}

NonzeroCounts countNonzero(const NDArray& x) {
  if (x.isEmpty()) return {};
  const NDArray mask = denseAs(x, BOOL);
  const NDArray counts = NDArrayFactory::empty({ceilDiv(mask.lengthOf(), chunkLength())}, INT64);
  launch({&counts}, {&mask}, [&](const Launch& kernels) {
    const Chunks chunks{kernels.data<uint8_t>(mask), mask.lengthOf(), chunkLength()};
    kernels.run(CountChunks{{BOOL}, chunks, kernels.data<int64_t>(counts)}, {.j = counts.lengthOf()});
  });
  return {mask, ops::cumsum(counts)};
}

NDArray listNonzero(const NonzeroCounts& counts, int64_t total) {
  NDArray positions = NDArrayFactory::empty({total}, INT64);
  if (total > 0) listNonzero(counts, positions);
  return positions;
}

void listNonzero(const NonzeroCounts& counts, const NDArray& positions) {
  launch({&positions}, {&counts.mask, &counts.ends}, [&](const Launch& kernels) {
    const Chunks chunks{kernels.data<uint8_t>(counts.mask), counts.mask.lengthOf(), chunkLength()};
    kernels.run(ListChunks{{BOOL}, chunks, kernels.data<int64_t>(counts.ends), kernels.data<int64_t>(positions)},
                {.j = counts.ends.lengthOf()});
  });
}

NDArray nonzeroPositions(const NDArray& x) {
  const NonzeroCounts counts = countNonzero(x);
  return listNonzero(counts, counts.total());
}

void searchRows(const NDArray& sorted, const NDArray& values, DataType type, bool right, const NDArray& out) {
  if (sorted.isEmpty()) {
    out.assign(0);
    return;
  }
  const DataType wide = isFloat(type) ? computeTypeOf(type) : type == UINT32 ? INT64 : sizeOf(type) < 4 ? INT32 : type;
  const NDArray rows = denseAs(sorted, wide);
  const NDArray wanted = denseAs(values, wide);
  writeDense(out, INT64, [&](const NDArray& positions) {
    launch({&positions}, {&rows, &wanted}, [&](const Launch& kernels) {
      kernels.run(Search{{wide},
                         kernels.data(rows),
                         rows.sizeAt(1),
                         kernels.data(wanted),
                         wanted.sizeAt(1),
                         right,
                         kernels.data<int64_t>(positions)},
                  {wanted.sizeAt(0), wanted.sizeAt(1)});
    });
  });
}

}  // namespace tandem::internal
