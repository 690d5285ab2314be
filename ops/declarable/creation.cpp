// Ops that make constant arrays, grids and masks.
#include <tandem/ops/creation.h>
#include <tandem/ops/specialForms.h>

#include "ops/declarable/common.h"
#include "ops/gradients/vjp.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/matrices.h"
#include "ops/launchers/valueChecks.h"
#include "ops/math/formulas/Signs.h"
#include "ops/schema/promotion.h"

namespace tandem::internal {
namespace {

using enum DataType;

struct Fill {
  List<int64_t> shape;
  std::optional<double> value;
  std::optional<DataType> dtype;
};

DataType fillType(const Context& call) {
  return call.args<Fill>().dtype.value_or(call.inputCount() > 0 ? call.input(0).dataType() : FLOAT32);
}

void declareFill(Context& call) {
  const auto& args = call.args<Fill>();
  if (args.value.has_value() == (call.inputCount() > 0))
    fail(Status::BAD_ARGUMENTS, "takes its value as one input, or as one tArg");
  if (args.value) {
    checkArgumentFits(*args.value, "value", fillType(call));
  } else {
    const NDArray& value = call.input(0);
    if (value.rankOf() != 0) fail(Status::BAD_RANK, "value must be 0-d, but has shape ", value.shape());
    checkWeakScalarFits(value, fillType(call));
  }
  call.declareOutput(args.shape, fillType(call), 'c');
}

OpDeclaration fillOp() {
  return {
      .name = "fill",
      .aliases = {"full"},
      .doc =
          "An array of one value, which is a 0-d array or a number. Unless a dtype is given, it has that array's, or "
          "float32. Throws if an integer dtype cannot hold the value.",
      .inputs = {{"value", kAnyOrComplex, Arity::OPTIONAL}},
      .tArgs = {argument("value", &Fill::value)},
      .iArgs = {argument("shape", &Fill::shape)},
      .dArgs = {argument("dtype", &Fill::dtype)},
      .signatures = {"shape tArg:value | dtype", "shape input:value | dtype"},
      .cppSignatures = {"shape input:value | dtype"},
      .shape = declareFill,
      .checkValues =
          [](const Context& call) {
            if (call.inputCount() > 0) checkValuesFit(call.input(0), fillType(call));
          },
      .kernel =
          [](const Context& call) {
            const std::optional<double> number = call.args<Fill>().value;
            launchCopy(number ? NDArray(*number) : call.input(0), fillType(call), call.output(0));
          },
      .gradient = vjps(Keep::NOTHING, {TND_VJP(v.dOut)}),
  };
}

struct Like {
  std::optional<DataType> dtype;
};

OpDeclaration constantLikeOp(const char* name, const char* alias, int value) {
  return {
      .name = name,
      .aliases = {alias},
      .doc =
          text("An array of ", value == 0 ? "zeros" : "ones", " of x's shape, and of its dtype unless one is given."),
      .inputs = {{.name = "x", .types = kAnyOrComplex, .role = InputRole::PARAMETER}},
      .dArgs = {argument("dtype", &Like::dtype)},
      .shape =
          [](Context& call) {
            call.declareOutput(call.input(0).shape(), call.args<Like>().dtype.value_or(call.input(0).dataType()));
          },
      .kernel = [value](const Context& call) { call.output(0).assign(value); },
      .gradient = zeroGradient(),
  };
}

struct Eye {
  int64_t rows = 0;
  std::optional<int64_t> columns;
  int64_t k = 0;
  DataType dtype = FLOAT32;
};

void eye(const Context& call) {
  // These are made first, as making them can run out of memory.
  const NDArray one = 1;
  const NDArray diagonal = diagonalOf(call.output(0), call.args<Eye>().k);
  call.output(0).assign(0);
  diagonal.assign(one);
}

OpDeclaration eyeOp() {
  return {
      .name = "eye",
      .doc = "A matrix with ones on the diagonal that is k above the main one. Without columns it is square.",
      .iArgs = {argument("rows", &Eye::rows).required(), argument("columns", &Eye::columns),
                argument("k", &Eye::k).byNameOnly()},
      .dArgs = {argument("dtype", &Eye::dtype)},
      .shape =
          [](Context& call) {
            const auto& args = call.args<Eye>();
            call.declareOutput({args.rows, args.columns.value_or(args.rows)}, args.dtype);
          },
      .kernel = eye,
  };
}

struct Triangle {
  int64_t k = 0;
};

// The mask is the same along each diagonal, so it is one vector, which each row views from one position further back.
void keepTriangle(const Context& call, bool lower) {
  const NDArray& x = call.input(0);
  const NDArray& out = call.output(0);
  const int64_t rows = x.sizeAt(-2);
  const int64_t cols = x.sizeAt(-1);
  const int64_t k = call.args<Triangle>().k;
  const bool isColumnMajor = std::abs(out.strideAt(-2)) < std::abs(out.strideAt(-1));
  const NDArray diagonals = isColumnMajor ? ops::range(cols - 1, -rows, -1) : ops::range(1 - rows, cols);
  const NDArray kept =
      (lower ? ops::less_equal(diagonals, k) : ops::greater_equal(diagonals, k)).cast(partTypeOf(x.dataType()));
  const NDArray mask =
      kept.view(ShapeInfo::strided(kept.dataType(), {rows, cols}, isColumnMajor ? Shape{1, -1} : Shape{-1, 1}),
                (isColumnMajor ? cols : rows) - 1);
  map<math::Select>(x.dataType(), {mask, x, false}, out);
}

template <bool kLower>
OpDeclaration triangleOp() {
  return {
      .name = kLower ? "tril" : "triu",
      .doc =
          text("x's matrices with zeros ", kLower ? "above" : "below", " the diagonal that is k above the main one."),
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("k", &Triangle::k)},
      .inPlace = true,
      .shape =
          [](Context& call) {
            checkHasMatrices(call.input(0), "x");
            declareLikeInput(call);
          },
      .kernel = [](const Context& call) { keepTriangle(call, kLower); },
      .gradient =
          vjps(Keep::NOTHING, {TND_VJP((kLower ? ops::tril : ops::triu)(v.dOut, v.call.args<Triangle>().k, {}))}),
  };
}

struct Meshgrid {
  bool cartesian = true;
};

// With Cartesian indexing the first two vectors exchange axes.
int gridAxis(const Context& call, int input) {
  return call.args<Meshgrid>().cartesian && call.inputCount() > 1 && input < 2 ? 1 - input : input;
}

void declareGrids(Context& call) {
  Shape extents;
  for (int i = 0; i < call.inputCount(); ++i) {
    if (call.input(i).rankOf() != 1)
      fail(Status::BAD_RANK, "input ", i, " must be a vector, but has shape ", call.input(i).shape());
    extents.push_back(call.input(gridAxis(call, i)).lengthOf());
  }
  for (int i = 0; i < call.inputCount(); ++i) call.declareOutput(extents, call.input(i).dataType(), 'c');
}

OpResults meshgrid(const Context& call) {
  OpResults grids;
  for (int i = 0; i < call.inputCount(); ++i)
    grids.push_back(
        call.newOutput(i).assign(unsqueezed(call.input(i), allAxes(call.inputCount()) & ~oneAxis(gridAxis(call, i)))));
  return grids;
}

OpDeclaration meshgridOp() {
  return {
      .name = "meshgrid",
      .doc =
          "An array for each vector, with its values over the grid of them all. With `cartesian` the first two "
          "axes are exchanged, as with NumPy's 'xy'.",
      .inputs = {{"vectors", kAnyOrComplex, Arity::ANY}},
      .outputs = {"grids"},
      .anyOutputCount = true,
      .iArgs = {flagArgument("cartesian", &Meshgrid::cartesian)},
      .shape = declareGrids,
      .composite = meshgrid,
  };
}

struct Onehot {
  int64_t depth = 0;
  Axis axis = -1;
  double on = 1;
  double off = 0;
  DataType dtype = FLOAT32;
};

void declareOnehot(Context& call) {
  const auto& args = call.args<Onehot>();
  const NDArray& indices = call.input(0);
  checkNotNegative(args.depth, "depth");
  checkArgumentFits(args.on, "on", args.dtype);
  checkArgumentFits(args.off, "off", args.dtype);
  call.declareOutput(replaceDims(indices.shape(), args.axis.of(indices.rankOf() + 1), 0, {args.depth}), args.dtype,
                     'c');
}

void onehot(const Context& call) {
  const auto& args = call.args<Onehot>();
  const NDArray& out = call.output(0);
  const IndexGrid grid = gridAround(out.shape(), args.axis.of(out.rankOf()));
  const NDArray positions = call.input(0).reshape({grid.i, grid.k}).cast(INT64);
  if (grid.k > 1) (positions *= grid.k) += ops::range(grid.k);
  positions += ops::range(0, out.lengthOf(), grid.j * grid.k).reshape({-1, 1});
  writeAtomically(call, args.dtype, [&](const NDArray& to) {
    scatterInto(ScatterParams::REPLACE, to.assign(args.off).reshape({-1}), 0, {positions},
                NDArray(args.on).cast(args.dtype));
  });
}

OpDeclaration onehotOp() {
  return {
      .name = "onehot",
      .aliases = {"one_hot"},
      .doc =
          "An array with a new axis of extent depth, which holds `on` at each index and `off` elsewhere. Throws if an "
          "index is not from 0 to depth - 1.",
      .inputs = {{"indices", kIntegers}},
      .tArgs = {argument("on", &Onehot::on), argument("off", &Onehot::off)},
      .iArgs = {argument("depth", &Onehot::depth).required().byNameOnly(),
                argument("axis", &Onehot::axis).byNameOnly()},
      .dArgs = {argument("dtype", &Onehot::dtype)},
      .shape = declareOnehot,
      .checkValues = [](const Context& call) { checkBelow(call.input(0), call.args<Onehot>().depth, "indices"); },
      .kernel = onehot,
  };
}

}  // namespace

void declareCreation(Declarations& family) {
  family.push_back(fillOp());
  family.push_back(constantLikeOp("zeros_as", "zeros_like", 0));
  family.push_back(constantLikeOp("ones_as", "ones_like", 1));
  family.push_back(eyeOp());
  family.push_back(triangleOp<true>());
  family.push_back(triangleOp<false>());
  family.push_back(meshgridOp());
  family.push_back(onehotOp());
}

}  // namespace tandem::internal
