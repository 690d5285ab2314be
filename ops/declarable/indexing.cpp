// Ops that read or write an array at indices.
#include <tandem/ops/indexing.h>
#include <tandem/ops/specialForms.h>
#include <tandem/ops/views.h>

#include "ops/declarable/common.h"
#include "ops/declarable/updates.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

using enum DataType;
using Mode = ScatterParams::Mode;

struct Gather {
  Axis axis = 0;
};

int gatherAxis(const Context& call) { return call.args<Gather>().axis.of(call.input(0).rankOf()); }

void gatherBackward(const Context& call, Backward& grads) {
  grads.give(0, addedIntoZeros(call.input(0).shape(), gatherAxis(call), {call.input(1)}, grads.dOut(0)));
}

OpDeclaration gatherOp() {
  return {
      .name = "gather",
      .aliases = {"take"},
      .doc =
          "The slices of x at the indices of the axis, whose own axes replace it. Negative indices count from the end. "
          "Throws if one is out of range.",
      .inputs = {{"x", kAnyOrComplex}, {"indices", kIntegers}},
      .iArgs = {argument("axis", &Gather::axis)},
      .shape =
          [](Context& call) {
            const NDArray& x = call.input(0);
            call.declareOutput(replaceDims(x.shape(), gatherAxis(call), 1, call.input(1).shape()), x.dataType(), 'c');
          },
      .checkValues = [](const Context& call) { checkIndices(call.input(1), call.input(0).shape(), gatherAxis(call)); },
      .kernel =
          [](const Context& call) { gatherInto(call.input(0), gatherAxis(call), {call.input(1)}, call.output(0)); },
      .gradient = {gatherBackward, Keep::INDICES},
  };
}

// Returns how many of x's axes each of gather_nd's coordinates indexes.
int coordinateCount(const Context& call) { return static_cast<int>(call.input(1).sizeAt(-1)); }

void declareGatherNd(Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& indices = call.input(1);
  if (indices.rankOf() == 0 || indices.sizeAt(-1) > x.rankOf())
    fail(Status::BAD_SHAPE, "the last axis of indices ", indices.shape(), " must hold coordinates in x ", x.shape());
  const Shape leading = replaceDims(indices.shape(), indices.rankOf() - 1, 1, {});
  call.declareOutput(replaceDims(x.shape(), 0, coordinateCount(call), leading), x.dataType(), 'c');
}

// Returns x and the indices of its first axes. With no coordinates, a new axis is indexed.
Addressed addressCoordinates(const Context& call) {
  const NDArray& indices = call.input(1);
  if (coordinateCount(call) > 0) return {call.input(0), ops::unstack(indices, -1)};
  return {unsqueezed(call.input(0), oneAxis(0)),
          {zeros(replaceDims(indices.shape(), indices.rankOf() - 1, 1, {}), INT64)}};
}

void gatherNdBackward(const Context& call, Backward& grads) {
  const auto [view, indices] = addressCoordinates(call);
  grads.give(0, addedIntoZeros(view.shape(), 0, indices, grads.dOut(0)).reshape(call.input(0).shape()));
}

OpDeclaration gatherNdOp() {
  return {
      .name = "gather_nd",
      .doc =
          "The elements or slices of x at the coordinates that lie along the last axis of the indices. Negative "
          "indices count from the end. Throws if one is out of range.",
      .inputs = {{"x", kAnyOrComplex}, {"indices", kIntegers}},
      .shape = declareGatherNd,
      .checkValues =
          [](const Context& call) {
            for (int axis = 0; axis < coordinateCount(call); ++axis)
              checkIndices(call.input(1).slice({Index::ellipsis(), axis}), call.input(0).shape(), axis);
          },
      .kernel =
          [](const Context& call) {
            const auto [view, indices] = addressCoordinates(call);
            gatherInto(view, 0, indices, call.output(0));
          },
      .gradient = {gatherNdBackward, Keep::INDICES},
  };
}

struct TakeAlong {
  Axis axis = -1;
};

int takeAxis(const Context& call) { return call.args<TakeAlong>().axis.of(call.input(0).rankOf()); }

void declareTakeAlong(Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& indices = call.input(1);
  const int axis = takeAxis(call);
  Shape extents = withExtent(x.shape(), axis, 1);
  if (indices.rankOf() != x.rankOf() || !broadcastInto(extents, extentsOf(indices))) {
    fail(Status::BAD_SHAPE, "x ", x.shape(), " and indices ", indices.shape(),
         " must have one rank, and broadcast but for axis ", axis);
  }
  call.declareOutput(extents, x.dataType(), 'c');
}

OpDeclaration takeAlongAxisOp() {
  return {
      .name = "take_along_axis",
      .doc =
          "The elements of each line along the axis that the same line of the indices names. Negative indices count "
          "from the end. Throws if one is out of range.",
      .inputs = {{"x", kAnyOrComplex}, {"indices", kIntegers}},
      .iArgs = {argument("axis", &TakeAlong::axis)},
      .shape = declareTakeAlong,
      .checkValues = [](const Context& call) { checkIndices(call.input(1), call.input(0).shape(), takeAxis(call)); },
      .kernel =
          [](const Context& call) { gatherAlongInto(call.input(0), takeAxis(call), call.input(1), call.output(0)); },
      .gradient = {[](const Context& call, Backward& grads) {
                     const int axis = takeAxis(call);
                     grads.give(0, scatteredAlong(grads.dOut(0), call.input(1), axis, call.input(0).sizeAt(axis)));
                   },
                   Keep::INDICES},
  };
}

void declareScatter(Context& call) {
  const NDArray& ref = call.input(0);
  if (ref.rankOf() == 0) fail(Status::BAD_RANK, "ref must have an axis to index");
  checkUpdates(call.input(2), "updates", replaceDims(ref.shape(), 0, 1, call.input(1).shape()), ref.dataType());
  call.declareOutput(ref.shape(), ref.dataType(), 'c');
}

void scatter(const Context& call, Mode mode) {
  const NDArray& out = call.output(0);
  const DataType type = mode == Mode::REPLACE ? out.dataType() : computeTypeOf(out.dataType());
  const NDArray indices = apartFrom(out, call.input(1));
  const NDArray updates = asType(apartFrom(out, call.input(2)), out.dataType());
  if (worksInPlace(call)) return scatterInto(mode, out, 0, {indices}, updates);
  writeAtomically(call, type, [&](const NDArray& target) {
    scatterInto(mode, target.assign(call.input(0)), 0, {indices}, asType(updates, type));
  });
}

// Of several updates to one row, only the last counts.
void scatterUpdateBackward(const Context& call, Backward& grads) {
  const NDArray g = grads.dOut(0);
  const NDArray& indices = call.input(1);
  if (grads.needs(0)) grads.give(0, ops::scatter_upd(g, indices, 0));
  if (!grads.needs(2)) return;
  const NDArray turns = ops::range(indices.lengthOf()).reshape(indices.shape());
  const NDArray lastTurns = ops::gather(ops::scatter_upd(zeros({g.sizeAt(0)}, INT64), indices, turns), indices);
  const AxisSet rowAxes = allAxes(indices.rankOf() + g.rankOf() - 1) & ~allAxes(indices.rankOf());
  grads.give(2, ops::select(unsqueezed(ops::equals(lastTurns, turns), rowAxes), ops::gather(g, indices), 0));
}

void scatterAddBackward(const Context& call, Backward& grads) {
  grads.give(0, grads.dOut(0));
  if (grads.needs(2)) grads.give(2, ops::gather(grads.dOut(0), call.input(1)));
}

// All that equal the maximum share its gradient.
void scatterMaxBackward(const Context& call, Backward& grads) {
  const NDArray& indices = call.input(1);
  const NDArray& z = call.output(0);
  const NDArray stays = isExtreme(call.input(0), z);
  const NDArray wins = isExtreme(asType(call.input(2), z.dataType()), ops::gather(z, indices));
  const NDArray share = grads.dOut(0) / ops::scatter_add(stays.cast(z.dataType()), indices, wins);
  grads.give(0, ops::select(stays, share, 0));
  grads.give(2, ops::select(wins, ops::gather(share, indices), 0));
}

OpDeclaration scatterOp(const char* name, const char* what, Mode mode, Gradient gradient) {
  const DataTypeSet types = mode == Mode::MAX ? kAnyType : kAnyOrComplex;
  return {
      .name = name,
      .doc = text("ref with ", what,
                  " the rows that the indices name, in their order. The updates broadcast to the indices' shape "
                  "followed by a row's. Give ref as the output to change it in place. Negative indices count from the "
                  "end. Throws if one is out of range."),
      .accuracy = {.note = mode == Mode::ADD ? "That holds for each addition." : ""},
      .inputs = {{"ref", types}, {"indices", kIntegers}, {"updates", types}},
      .inPlace = true,
      .shape = declareScatter,
      .checkValues =
          [](const Context& call) {
            checkValuesFit(call.input(2), call.input(0).dataType());
            checkIndices(call.input(1), call.input(0).shape(), 0);
          },
      .kernel = [mode](const Context& call) { scatter(call, mode); },
      .gradient = std::move(gradient),
  };
}

// Floats are added up in float64.
void sumBySegment(const Context& call, const NDArray& data, const NDArray& segments) {
  const NDArray& out = call.output(0);
  const DataType type = computeTypeOf(out.dataType());
  const DataType sumType = isInexact(type) ? doubleTypeOf(type) : type;
  const bool isDirect = !call.hasOut(0) && sumType == out.dataType();
  const NDArray sums = isDirect ? out : NDArrayFactory::empty(out.shape(), sumType);
  scatterInto(Mode::ADD, sums.assign(0), 0, {segments}, asType(data, type));
  if (!isDirect) out.assign(sums);
}

// Returns the rule of an op that sums input `terms` by the segments in input `segments`.
Gradient segmentSumGradient(int terms, int segments) {
  return {[=](const Context& call, Backward& grads) {
            grads.give(terms, ops::gather(grads.dOut(0), asType(call.input(segments), INT64)));
          },
          Keep::INDICES};
}

struct SegmentSum {
  int64_t count = 0;
};

void declareSegmentSum(Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& segments = call.input(1);
  const int64_t count = call.args<SegmentSum>().count;
  checkLeads(segments, "segments", x);
  checkNotNegative(count, "count");
  call.declareOutput(replaceDims(x.shape(), 0, segments.rankOf(), {count}), sumTypeOf(x.dataType()), 'c');
}

OpDeclaration segmentSumOp() {
  return {
      .name = "unsorted_segment_sum",
      .doc =
          "The sums of x's elements or slices by their segments. Bools and small integers widen to 64 bits. Throws if "
          "a segment is not from 0 to count - 1.",
      .accuracy = {.note = "That holds for each addition, which is in float64."},
      .inputs = {{"x", kAnyOrComplex}, {"segments", kIntegers}},
      .iArgs = {argument("count", &SegmentSum::count).required()},
      .shape = declareSegmentSum,
      .checkValues = [](const Context& call) { checkBelow(call.input(1), call.args<SegmentSum>().count, "segments"); },
      .kernel = [](const Context& call) { sumBySegment(call, call.input(0), call.input(1)); },
      .gradient = segmentSumGradient(0, 1),
  };
}

struct Bincount {
  int64_t minLength = 0;
};

void declareBins(Context& call) {
  const NDArray& x = call.input(0);
  const int64_t minLength = call.args<Bincount>().minLength;
  const bool hasWeights = call.inputCount() > 1;
  if (hasWeights && call.input(1).shape() != x.shape())
    fail(Status::BAD_SHAPE, "weights ", call.input(1).shape(), " must have the shape of x ", x.shape());
  checkNotNegative(minLength, "minLength");
  const int64_t greatest = checkBelow(x, int64_t{1} << 56, "the values of x");
  call.declareOutput({std::max(greatest + 1, minLength)}, hasWeights ? FLOAT64 : INT64);
}

OpDeclaration bincountOp() {
  return {
      .name = "bincount",
      .doc =
          "The number of times that each integer from 0 up occurs in x, or in float64 the sum of its weights. Throws "
          "if one is negative.",
      .accuracy = {.note = "That holds for each addition."},
      .inputs = {{"x", kIntegersAndBools}, {"weights", kAnyType, Arity::OPTIONAL}},
      .iArgs = {argument("minLength", &Bincount::minLength)},
      .signatures = {"x | minLength weights"},
      .cppSignatures = {"x | minLength", "x weights | minLength"},
      .valueDependentShape = true,
      .shape = declareBins,
      .kernel =
          [](const Context& call) {
            sumBySegment(call, call.inputCount() > 1 ? call.input(1) : NDArray(1), call.input(0));
          },
      .gradient = segmentSumGradient(1, 0),
  };
}

}  // namespace

void declareIndexing(Declarations& family) {
  family.push_back(gatherOp());
  family.push_back(gatherNdOp());
  family.push_back(takeAlongAxisOp());
  family.push_back(
      scatterOp("scatter_upd", "the updates put in", Mode::REPLACE, {scatterUpdateBackward, Keep::INDICES}));
  family.push_back(scatterOp("scatter_add", "the updates added to", Mode::ADD, {scatterAddBackward, Keep::INDICES}));
  family.push_back(scatterOp("scatter_max", "any greater updates put in", Mode::MAX, {scatterMaxBackward, Keep::ALL}));
  family.push_back(segmentSumOp());
  family.push_back(bincountOp());
}

}  // namespace tandem::internal
