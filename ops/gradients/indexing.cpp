// The gradients of ops that move elements: each moves them back.
#include "array/layout.h"
#include "ops/building/indices.h"
#include "ops/gradients/arrays.h"
#include "ops/gradients/declared.h"

namespace tandem::internal::gradients {
namespace {

using enum DataType;

NDArray addedToZeros(const Shape& extents, const NDArray& indices, const NDArray& g) {
  const NDArray sums = zeros(extents, g.dataType());
  return ops::scatter_add(sums, indices, g, sums);
}

// The reverse of take_along_axis, from an axis of this extent.
NDArray putAlong(const NDArray& g, const NDArray& indices, int64_t given, int64_t extent) {
  const int axis = shape::normalizeAxis(given, g.rankOf());
  const TaskGrid grid = gridAround(g.shape(), axis);
  const NDArray own =
      ops::floormod(inType(indices, INT64), extent).broadcastTo(g.shape()).reshape({grid.i, grid.j, grid.k});
  const NDArray places = (own + ops::range(grid.i).reshape({-1, 1, 1}) * extent) * grid.k + ops::range(grid.k);
  return addedToZeros({grid.i * extent * grid.k}, places, g.reshape(places.shape()))
      .reshape(withExtent(g.shape(), axis, extent));
}

void backOfGather(const Context& call, Backward& flow) {
  const NDArray& x = call.input(0);
  const NDArray& indices = call.input(1);
  const NDArray g = flow.dOut(0);
  const int axis = shape::normalizeAxis(call.iArg(0), x.rankOf());
  // A scatter indexes the first axis.
  const AxisSet indexed = allAxes(axis + indices.rankOf()) & ~allAxes(axis);
  const Shape order = orderWithLast(~oneAxis(axis), x.rankOf());
  flow.give(0, addedToZeros(x.permute(order).shape(), indices, g.permute(orderWithLast(~indexed, g.rankOf())))
                   .permute(inverseOrder(order)));
}

// Of several updates to one row, only the last counts.
NDArray ofReplacements(const NDArray& g, const NDArray& indices) {
  const NDArray turns = ops::range(indices.lengthOf()).reshape(indices.shape());
  const NDArray lasts = ops::gather(ops::scatter_upd(zeros({g.sizeAt(0)}, INT64), indices, turns), indices);
  const AxisSet rowAxes = allAxes(indices.rankOf() + g.rankOf() - 1) & ~allAxes(indices.rankOf());
  return ops::select(withAxes(ops::equals(lasts, turns), rowAxes), ops::gather(g, indices), 0);
}

// All that reach the maximum share it.
void backOfScatterMax(const Context& call, Backward& flow) {
  const NDArray& indices = call.input(1);
  const NDArray& z = call.output(0);
  const NDArray stays = reaches(call.input(0), z);
  const NDArray wins = reaches(inType(call.input(2), z.dataType()), ops::gather(z, indices));
  const NDArray share = flow.dOut(0) / ops::scatter_add(stays.cast(z.dataType()), indices, wins);
  flow.give(0, ops::select(stays, share, 0));
  flow.give(2, ops::select(wins, ops::gather(share, indices), 0));
}

}  // namespace

Gradient join(bool stacks) {
  return {[=](const Context& call, Backward& flow) {
            const NDArray g = flow.dOut(0);
            const int axis = shape::normalizeAxis(call.iArg(0), g.rankOf());
            for (int64_t i = 0, start = 0; i < call.inputCount(); ++i) {
              const int64_t count = stacks ? 1 : call.input(static_cast<int>(i)).sizeAt(axis);
              const NDArray part = narrowed(g, axis, std::exchange(start, start + count), count);
              flow.give(static_cast<int>(i), stacks ? withoutAxes(part, oneAxis(axis)) : part);
            }
          },
          Keep::NOTHING};
}

Gradient gather() { return {backOfGather, Keep::INDICES}; }

Gradient gatherNd() {
  return {[](const Context& call, Backward& flow) {
            const NDArray& x = call.input(0);
            const NDArray rows = withLeadingMerged(x, static_cast<int>(call.input(1).sizeAt(-1)));
            flow.give(
                0,
                addedToZeros(rows.shape(), placesOfCoords(call.input(1), x.shape()), flow.dOut(0)).reshape(x.shape()));
          },
          Keep::INDICES};
}

Gradient takeAlongAxis() {
  return {[](const Context& call, Backward& flow) {
            flow.give(0, putAlong(flow.dOut(0), call.input(1), call.iArg(0), call.input(0).sizeAt(call.iArg(0))));
          },
          Keep::INDICES};
}

Gradient scatter(Scatter::Mode mode) {
  if (mode == Scatter::MAX) return {backOfScatterMax};
  return {[=](const Context& call, Backward& flow) {
            const NDArray g = flow.dOut(0);
            const NDArray& indices = call.input(1);
            if (flow.needs(0)) flow.give(0, mode == Scatter::ADD ? g : ops::scatter_upd(g, indices, 0));
            if (flow.needs(2))
              flow.give(2, mode == Scatter::ADD ? ops::gather(g, indices) : ofReplacements(g, indices));
          },
          Keep::INDICES};
}

Gradient booleanMask() {
  return {[](const Context& call, Backward& flow) {
            const NDArray dx = zeros(call.input(0).shape(), call.output(0).dataType());
            flow.give(0, ops::boolean_mask_assign(dx, call.input(1), flow.dOut(0), dx));
          },
          Keep::INDICES};
}

Gradient maskAssign() {
  return {[](const Context& call, Backward& flow) {
            if (flow.needs(0)) flow.give(0, ops::boolean_mask_assign(flow.dOut(0), call.input(1), 0));
            if (flow.needs(2)) flow.give(2, ops::boolean_mask(flow.dOut(0), call.input(1)));
          },
          Keep::INDICES};
}

Gradient segmentSum(int terms, int segments) {
  return {[=](const Context& call, Backward& flow) {
            flow.give(terms, ops::gather(flow.dOut(0), inType(call.input(segments), INT64)));
          },
          Keep::INDICES};
}

Gradient sort() {
  return {[](const Context& call, Backward& flow) {
            const NDArray order = ops::argsort(call.input(0), call.iArg(0), call.bArg(0));
            flow.give(0, putAlong(flow.dOut(0), order, call.iArg(0), order.sizeAt(call.iArg(0))));
          },
          Keep::INPUTS};
}

Gradient topK() {
  return {[](const Context& call, Backward& flow) {
            flow.give(0, putAlong(flow.dOut(0), call.output(1), call.iArg(1), call.input(0).sizeAt(call.iArg(1))));
          },
          Keep::OUTPUTS};
}

}  // namespace tandem::internal::gradients
