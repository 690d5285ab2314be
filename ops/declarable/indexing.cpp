#include <tandem/ops/arithmetic.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/logic.h>
#include <tandem/ops/reductions.h>

#include "array/fail.h"
#include "array/layout.h"
#include "array/overlap.h"
#include "ops/building/building.h"
#include "ops/building/indices.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"
#include "ops/promotion.h"

namespace tandem {
namespace internal {
namespace {

using enum DataType;

int axisOf(const Context& context) { return shape::normalizeAxis(context.iArg(0), context.input(0).rankOf()); }

void gatherShape(Context& context) {
  const NDArray& x = context.input(0);
  checkIndices(context.input(1), x.shape(), axisOf(context));
  context.declareOutput(spliced(x.shape(), axisOf(context), 1, context.input(1).shape()), x.dataType(), 'c');
}

void takeAlongShape(Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& indices = context.input(1);
  const int axis = axisOf(context);
  Shape extents = withExtent(x.shape(), axis, 1);
  if (indices.rankOf() != x.rankOf() || !broadcastInto(extents, extentsOf(indices))) {
    fail(Status::BAD_SHAPE, "x ", x.shape(), " and indices ", indices.shape(),
         " must have one rank, and broadcast but for axis ", axis);
  }
  checkIndices(indices, x.shape(), axis);
  context.declareOutput(extents, x.dataType(), 'c');
}

void gatherNdShape(Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& indices = context.input(1);
  if (indices.rankOf() == 0 || indices.sizeAt(-1) > x.rankOf()) {
    fail(Status::BAD_SHAPE, "the last axis of indices ", indices.shape(), " must hold coordinates in x ", x.shape());
  }
  const auto depth = static_cast<int>(indices.sizeAt(-1));
  for (int axis = 0; axis < depth; ++axis) checkIndices(indices.slice({Index::ellipsis(), axis}), x.shape(), axis);
  context.declareOutput(spliced(x.shape(), 0, depth, spliced(indices.shape(), indices.rankOf() - 1, 1, {})),
                        x.dataType(), 'c');
}

void gatherNd(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& indices = context.input(1);
  gatherInto(withLeadingMerged(x, static_cast<int>(indices.sizeAt(-1))), 0, placesOfCoords(indices, x.shape()),
             context.output(0));
}

void checkValues(const NDArray& values, const char* name, const Shape& extents, DataType type) {
  if (!broadcastsTo(extentsOf(values), extents))
    fail(Status::BAD_SHAPE, name, " ", values.shape(), " do not broadcast to ", extents);
  const bool weakInteger = values.isWeakScalar() && isInteger(values.dataType()) && isInteger(type);
  if (!weakInteger && !canStoreAs(values.dataType(), type))
    fail(Status::BAD_DATA_TYPE, name, " of ", values.dataType(), " cannot be stored as ", type);
  checkWeakScalarFits(values, type);
  checkValuesFit(values, type);
}

// An op that works in place on its first input must not write over its others.
NDArray apartFrom(const NDArray& out, const NDArray& input) {
  return mayShareMemory(input, out) && overlap(input, out) ? input.dup() : input;
}

bool worksInPlace(const Context& context) { return sameElements(context.input(0), context.output(0)); }

void scatterShape(Context& context) {
  const NDArray& ref = context.input(0);
  if (ref.rankOf() == 0) fail(Status::BAD_RANK, "ref must have an axis to index");
  checkValues(context.input(2), "updates", spliced(ref.shape(), 0, 1, context.input(1).shape()), ref.dataType());
  checkIndices(context.input(1), ref.shape(), 0);
  context.declareOutput(ref.shape(), ref.dataType(), 'c');
}

OpDeclaration scatterOp(const char* name, const std::string& what, Scatter::Mode mode) {
  return composite({.name = name,
                    .doc = "ref with " + what +
                           " the rows that the indices name, in their order. updates broadcast to the indices' shape "
                           "followed by a row's. Give ref as the output to change it in place.",
                    .accuracy = {.note = mode == Scatter::ADD ? "each addition" : ""},
                    .inputs = {{"ref"}, {"indices", kIndexTypes}, {"updates"}},
                    .inPlace = true,
                    .shape = scatterShape,
                    .gradient = gradients::scatter(mode)},
                   [=](const Context& context) {
                     const NDArray& out = context.output(0);
                     const DataType type = mode == Scatter::REPLACE ? out.dataType() : computeTypeOf(out.dataType());
                     const NDArray indices = apartFrom(out, context.input(1));
                     const NDArray updates = inType(apartFrom(out, context.input(2)), out.dataType());
                     if (worksInPlace(context)) return scatterInPlace(mode, out, 1, indices, updates);
                     writeWhole(context, type, [&](const NDArray& target) {
                       scatterInto(mode, target.assign(context.input(0)), indices, inType(updates, type));
                     });
                   });
}

void checkLeads(const NDArray& array, const char* name, const NDArray& x) {
  if (array.rankOf() > x.rankOf() || !sameValues(extentsOf(array), extentsOf(x).first(array.rankOf()))) {
    fail(Status::BAD_SHAPE, name, " ", array.shape(), " must have the first extents of x ", x.shape());
  }
}

Shape maskedShape(const Context& context) {
  const NDArray& mask = context.input(1);
  checkLeads(mask, "mask", context.input(0));
  return spliced(context.input(0).shape(), 0, mask.rankOf(), {ops::count_nonzero(mask).e<int64_t>()});
}

// The places of a mask that was counted before. Another thread may have changed it since.
NDArray placesOf(const NDArray& mask, int64_t count) {
  NDArray places = nonzeroPlaces(mask);
  if (places.lengthOf() != count) fail(Status::BAD_INPUT, "the mask changed during the call");
  return places;
}

void booleanMask(const Context& context) {
  const NDArray& mask = context.input(1);
  gatherInto(withLeadingMerged(context.input(0), mask.rankOf()), 0, placesOf(mask, context.output(0).sizeAt(0)),
             context.output(0));
}

// Values without the first axis are the same for every place, so nothing need be counted.
bool fillsMask(const Context& context) {
  return context.input(2).rankOf() <= context.input(0).rankOf() - context.input(1).rankOf();
}

void maskAssignShape(Context& context) {
  const NDArray& x = context.input(0);
  checkLeads(context.input(1), "mask", x);
  checkValues(context.input(2), "values",
              fillsMask(context) ? spliced(x.shape(), 0, context.input(1).rankOf(), {}) : maskedShape(context),
              x.dataType());
  context.declareOutput(x.shape(), x.dataType(), 'c');
}

void maskAssign(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& out = context.output(0);
  const NDArray mask = apartFrom(out, context.input(1));
  const NDArray values = inType(apartFrom(out, context.input(2)), x.dataType());
  if (worksInPlace(context)) {
    if (fillsMask(context) && out.isContiguous()) return fillMasked(out, mask, values);
    return scatterInPlace(Scatter::REPLACE, out, mask.rankOf(), nonzeroPlaces(mask), values);
  }
  if (fillsMask(context)) {
    return apply<math::Select>(x.dataType(), {withAxes(mask, allAxes(x.rankOf()) & ~allAxes(mask.rankOf())), values, x},
                               out);
  }
  const NDArray places = nonzeroPlaces(mask);
  writeWhole(context, x.dataType(), [&](const NDArray& target) {
    scatterInto(Scatter::REPLACE, withLeadingMerged(target.assign(x), mask.rankOf()), places, values);
  });
}

void nonzero(Context& context) {
  const NDArray& x = context.input(0);
  if (x.rankOf() == 0) fail(Status::BAD_RANK, "x must have an axis");
  const NDArray places = nonzeroPlaces(x);
  if (x.rankOf() == 1) return context.declareResult(withAxes(places, oneAxis(0)));
  const NDArray coords = NDArrayFactory::empty({x.rankOf(), places.lengthOf()}, INT64);
  NDArray rest = places;
  for (int axis = x.rankOf() - 1; axis > 0; --axis) {
    const NDArray own = coords.slice({axis});
    const NDArray quotient = axis == 1 ? coords.slice({0}) : NDArrayFactory::empty(places.shape(), INT64);
    ops::floordiv(rest, x.sizeAt(axis), quotient);
    ops::multiply(quotient, x.sizeAt(axis), own);
    ops::subtract(rest, own, own);
    rest = quotient;
  }
  context.declareResult(coords);
}

// Floats are added up in float64.
void sumBySegment(const NDArray& data, const NDArray& segments, const NDArray& out) {
  const DataType type = computeTypeOf(out.dataType());
  const NDArray sums = NDArrayFactory::empty(out.shape(), isFloat(type) ? FLOAT64 : type).assign(0);
  scatterInto(Scatter::ADD, sums, segments, inType(data, type));
  out.assign(sums);
}

void segmentSumShape(Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& segments = context.input(1);
  checkLeads(segments, "segments", x);
  if (context.iArg(0) < 0) fail(Status::BAD_PARAMS, "count must not be negative, but is ", context.iArg(0));
  checkBelow(segments, context.iArg(0), "segments");
  context.declareOutput(spliced(x.shape(), 0, segments.rankOf(), {context.iArg(0)}), sumTypeOf(x.dataType()), 'c');
}

void bincountShape(Context& context) {
  const NDArray& x = context.input(0);
  if (context.inputCount() > 1 && context.input(1).shape() != x.shape()) {
    fail(Status::BAD_SHAPE, "weights ", context.input(1).shape(), " must have the shape of x ", x.shape());
  }
  if (context.iArg(0) < 0) fail(Status::BAD_PARAMS, "minLength must not be negative, but is ", context.iArg(0));
  const int64_t length = std::max(checkBelow(x, int64_t{1} << 56, "the values of x") + 1, context.iArg(0));
  context.declareOutput({length}, context.inputCount() > 1 ? FLOAT64 : INT64);
}

}  // namespace

std::vector<OpDeclaration> indexingOps() {
  const OpInput indices{"indices", kIndexTypes};
  const OpInput mask{"mask", {BOOL}};
  return {

      withGradient(
          composite(
              {.name = "gather",
               .aliases = {"take"},
               .doc = "The positions of the axis that the indices name. The indices' axes take its place.",
               .inputs = {{"x"}, indices},
               .iArgs = {{"axis", 0}},
               .shape = gatherShape},
              [](const Context& call) { gatherInto(call.input(0), axisOf(call), call.input(1), call.output(0)); }),
          gradients::gather()),
      withGradient(
          composite(
              {.name = "gather_nd",
               .doc = "The elements or slices of x at the coordinates that lie along the last axis of the indices.",
               .inputs = {{"x"}, indices},
               .shape = gatherNdShape},
              gatherNd),
          gradients::gatherNd()),
      withGradient(
          composite(
              {.name = "take_along_axis",
               .doc = "From each line along the axis, the elements that the same line of the indices names.",
               .inputs = {{"x"}, indices},
               .iArgs = {{"axis", -1}},
               .shape = takeAlongShape},
              [](const Context& call) { gatherAlongInto(call.input(0), axisOf(call), call.input(1), call.output(0)); }),
          gradients::takeAlongAxis()),
      scatterOp("scatter_upd", "updates put in", Scatter::REPLACE),
      scatterOp("scatter_add", "updates added to", Scatter::ADD),
      scatterOp("scatter_max", "any greater updates put in", Scatter::MAX),
      withGradient(
          composite(
              {.name = "boolean_mask",
               .doc = "x[mask]: the elements or slices where a mask of x's first axes is true, in C order.",
               .inputs = {{"x"}, mask},
               .shape = [](Context& call) { call.declareOutput(maskedShape(call), call.input(0).dataType(), 'c'); }},
              booleanMask),
          gradients::booleanMask()),
      withGradient(composite({.name = "boolean_mask_assign",
                              .doc = "x after x[mask] = values. Give x as the output to change it in place.",
                              .inputs = {{"x"}, mask, {"values"}},
                              .inPlace = true,
                              .shape = maskAssignShape},
                             maskAssign),
                   gradients::maskAssign()),
      {.name = "nonzero",
       .doc = "The coordinates of the elements that are not zero, in C order, with a row for each axis.",
       .inputs = {{"x"}},
       .givesResults = true,
       .shape = nonzero},
      withGradient(
          composite(
              {.name = "unsorted_segment_sum",
               .doc = "The sums of x's elements or slices by their segments, which are numbered from 0 to count - 1. "
                      "Bools and small integers widen to 64 bits.",
               .accuracy = {.note = "each addition, which is in float64"},
               .inputs = {{"x"}, {"segments", kIndexTypes}},
               .iArgs = {{"count"}},
               .shape = segmentSumShape},
              [](const Context& call) { sumBySegment(call.input(0), call.input(1), call.output(0)); }),
          gradients::segmentSum(0, 1)),
      withGradient(
          composite({.name = "bincount",
                     .doc = "How often each number from 0 up occurs in x, or in float64 the sum of its weights.",
                     .accuracy = {.note = "each addition"},
                     .inputs = {{"x", {BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64}},
                                {.name = "weights", .arity = Arity::OPTIONAL}},
                     .iArgs = {{"minLength", 0}},
                     .forms = {"in.x | i.minLength in.weights"},
                     .shape = bincountShape},
                    [](const Context& call) {
                      sumBySegment(call.inputCount() > 1 ? call.input(1) : NDArray(1), call.input(0), call.output(0));
                    }),
          gradients::segmentSum(1, 0)),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;

NDArray gather(const NDArray& x, const NDArray& indices, int64_t axis, Out out) {
  return call(builtIn<"gather">(), {&x, &indices}, {.i = {axis}}, out);
}
NDArray gather_nd(const NDArray& x, const NDArray& indices, Out out) {
  return call(builtIn<"gather_nd">(), {&x, &indices}, {}, out);
}
NDArray take_along_axis(const NDArray& x, const NDArray& indices, int64_t axis, Out out) {
  return call(builtIn<"take_along_axis">(), {&x, &indices}, {.i = {axis}}, out);
}
TND_DEFINE_TERNARY(scatter_upd, ref, indices, updates);
TND_DEFINE_TERNARY(scatter_add, ref, indices, updates);
TND_DEFINE_TERNARY(scatter_max, ref, indices, updates);
NDArray boolean_mask(const NDArray& x, const NDArray& mask, Out out) {
  return call(builtIn<"boolean_mask">(), {&x, &mask}, {}, out);
}
TND_DEFINE_TERNARY(boolean_mask_assign, x, mask, values);
NDArray nonzero(const NDArray& x, Out out) { return call(builtIn<"nonzero">(), {&x}, {}, out); }
NDArray unsorted_segment_sum(const NDArray& x, const NDArray& segments, int64_t count, Out out) {
  return call(builtIn<"unsorted_segment_sum">(), {&x, &segments}, {.i = {count}}, out);
}
NDArray bincount(const NDArray& x, int64_t minLength, Out out) {
  return call(builtIn<"bincount">(), {&x}, {.i = {minLength}}, out);
}
NDArray bincount(const NDArray& x, const NDArray& weights, int64_t minLength, Out out) {
  return call(builtIn<"bincount">(), {&x, &weights}, {.i = {minLength}}, out);
}

}  // namespace ops
}  // namespace tandem
