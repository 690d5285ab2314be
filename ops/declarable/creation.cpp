// Ops that make constant arrays, grids and masks.
#include <tandem/ops/all.h>

#include "array/fail.h"
#include "ops/building/building.h"
#include "ops/building/indices.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"
#include "ops/gradients/elementwise.h"
#include "ops/promotion.h"

namespace tandem {
namespace internal {
namespace {

using enum DataType;

void fillShape(Context& context) {
  if (context.inputCount() + context.tArgs().size() != 1)
    fail(Status::BAD_ARGUMENTS, "takes its value as one input, or as one tArg");
  if (context.inputCount() == 0) {
    const DataType type = context.dArgs().empty() ? FLOAT32 : context.dArg(0);
    checkArgumentFits(context.tArg(0), "value", type);
    return context.declareOutput(context.iArgs(), type, 'c');
  }
  const NDArray& value = context.input(0);
  if (value.rankOf() != 0) fail(Status::BAD_RANK, "value must be 0-d, but has shape ", value.shape());
  const DataType type = context.dArgs().empty() ? value.dataType() : context.dArg(0);
  checkWeakScalarFits(value, type);
  checkValuesFit(value, type);
  context.declareOutput(context.iArgs(), type, 'c');
}

OpDeclaration constantLike(const char* name, const char* alias, const char* doc, int value) {
  return composite({.name = name,
                    .aliases = {alias},
                    .doc = doc,
                    .inputs = {{.name = "x", .role = InputRole::PARAMETER}},
                    .dArgs = {{.name = "dtype", .arity = Arity::OPTIONAL}},
                    .shape =
                        [](Context& call) {
                          call.declareOutput(call.input(0).shape(),
                                             call.dArgs().empty() ? call.input(0).dataType() : call.dArg(0));
                        }},
                   [=](const Context& call) { call.output(0).assign(value); });
}

void eye(const Context& context) {
  const NDArray one = 1;
  const NDArray& out = context.output(0).assign(0);
  const int64_t k = context.iArg(2);
  if (k <= -out.sizeAt(0) || k >= out.sizeAt(1)) return;
  const NDArray corner = out.slice({Slice{std::max<int64_t>(-k, 0)}, Slice{std::max<int64_t>(k, 0)}});
  const Shape length{std::min(corner.sizeAt(0), corner.sizeAt(1))};
  out.view(ShapeInfo::strided(out.dataType(), length, {length[0] > 1 ? out.strideAt(0) + out.strideAt(1) : 1}),
           corner.offset())
      .assign(one);
}

// The mask is the same along each diagonal, so it is one vector, seen from one place further back in each row.
OpDeclaration triangleOp(const char* name, const char* doc, bool lower) {
  return composite(
      {.name = name,
       .doc = doc,
       .inputs = {{"x"}},
       .iArgs = {{"k", 0}},
       .inPlace = true,
       .shape =
           [](Context& call) {
             const NDArray& x = call.input(0);
             if (x.rankOf() < 2) fail(Status::BAD_RANK, "x must have two axes or more, but has shape ", x.shape());
             call.declareOutput(x.shape(), x.dataType());
           }},
      [=](const Context& call) {
        const NDArray& x = call.input(0);
        const Shape matrix{x.sizeAt(-2), x.sizeAt(-1)};
        const bool byColumns = std::abs(call.output(0).strideAt(-2)) < std::abs(call.output(0).strideAt(-1));
        const NDArray diagonals =
            byColumns ? ops::range(matrix[1] - 1, -matrix[0], -1) : ops::range(1 - matrix[0], matrix[1]);
        const NDArray kept =
            (lower ? ops::less_equal(diagonals, call.iArg(0)) : ops::greater_equal(diagonals, call.iArg(0)))
                .cast(x.dataType());
        const NDArray mask =
            kept.view(ShapeInfo::strided(x.dataType(), matrix, byColumns ? Shape{1, -1} : Shape{-1, 1}),
                      matrix[byColumns ? 1 : 0] - 1);
        apply<math::Select>(x.dataType(), {mask, x, false}, call.output(0));
      });
}

// With Cartesian indexing the first two vectors change places.
int gridAxis(const Context& context, int input) {
  return context.iArg(0) != 0 && context.inputCount() > 1 && input < 2 ? 1 - input : input;
}

void meshgridShape(Context& context) {
  Shape extents;
  for (int i = 0; i < context.inputCount(); ++i) {
    if (context.input(i).rankOf() != 1)
      fail(Status::BAD_RANK, "input ", i, " must be a vector, but has shape ", context.input(i).shape());
    extents.push_back(context.input(gridAxis(context, i)).lengthOf());
  }
  for (int i = 0; i < context.inputCount(); ++i) context.declareOutput(extents, context.input(i).dataType(), 'c');
}

void meshgrid(const Context& context) {
  for (int i = 0; i < context.inputCount(); ++i) {
    context.output(i).assign(
        withAxes(context.input(i), allAxes(context.inputCount()) & ~oneAxis(gridAxis(context, i))));
  }
}

int onehotAxis(const Context& context) { return shape::normalizeAxis(context.iArg(1), context.input(0).rankOf() + 1); }

void onehotShape(Context& context) {
  if (context.iArg(0) < 0) fail(Status::BAD_PARAMS, "depth must not be negative, but is ", context.iArg(0));
  const Shape extents = spliced(context.input(0).shape(), onehotAxis(context), 0, {context.iArg(0)});
  checkBelow(context.input(0), context.iArg(0), "indices");
  checkArgumentFits(context.tArg(0), "on", context.dArg(0));
  checkArgumentFits(context.tArg(1), "off", context.dArg(0));
  context.declareOutput(extents, context.dArg(0), 'c');
}

void onehot(const Context& context) {
  const NDArray& out = context.output(0);
  const TaskGrid grid = gridAround(out.shape(), onehotAxis(context));
  const NDArray places = context.input(0).reshape({grid.i, grid.k}).cast(INT64);
  if (grid.k > 1) (places *= grid.k) += ops::range(grid.k);
  places += ops::range(0, out.lengthOf(), grid.j * grid.k).reshape({-1, 1});
  writeWhole(context, out.dataType(), [&](const NDArray& to) {
    scatterInto(Scatter::REPLACE, to.assign(context.tArg(1)).reshape({-1}), places,
                NDArray(context.tArg(0)).cast(to.dataType()));
  });
}

}  // namespace

std::vector<OpDeclaration> creationOps() {
  const OpArgument<int64_t> extents{.name = "shape", .arity = Arity::ANY};
  return {

      seenThrough(composite(
          {.name = "fill",
           .aliases = {"full"},
           .doc = "An array of one value, which is a 0-d input or a tArg. The dtype is the input's, or float32, "
                  "unless one is given.",
           .inputs = {{.name = "value", .arity = Arity::OPTIONAL}},
           .tArgs = {{.name = "value", .arity = Arity::OPTIONAL}},
           .iArgs = {extents},
           .dArgs = {{.name = "dtype", .arity = Arity::OPTIONAL}},
           .forms = {"i.shape t.value | d.dtype", "i.shape in.value | d.dtype"},
           .shape = fillShape},
          [](const Context& call) {
            call.output(0).assign(call.inputCount() > 0 ? call.input(0) : NDArray(call.tArg(0)));
          })),
      withZeroGradient(
          constantLike("zeros_as", "zeros_like", "Zeros of x's shape, and of its dtype unless one is given.", 0)),
      withZeroGradient(
          constantLike("ones_as", "ones_like", "Ones of x's shape, and of its dtype unless one is given.", 1)),
      composite(
          {.name = "eye",
           .doc = "A matrix with ones on the diagonal that is k above the main one. Without columns it is square.",
           .iArgs = {{"rows"}, {.name = "columns", .arity = Arity::OPTIONAL}, {"k", 0}},
           .dArgs = {{"dtype", FLOAT32}},
           .shape =
               [](Context& call) {
                 call.declareOutput({call.iArg(0), call.iArg(call.iArgs().size() > 1 ? 1 : 0)}, call.dArg(0));
               }},
          eye),
      withPartials(triangleOp("tril", "x's matrices with zeros above the diagonal that is k above the main one.", true),
                   Keep::NOTHING, {TND_PARTIAL(ops::tril(p.g, p.call.iArg(0)))}),
      withPartials(
          triangleOp("triu", "x's matrices with zeros below the diagonal that is k above the main one.", false),
          Keep::NOTHING, {TND_PARTIAL(ops::triu(p.g, p.call.iArg(0)))}),
      seenThrough(
          composite({.name = "meshgrid",
                     .doc = "For each vector, its values over the grid of them all. With cartesian, the first two axes "
                            "change places, as for NumPy's 'xy'.",
                     .inputs = {{.name = "vectors", .arity = Arity::ANY}},
                     .outputs = {"grids"},
                     .anyOutputCount = true,
                     .iArgs = {{"cartesian", 1}},
                     .shape = meshgridShape},
                    meshgrid)),
      composite({.name = "onehot",
                 .aliases = {"one_hot"},
                 .doc = "A new axis of extent depth, with on at each index and off elsewhere.",
                 .inputs = {{"indices", kIndexTypes}},
                 .tArgs = {{"on", 1.0}, {"off", 0.0}},
                 .iArgs = {{"depth"}, {"axis", -1}},
                 .dArgs = {{"dtype", FLOAT32}},
                 .shape = onehotShape},
                onehot),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;
using internal::listOf;

NDArray fill(const Shape& extents, const NDArray& value, std::optional<DataType> type, Out out) {
  return call(builtIn<"fill">(), {&value}, {.i = extents, .d = listOf(type)}, out);
}
NDArray zeros_as(const NDArray& x, std::optional<DataType> type, Out out) {
  return call(builtIn<"zeros_as">(), {&x}, {.d = listOf(type)}, out);
}
NDArray ones_as(const NDArray& x, std::optional<DataType> type, Out out) {
  return call(builtIn<"ones_as">(), {&x}, {.d = listOf(type)}, out);
}

NDArray eye(int64_t rows, std::optional<int64_t> columns, int64_t k, DataType type, Out out) {
  return call(builtIn<"eye">(), {}, {.i = {rows, columns.value_or(rows), k}, .d = {type}}, out);
}

NDArray tril(const NDArray& x, int64_t k, Out out) { return call(builtIn<"tril">(), {&x}, {.i = {k}}, out); }
NDArray triu(const NDArray& x, int64_t k, Out out) { return call(builtIn<"triu">(), {&x}, {.i = {k}}, out); }
std::vector<NDArray> meshgrid(List<NDArray> vectors, bool cartesian) {
  return builtIn<"meshgrid">().evaluate(vectors, {}, {cartesian});
}

NDArray onehot(const NDArray& indices, int64_t depth, int64_t axis, double on, double off, DataType type, Out out) {
  return call(builtIn<"onehot">(), {&indices}, {.t = {on, off}, .i = {depth, axis}, .d = {type}}, out);
}

}  // namespace ops
}  // namespace tandem
