// Sorting, and the ops that are built on it.
#include <tandem/ops/indexing.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/ordering.h>
#include <tandem/ops/scans.h>

#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/sort.h"
#include "ops/schema/promotion.h"

namespace tandem::internal {
namespace {

using enum DataType;

struct Sort {
  Axis axis = -1;
  bool descending = false;
};

int sortAxis(const Context& call) { return call.args<Sort>().axis.of(call.input(0).rankOf()); }

void sortBackward(const Context& call, Backward& grads) {
  const int axis = sortAxis(call);
  const NDArray order = ops::argsort(call.input(0), axis, call.args<Sort>().descending);
  grads.give(0, scatteredAlong(grads.dOut(0), order, axis, order.sizeAt(axis)));
}

OpDeclaration sortOp(const char* name, const char* doc, bool returnsIndices) {
  return {
      .name = name,
      .doc = doc,
      .inputs = {{"x"}},
      .iArgs = {argument("axis", &Sort::axis)},
      .bArgs = {argument("descending", &Sort::descending)},
      .shape =
          [=](Context& call) {
            sortAxis(call);
            call.declareOutput(call.input(0).shape(), returnsIndices ? INT64 : call.input(0).dataType());
          },
      .kernel =
          [=](const Context& call) {
            const NDArray* out = &call.output(0);
            sortInto(call.input(0), sortAxis(call), call.args<Sort>().descending, returnsIndices ? nullptr : out,
                     returnsIndices ? out : nullptr);
          },
      .gradient = returnsIndices ? Gradient() : Gradient{sortBackward, Keep::INPUTS},
  };
}

struct TopK {
  int64_t k = 0;
  Axis axis = -1;
  bool largest = true;
};

int topAxis(const Context& call) { return call.args<TopK>().axis.of(call.input(0).rankOf()); }

void declareTop(Context& call) {
  const NDArray& x = call.input(0);
  const int axis = topAxis(call);
  const int64_t k = call.args<TopK>().k;
  if (k < 0 || k > x.sizeAt(axis))
    fail(Status::BAD_PARAMS, "k must be from 0 to the extent of axis ", axis, " of ", x.shape(), ", not ", k);
  call.declareOutput(withExtent(x.shape(), axis, k), x.dataType());
  call.declareOutput(withExtent(x.shape(), axis, k), INT64);
}

OpDeclaration topKOp() {
  return {
      .name = "top_k",
      .doc =
          "The k greatest elements along the axis, or the least, with the best first, and their indices. Equal ones "
          "keep their order, and NaN is above every number.",
      .inputs = {{"x"}},
      .outputs = {"values", "indices"},
      .iArgs = {argument("k", &TopK::k).required(), argument("axis", &TopK::axis).byNameOnly()},
      .bArgs = {argument("largest", &TopK::largest).byNameOnly()},
      .shape = declareTop,
      .kernel =
          [](const Context& call) {
            sortInto(call.input(0), topAxis(call), call.args<TopK>().largest, &call.output(0), &call.output(1));
          },
      .gradient = {[](const Context& call, Backward& grads) {
                     const int axis = topAxis(call);
                     grads.give(0, scatteredAlong(grads.dOut(0), call.output(1), axis, call.input(0).sizeAt(axis)));
                   },
                   Keep::OUTPUTS},
  };
}

struct SearchSorted {
  bool right = false;
};

void searchSorted(const Context& call) {
  const NDArray& sorted = call.input(0);
  const NDArray& values = call.input(1);
  const NDArray& out = call.output(0);
  const auto search = [&](DataType type, const NDArray& positions) {
    searchRows(unsqueezed(asType(sorted, type), oneAxis(0)), asType(values, type).reshape({1, -1}), type,
               call.args<SearchSorted>().right, positions);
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
  const NDArray positions = NDArrayFactory::empty(out.shape(), INT64);
  search(isUnsigned ? UINT64 : INT64, positions);
  ops::select(isUnsigned ? ops::less(values, 0) : ops::greater(values, INT64_MAX), isUnsigned ? 0 : sorted.lengthOf(),
              positions, out);
}

OpDeclaration searchSortedOp() {
  return {
      .name = "searchsorted",
      .doc = "The index at which each value belongs in a sorted vector: before its equals, or with `right` after them.",
      .inputs = {{"sorted"}, {"values"}},
      .bArgs = {argument("right", &SearchSorted::right)},
      .shape =
          [](Context& call) {
            if (call.input(0).rankOf() != 1)
              fail(Status::BAD_RANK, "sorted must be a vector, but has shape ", call.input(0).shape());
            call.declareOutput(call.input(1).shape(), INT64, 'c');
          },
      .kernel = searchSorted,
  };
}

struct Unique {
  bool equalNan = true;
};

// Counting the distinct values takes a sort, which is saved for the kernel.
void declareUnique(Context& call) {
  const NDArray& x = call.input(0);
  const int64_t n = x.lengthOf();
  const NDArray sorted = NDArrayFactory::empty({n}, x.dataType());
  const NDArray order = NDArrayFactory::empty({n}, INT64);
  const NDArray isFirst = NDArrayFactory::empty({n}, BOOL).assign(true);
  if (n > 0) {
    sortInto(x.reshape({n}), 0, false, &sorted, &order);
    const NDArray earlier = narrowed(sorted, 0, 0, n - 1);
    const NDArray differs = narrowed(isFirst, 0, 1, n - 1);
    ops::not_equals(narrowed(sorted, 0, 1, n - 1), earlier, differs);
    if (call.args<Unique>().equalNan && isFloat(x.dataType()))
      ops::logical_and(differs, ops::equals(earlier, earlier), differs);
  }
  const NonzeroCounts counts = countNonzero(isFirst);
  for (const NDArray& array : {sorted, order, counts.mask, counts.ends}) call.saveIntermediate(array);
  const int64_t distinct = counts.total();
  call.declareOutput({distinct}, x.dataType());
  call.declareOutput({distinct}, INT64);
  call.declareOutput(x.shape(), INT64, 'c');
  call.declareOutput({distinct}, INT64);
}

void unique(const Context& call) {
  const NDArray& sorted = call.intermediate(0);
  const NDArray& order = call.intermediate(1);
  const NDArray& isFirst = call.intermediate(2);
  const NDArray firsts = listNonzero({isFirst, call.intermediate(3)}, call.output(0).lengthOf());
  gatherInto(sorted, 0, firsts, call.output(0));
  gatherInto(order, 0, firsts, call.output(1));
  writeDense(call.output(2), INT64, [&](const NDArray& inverse) {
    scatterInto(ScatterParams::REPLACE, inverse.reshape({-1}), order, ops::cumsum(isFirst) -= 1);
  });
  ops::diff(ops::concat({firsts, NDArray(sorted.lengthOf()).reshape({1})}), 1, 0, call.output(3));
}

OpDeclaration uniqueOp() {
  return {
      .name = "unique",
      .doc =
          "The distinct values in order; the index in C order at which each first occurs; for each element of x, its "
          "index among the values; and how often each occurs.",
      .inputs = {{"x"}},
      .outputs = {"values", "indices", "inverse", "counts"},
      .bArgs = {argument("equalNan", &Unique::equalNan)},
      .valueDependentShape = true,
      .shape = declareUnique,
      .kernel = unique,
  };
}

struct IsIn {
  bool invert = false;
};

void isin(const Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& out = call.output(0);
  const bool invert = call.args<IsIn>().invert;
  if (call.input(1).isEmpty()) {
    out.assign(invert);
    return;
  }
  const NDArray sorted = ops::sort(call.input(1).reshape({-1}));
  // Promotion would round int64 with uint64. An integer that wraps instead is not among the values, and compares so.
  const bool wraps = isInteger(x.dataType()) && isInteger(sorted.dataType()) && x.dataType() != sorted.dataType();
  const NDArray nearest = NDArrayFactory::empty(x.shape(), sorted.dataType());
  gatherInto(sorted, 0,
             ops::searchsorted(narrowed(sorted, 0, 0, sorted.lengthOf() - 1), wraps ? x.cast(sorted.dataType()) : x),
             nearest);
  invert ? ops::not_equals(x, nearest, out) : ops::equals(x, nearest, out);
}

OpDeclaration isinOp() {
  return {
      .name = "isin",
      .doc = "Whether each element of x is among the values, or with `invert`, is not.",
      .inputs = {{"x"}, {"values"}},
      .bArgs = {argument("invert", &IsIn::invert)},
      .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), BOOL); },
      .kernel = isin,
  };
}

struct Quantile {
  Axes axes;
  bool keepDims = false;

  AxisSet axesOf(const NDArray& x) const { return axes.empty() ? allAxes(x.rankOf()) : axisSet(axes, x.rankOf()); }
};

std::vector<double> levelsOf(const NDArray& q) {
  std::vector<double> levels = q.toVector<double>();
  for (const double level : levels) {
    if (!(level >= 0 && level <= 1)) fail(Status::BAD_PARAMS, "q must be from 0 to 1, not ", level);
  }
  return levels;
}

NDArray quantile(const Context& call) {
  const NDArray& x = call.input(0);
  const NDArray out = call.newOutput(0);
  if (x.isEmpty()) return out.assign(math::kNaN);
  std::vector<double> weights = levelsOf(call.input(1));
  const int64_t count = std::ssize(weights);
  const NDArray sorted =
      ops::sort(withAxesLast(x, call.args<Quantile>().axesOf(x)).reshape({out.lengthOf() / count, -1})).transpose();
  const auto last = static_cast<double>(sorted.sizeAt(0) - 1);
  std::vector<int64_t> positions(2 * count);
  for (int64_t i = 0; i < count; ++i) {
    // The product may round up to a whole number.
    double position = std::floor(weights[i] * last);
    if (std::fma(weights[i], last, -position) < 0) --position;
    weights[i] = std::fma(weights[i], last, -position);
    positions[i] = static_cast<int64_t>(weights[i] < 1 ? position : position + 1);
    positions[count + i] = static_cast<int64_t>(weights[i] > 0 ? position + 1 : position);
  }
  const NDArray ends = ops::gather(sorted, NDArrayFactory::create<int64_t>({2, count}, positions)).cast(FLOAT64);
  const NDArray weight = NDArrayFactory::create<double>({count, 1}, weights);
  const NDArray below = ends.slice({0});
  const NDArray above = ends.slice({1});
  const NDArray between = ops::select(ops::equals(below, above), below, below * (1 - weight) + above * weight);
  return out.assign(ops::select(ops::isnan(sorted.slice({-1})), math::kNaN, between).reshape(out.shape()));
}

OpDeclaration quantileOp() {
  return {
      .name = "quantile",
      .doc =
          "The quantiles q over the axes, or over all, with linear interpolation. q's axes come first. It sorts a copy "
          "of x. Throws if a q is not from 0 to 1.",
      .accuracy = {1, 2, "The ulp is that of the larger of the two neighbours."},
      .inputs = {{"x", kFloats}, {.name = "q", .role = InputRole::PARAMETER}},
      .iArgs = {argument("axes", &Quantile::axes)},
      .bArgs = {argument("keepDims", &Quantile::keepDims)},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            const auto& args = call.args<Quantile>();
            const NDArray& x = call.input(0);
            call.declareOutput(
                replaceDims(reducedShape(x.shape(), args.axesOf(x), args.keepDims), 0, 0, call.input(1).shape()),
                call.promotedType(), 'c');
          },
      .checkValues = [](const Context& call) { levelsOf(call.input(1)); },
      .composite = quantile,
  };
}

}  // namespace

void declareOrdering(Declarations& family) {
  family.push_back(sortOp("sort", "x in order along the axis. NaN is above every number, and -0 below +0.", false));
  family.push_back(sortOp(
      "argsort",
      "The indices that put x in order along the axis. Equal elements keep their order, and NaN is above every number.",
      true));
  family.push_back(topKOp());
  family.push_back(searchSortedOp());
  family.push_back(uniqueOp());
  family.push_back(isinOp());
  family.push_back(quantileOp());
}

}  // namespace tandem::internal
