// Sorting, and the ops that are built on it.
#include <tandem/ops/all.h>

#include <cmath>

#include "array/fail.h"
#include "array/layout.h"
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

NDArray withAxesLast(const NDArray& x, AxisSet axes) { return x.permute(orderWithLast(axes, x.rankOf())); }

// Either output may be null. They take the first elements of each sorted line.
void sortLines(const NDArray& x, int axis, bool descending, const NDArray* values, const NDArray* indices) {
  const DataType type = isFloat(x.dataType())       ? storageTypeOn(LaunchContext::current(), x.dataType())
                        : sizeOf(x.dataType()) >= 4 ? x.dataType()
                                                    : INT32;
  const NDArray rows = denseAs(withAxesLast(x, oneAxis(axis)), type);
  const int64_t kept = (values != nullptr ? values : indices)->sizeAt(axis);
  const auto into = [&](const NDArray* out, DataType outType, const std::function<void(const NDArray*)>& write) {
    out == nullptr
        ? write(nullptr)
        : writeDense(withAxesLast(*out, oneAxis(axis)), outType, [&](const NDArray& dense) { write(&dense); });
  };
  into(values, type, [&](const NDArray* toValues) {
    into(indices, INT64, [&](const NDArray* toIndices) {
      onCurrentSide({toValues, toIndices}, {&rows}, [&](const Side& side) {
        side.helpers.sort(side.context,
                          {type, descending, side.at(rows), toValues != nullptr ? side.at(*toValues) : nullptr,
                           toIndices != nullptr ? side.at<int64_t>(*toIndices) : nullptr, x.lengthOf() / x.sizeAt(axis),
                           x.sizeAt(axis), kept});
      });
    });
  });
}

int axisAt(const Context& context, int index) {
  return shape::normalizeAxis(context.iArg(index), context.input(0).rankOf());
}

OpDeclaration sortOp(const char* name, const char* doc, bool givesIndices) {
  return composite({.name = name,
                    .doc = doc,
                    .inputs = {{"x"}},
                    .iArgs = {{"axis", -1}},
                    .bArgs = {{"descending", false}},
                    .shape =
                        [=](Context& call) {
                          axisAt(call, 0);
                          call.declareOutput(call.input(0).shape(), givesIndices ? INT64 : call.input(0).dataType());
                        }},
                   [=](const Context& call) {
                     const NDArray* out = &call.output(0);
                     sortLines(call.input(0), axisAt(call, 0), call.bArg(0), givesIndices ? nullptr : out,
                               givesIndices ? out : nullptr);
                   });
}

void topShape(Context& context) {
  const NDArray& x = context.input(0);
  const int axis = axisAt(context, 1);
  const int64_t k = context.iArg(0);
  if (k < 0 || k > x.sizeAt(axis))
    fail(Status::BAD_PARAMS, "k must be from 0 to the extent of axis ", axis, " of ", x.shape(), ", not ", k);
  context.declareOutput(withExtent(x.shape(), axis, k), x.dataType());
  context.declareOutput(withExtent(x.shape(), axis, k), INT64);
}

void searchShape(Context& context) {
  if (context.input(0).rankOf() != 1)
    fail(Status::BAD_RANK, "sorted must be a vector, but has shape ", context.input(0).shape());
  context.declareOutput(context.input(1).shape(), INT64, 'c');
}

void searchSorted(const Context& context) {
  const NDArray& sorted = context.input(0);
  const NDArray& values = context.input(1);
  const NDArray& out = context.output(0);
  const auto search = [&](DataType type, const NDArray& places) {
    searchRows(withAxes(inType(sorted, type), oneAxis(0)), inType(values, type).reshape({1, -1}), type, context.bArg(0),
               places);
  };
  TypePromoter promoter;
  promoter.add(sorted);
  promoter.add(values);
  DataType type = promoter.result().value_or(sorted.dataType());
  if (!weakScalarFits(values, type) || !weakScalarFits(sorted, type))
    type = promoteTypes(sorted.dataType(), values.dataType());
  if (!isFloat(type) || isFloat(sorted.dataType()) || isFloat(values.dataType())) return search(type, out);
  // Only uint64 with a signed integer promotes to a float, which would round them.
  const bool isUnsigned = sorted.dataType() == UINT64;
  const NDArray places = NDArrayFactory::empty(out.shape(), INT64);
  search(isUnsigned ? UINT64 : INT64, places);
  ops::select(isUnsigned ? ops::less(values, 0) : ops::greater(values, INT64_MAX), isUnsigned ? 0 : sorted.lengthOf(),
              places, out);
}

void unique(Context& context) {
  const NDArray x = context.input(0).reshape({context.input(0).lengthOf()});
  const int64_t n = x.lengthOf();
  const NDArray sorted = NDArrayFactory::empty({n}, x.dataType());
  const NDArray order = NDArrayFactory::empty({n}, INT64);
  const NDArray starts = NDArrayFactory::empty({n}, BOOL).assign(true);
  if (n > 0) {
    sortLines(x, 0, false, &sorted, &order);
    const NDArray earlier = narrowed(sorted, 0, 0, n - 1);
    const NDArray later = narrowed(starts, 0, 1, n - 1);
    ops::not_equals(narrowed(sorted, 0, 1, n - 1), earlier, later);
    if (context.bArg(0) && isFloat(x.dataType())) ops::logical_and(later, ops::equals(earlier, earlier), later);
  }
  const NDArray firsts = nonzeroPlaces(starts);
  const NDArray inverse = NDArrayFactory::empty({n}, INT64);
  scatterInto(Scatter::REPLACE, inverse, order, ops::cumsum(starts) -= 1);
  context.declareResult(ops::gather(sorted, firsts));
  context.declareResult(ops::gather(order, firsts));
  context.declareResult(inverse.reshape(context.input(0).shape()));
  context.declareResult(ops::diff(ops::concat({firsts, NDArray(n).reshape({1})})));
}

void isin(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& out = context.output(0);
  if (context.input(1).isEmpty()) {
    out.assign(context.bArg(0));
    return;
  }
  const NDArray sorted = ops::sort(context.input(1).reshape({-1}));
  // Promotion would round int64 with uint64. An integer that wraps instead is not among the values, and compares so.
  const bool wraps = isInteger(x.dataType()) && isInteger(sorted.dataType()) && x.dataType() != sorted.dataType();
  const NDArray nearest = NDArrayFactory::empty(x.shape(), sorted.dataType());
  gatherInto(sorted, 0,
             ops::searchsorted(narrowed(sorted, 0, 0, sorted.lengthOf() - 1), wraps ? x.cast(sorted.dataType()) : x),
             nearest);
  context.bArg(0) ? ops::not_equals(x, nearest, out) : ops::equals(x, nearest, out);
}

AxisSet quantileAxes(const Context& context) {
  const int rank = context.input(0).rankOf();
  return context.iArgs().empty() ? allAxes(rank) : axisSet(context.iArgs(), rank);
}

std::vector<double> levelsOf(const NDArray& q) {
  std::vector<double> levels = q.toVector<double>();
  for (const double level : levels) {
    if (!(level >= 0 && level <= 1)) fail(Status::BAD_PARAMS, "q must be from 0 to 1, not ", level);
  }
  return levels;
}

void quantileShape(Context& context) {
  levelsOf(context.input(1));
  context.declareOutput(spliced(reducedShape(context.input(0).shape(), quantileAxes(context), context.bArg(0)), 0, 0,
                                context.input(1).shape()),
                        context.promotedType(), 'c');
}

void quantile(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& out = context.output(0);
  if (x.isEmpty()) {
    out.assign(math::kNaN);
    return;
  }
  std::vector<double> weights = levelsOf(context.input(1));
  const int64_t count = std::ssize(weights);
  const NDArray sorted =
      ops::sort(withAxesLast(x, quantileAxes(context)).reshape({out.lengthOf() / count, -1})).transpose();
  const auto last = static_cast<double>(sorted.sizeAt(0) - 1);
  std::vector<int64_t> places(2 * count);
  for (int64_t i = 0; i < count; ++i) {
    // The product may round up to a whole number.
    double place = std::floor(weights[i] * last);
    if (std::fma(weights[i], last, -place) < 0) --place;
    weights[i] = std::fma(weights[i], last, -place);
    places[i] = static_cast<int64_t>(weights[i] < 1 ? place : place + 1);
    places[count + i] = static_cast<int64_t>(weights[i] > 0 ? place + 1 : place);
  }
  const NDArray ends = ops::gather(sorted, NDArrayFactory::create<int64_t>({2, count}, places)).cast(FLOAT64);
  const NDArray weight = NDArrayFactory::create<double>({count, 1}, weights);
  const NDArray below = ends.slice({0});
  const NDArray above = ends.slice({1});
  const NDArray between = ops::select(ops::equals(below, above), below, below * (1 - weight) + above * weight);
  out.assign(ops::select(ops::isnan(sorted.slice({-1})), math::kNaN, between).reshape(out.shape()));
}

}  // namespace

std::vector<OpDeclaration> orderingOps() {
  return {

      withGradient(sortOp("sort", "x in order along the axis. NaN is above every number, and -0 below +0.", false),
                   gradients::sort()),
      sortOp("argsort",
             "The positions that put x in order along the axis. Equal elements keep their order, and NaN is above "
             "every number.",
             true),
      withGradient(
          composite(
              {.name = "top_k",
               .doc = "The k greatest elements along the axis, or the least, best first, and their positions. Equal "
                      "ones keep their order.",
               .inputs = {{"x"}},
               .outputs = {"values", "indices"},
               .iArgs = {{"k"}, {"axis", -1}},
               .bArgs = {{"largest", true}},
               .shape = topShape},
              [](const Context& call) {
                sortLines(call.input(0), axisAt(call, 1), call.bArg(0), &call.output(0), &call.output(1));
              }),
          gradients::topK()),
      composite({.name = "searchsorted",
                 .doc = "Where each value belongs in a sorted vector: before its equals, or with right after them.",
                 .inputs = {{"sorted"}, {"values"}},
                 .bArgs = {{"right", false}},
                 .shape = searchShape},
                searchSorted),
      {.name = "unique",
       .doc = "The distinct values in order; where each first occurs, in C order; the place among them of each element "
              "of x; and how often each occurs.",
       .inputs = {{"x"}},
       .outputs = {"values", "indices", "inverse", "counts"},
       .bArgs = {{"equalNan", true}},
       .givesResults = true,
       .shape = unique},
      composite({.name = "isin",
                 .doc = "Whether each element of x is among the values, or with invert, is not.",
                 .inputs = {{"x"}, {"values"}},
                 .bArgs = {{"invert", false}},
                 .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), BOOL); }},
                isin),
      seenThrough(composite(
          {.name = "quantile",
           .doc = "The quantiles q over the axes, or over all, with linear interpolation. q's axes come first. "
                  "It sorts a copy of x.",
           .accuracy = {1, 2, "of the larger neighbour"},
           .inputs = {{"x", TND_TYPE_SET(TND_FLOAT_TYPES)}, {.name = "q", .role = InputRole::PARAMETER}},
           .iArgs = {{.name = "axes", .arity = Arity::ANY}},
           .bArgs = {{"keepDims", false}},
           .promotion = Promotion::FLOAT,
           .shape = quantileShape},
          quantile)),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;

NDArray sort(const NDArray& x, int64_t axis, bool descending, Out out) {
  return call(builtIn<"sort">(), {&x}, {.i = {axis}, .b = {descending}}, out);
}
NDArray argsort(const NDArray& x, int64_t axis, bool descending, Out out) {
  return call(builtIn<"argsort">(), {&x}, {.i = {axis}, .b = {descending}}, out);
}

std::pair<NDArray, NDArray> top_k(const NDArray& x, int64_t k, int64_t axis, bool largest, Out values, Out indices) {
  return internal::callForPair(builtIn<"top_k">(), {&x}, {.i = {k, axis}, .b = {largest}}, values, indices);
}

NDArray searchsorted(const NDArray& sorted, const NDArray& values, bool right, Out out) {
  return call(builtIn<"searchsorted">(), {&sorted, &values}, {.b = {right}}, out);
}

Unique unique(const NDArray& x, bool equalNan) {
  const auto results = builtIn<"unique">().evaluate({x}, {}, {}, {equalNan});
  return {results[0], results[1], results[2], results[3]};
}

NDArray isin(const NDArray& x, const NDArray& values, bool invert, Out out) {
  return call(builtIn<"isin">(), {&x, &values}, {.b = {invert}}, out);
}
NDArray quantile(const NDArray& x, const NDArray& q, List<int64_t> axes, bool keepDims, Out out) {
  return call(builtIn<"quantile">(), {&x, &q}, {.i = axes, .b = {keepDims}}, out);
}

}  // namespace ops
}  // namespace tandem
