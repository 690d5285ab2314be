// Indexing by several arrays of integers at once. NDArray::get and put reduce all of NumPy's indexing to these ops.
#include <tandem/ops/indexing.h>
#include <tandem/ops/specialForms.h>

#include <boost/container/small_vector.hpp>

#include "ops/declarable/common.h"
#include "ops/declarable/updates.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

struct Indexing {
  Axis axis = 0;
  bool accumulate = false;
};

// The inputs from `first` on, and the axes of x that they index.
class Indices {
 public:
  Indices(const Context& call, int first) : x_(call.input(0)) {
    if (call.inputCount() == first) fail(Status::BAD_ARGUMENTS, "takes at least one array of indices");
    for (int i = first; i < call.inputCount(); ++i) arrays.push_back(call.input(i));
    axis = call.args<Indexing>().axis.of(x_.rankOf());
    if (axis + count() > x_.rankOf())
      fail(Status::BAD_RANK, count(), " indices from axis ", axis, " on are too many for shape ", x_.shape());
  }

  List<NDArray> list() const { return std::span(arrays.data(), arrays.size()); }
  int count() const { return static_cast<int>(arrays.size()); }
  Shape selectedShape() const { return replaceDims(x_.shape(), axis, count(), shapeOfIndices(list())); }

  void check() const {
    // Indices that broadcast to nothing address nothing.
    if (std::ranges::any_of(arrays, &NDArray::isEmpty)) return;
    for (int i = 0; i < count(); ++i) checkIndices(arrays[i], x_.shape(), axis + i);
  }

  boost::container::small_vector<NDArray, 2> arrays;
  int axis;

 private:
  const NDArray& x_;
};

OpDeclaration indexOp() {
  return {
      .name = "index",
      .doc =
          "x[:, ..., :, i, j], where the arrays of indices apply to the axes from `axis` on, and the shape that they "
          "broadcast to replaces those. Negative indices count from the end. Throws if one is out of range.",
      .inputs = {{"x", kAnyOrComplex}, {"indices", kIntegers, Arity::ANY}},
      .iArgs = {argument("axis", &Indexing::axis)},
      .shape =
          [](Context& call) {
            const Indices at(call, 1);
            call.declareOutput(at.selectedShape(), call.input(0).dataType(),
                               indexesByColumns(call.input(0), at.list()) ? 'f' : 'c');
          },
      .checkValues = [](const Context& call) { Indices(call, 1).check(); },
      .kernel =
          [](const Context& call) {
            const Indices at(call, 1);
            gatherInto(call.input(0), at.axis, at.list(), call.output(0));
          },
      .gradient = {[](const Context& call, Backward& grads) {
                     const Indices at(call, 1);
                     grads.give(0, addedIntoZeros(call.input(0).shape(), at.axis, at.list(), grads.dOut(0)));
                   },
                   Keep::INDICES},
  };
}

void declarePut(Context& call) {
  const NDArray& x = call.input(0);
  const Shape selected = Indices(call, 2).selectedShape();
  const NDArray values = withoutLeadingOnes(call.input(1), static_cast<int>(selected.size()));
  // What is put is converted as by assign, and what is added as by +=.
  checkUpdates(values, "values", selected, call.args<Indexing>().accumulate ? x.dataType() : values.dataType());
  call.declareOutput(x.shape(), x.dataType(), 'c');
}

void put(const Context& call) {
  const NDArray& out = call.output(0);
  const auto mode = call.args<Indexing>().accumulate ? ScatterParams::ADD : ScatterParams::REPLACE;
  Indices at(call, 2);
  for (NDArray& indices : at.arrays) indices = apartFrom(out, indices);
  const NDArray values = asType(withoutLeadingOnes(apartFrom(out, call.input(1)), 0), out.dataType());
  if (worksInPlace(call)) return scatterInto(mode, out, at.axis, at.list(), values);
  writeAtomically(call, out.dataType(), [&](const NDArray& target) {
    scatterInto(mode, target.assign(call.input(0)), at.axis, at.list(), values);
  });
}

// Returns whether each update is the last to its place, in a shape that broadcasts to the selection's.
NDArray isLastUpdate(const Indices& at, const Shape& extents) {
  const Shape indexed(List<int64_t>(std::span(extents.begin() + at.axis, at.count())));
  const Shape shape = shapeOfIndices(at.list());
  const NDArray turns = ops::range(ShapeInfo(DataType::BOOL, shape).length()).reshape(shape);
  const NDArray lastTurns = ops::index(ops::index_put(zeros(indexed, DataType::INT64), turns, at.list()), at.list());
  const int later = static_cast<int>(extents.size()) - at.axis - at.count();
  return unsqueezed(ops::equals(lastTurns, turns), allAxes(later) << turns.rankOf());
}

void putBackward(const Context& call, Backward& grads) {
  const NDArray g = grads.dOut(0);
  const Indices at(call, 2);
  const bool adds = call.args<Indexing>().accumulate;
  if (grads.needs(0)) grads.give(0, adds ? g : ops::index_put(g, 0, at.list(), at.axis));
  if (!grads.needs(1)) return;
  const NDArray selected = ops::index(g, at.list(), at.axis);
  grads.give(1, adds ? selected : ops::select(isLastUpdate(at, g.shape()), selected, 0));
}

OpDeclaration indexPutOp() {
  return {
      .name = "index_put",
      .doc =
          "x with the values put where `index` would read, or with `accumulate` added there, in their order. Give x as "
          "the output to change it in place. Throws if an index is out of range, or a value does not fit x's dtype.",
      .accuracy = {.note = "That holds for each addition."},
      .inputs = {{"x", kAnyOrComplex}, {"values", kAnyOrComplex}, {"indices", kIntegers, Arity::ANY}},
      .iArgs = {argument("axis", &Indexing::axis)},
      .bArgs = {argument("accumulate", &Indexing::accumulate)},
      .inPlace = true,
      .shape = declarePut,
      .checkValues =
          [](const Context& call) {
            checkValuesFit(call.input(1), call.input(0).dataType());
            Indices(call, 2).check();
          },
      .kernel = put,
      .gradient = {putBackward, Keep::INDICES},
  };
}

}  // namespace

void declareArrayIndexing(Declarations& family) {
  family.push_back(indexOp());
  family.push_back(indexPutOp());
}

}  // namespace tandem::internal
