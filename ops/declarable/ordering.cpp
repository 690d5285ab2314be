// Sorting and searching.
#include <tandem/ops/ordering.h>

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
    searchRows(unsqueezed(sorted, oneAxis(0)), asType(values, type).reshape({1, -1}), type,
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

}  // namespace

void declareOrdering(Declarations& family) {
  family.push_back(sortOp("sort", "x in order along the axis. NaN is above every number, and -0 below +0.", false));
  family.push_back(sortOp(
      "argsort",
      "The indices that put x in order along the axis. Equal elements keep their order, and NaN is above every number.",
      true));
  family.push_back(topKOp());
  family.push_back(searchSortedOp());
}

}  // namespace tandem::internal
