// Products of vectors and matrices.
#include <tandem/ops/all.h>

#include <cmath>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/building/products.h"
#include "ops/building/stacks.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"

namespace tandem {
namespace internal {
namespace {

void matmulShape(Context& context) {
  const Matmul product(context);
  const auto& [options, a, b, dropped] = product;
  if (a.sizeAt(-1) != b.sizeAt(-2)) {
    fail(Status::BAD_SHAPE, options.transA ? "transposed a " : "a ", context.input(0).shape(), " has ", a.sizeAt(-1),
         " columns, but ", options.transB ? "transposed b " : "b ", context.input(1).shape(), " has ", b.sizeAt(-2),
         " rows");
  }
  if (const int64_t longest = std::max({a.sizeAt(-2), a.sizeAt(-1), b.sizeAt(-1)}); longest > blas::kMaxExtent)
    fail(Status::BAD_SHAPE, "a matrix's extent of ", longest, " is above BLAS's limit of 2^31 - 1");
  for (const double factor : {options.alpha, options.beta}) {
    if (!isFloat(context.promotedType()) && !(factor == std::trunc(factor) && std::abs(factor) < 0x1p53))
      fail(Status::BAD_PARAMS, "alpha and beta must be integers below 2^53 for ", context.promotedType(),
           ", but one is ", factor);
  }
  if (options.beta != 0 && static_cast<const Invocation&>(context).overwritesTracked())
    fail(Status::BAD_ARGUMENTS, "it has no gradient with respect to the output that beta scales: add that with an op");
  const auto byColumns = [](const NDArray& x) {
    return x.rankOf() == 2 && x.isContiguous('f') && !x.isContiguous('c');
  };
  context.declareOutput(reducedShape(batchOf(a, b, {a.sizeAt(-2), b.sizeAt(-1)}), dropped, false),
                        context.promotedType(), byColumns(a) && byColumns(b) ? 'f' : 'c');
}

void matmul(const Context& context) {
  Matmul product(context);
  const NDArray& out = context.output(0);
  const NDArray* given = static_cast<const Invocation&>(context).givenFor(0);
  if (given == nullptr) product.options.beta = 0;
  if (product.options.beta != 0 && given != &out) castInto(out, *given);
  const NDArray matrices = product.dropped.none() ? out : withAxes(out, product.dropped);
  // BLAS takes alpha and beta as floats for all narrower dtypes.
  const auto fitsFloat = [](double factor) { return factor == 0 || std::isnormal(static_cast<float>(factor)); };
  if (!isFloat(out.dataType()) || sizeOf(out.dataType()) == 8 ||
      (fitsFloat(product.options.alpha) && fitsFloat(product.options.beta)))
    return multiplyInto(product.a, product.b, matrices, product.options);
  const NDArray wide = matrices.cast(DataType::FLOAT64);
  multiplyInto(product.a.cast(DataType::FLOAT64), product.b.cast(DataType::FLOAT64), wide, product.options);
  castInto(matrices, wide);
}

// a with its free axes and then its summed ones, and b the other way round.
struct Tensordot {
  explicit Tensordot(const Context& context) {
    const List<int64_t> given = context.iArgs();
    const int rankOfA = context.input(0).rankOf();
    const int rankOfB = context.input(1).rankOf();
    if (given.size() > 1 && given.size() % 2 != 0)
      fail(Status::BAD_ARGUMENTS, "takes a count, or as many axes of b as of a, but got ", given.size(), " iArgs");
    const int64_t count = given.size() > 1 ? std::ssize(given) / 2 : given.empty() ? 2 : given[0];
    if (count < 0 || count > std::min(rankOfA, rankOfB)) {
      fail(Status::BAD_PARAMS, "a ", context.input(0).shape(), " and b ", context.input(1).shape(), " do not have ",
           count, " axes to sum over");
    }
    Shape ofA;
    Shape ofB;
    for (int64_t i = 0; i < count; ++i) {
      ofA.push_back(given.size() > 1 ? given[i] : i - count);
      ofB.push_back(given.size() > 1 ? given[count + i] : i);
      if (context.input(0).sizeAt(ofA[i]) == context.input(1).sizeAt(ofB[i])) continue;
      fail(Status::BAD_SHAPE, "axis ", ofA[i], " of a ", context.input(0).shape(), " and axis ", ofB[i], " of b ",
           context.input(1).shape(), " differ in extent");
    }
    free = rankOfA - static_cast<int>(count);
    a = context.input(0).permute(spliced(ofA, 0, 0, others(ofA, rankOfA)));
    b = context.input(1).permute(spliced(others(ofB, rankOfB), 0, 0, ofB));
    extents = spliced(b.shape(), 0, static_cast<int>(count), List<int64_t>(extentsOf(a).first(free)));
  }

  static Shape others(const Shape& axes, int rank) { return listOf(allAxes(rank) & ~axisSet(axes, rank)); }

  NDArray a;
  NDArray b;
  int free;
  Shape extents;
};

void tensordot(const Context& context) {
  const Tensordot product(context);
  const NDArray& out = context.output(0);
  const int64_t rows = ShapeInfo(out.dataType(), List<int64_t>(extentsOf(out).first(product.free))).length();
  const int64_t cols = out.lengthOf() / rows;
  const int64_t summed = product.a.lengthOf() / rows;
  writeDense(out, out.dataType(), [&](const NDArray& to) {
    ops::matmul(product.a.reshape({rows, summed}), product.b.reshape({summed, cols}), to.reshape({rows, cols}));
  });
}

// The axis of both inputs, counted from the end, along which they have one extent.
int sharedAxis(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& y = context.input(1);
  const int rank = std::max(x.rankOf(), y.rankOf());
  const int axis = shape::normalizeAxis(context.iArg(0), rank) - rank;
  if (-axis > std::min(x.rankOf(), y.rankOf()) || x.sizeAt(axis) != y.sizeAt(axis))
    fail(Status::BAD_SHAPE, "x ", x.shape(), " and y ", y.shape(), " must have one extent on axis ", context.iArg(0));
  return axis;
}

void vecdotShape(Context& context) {
  const int axis = sharedAxis(context);
  const Shape extents = context.broadcastShape(0, 2);
  // Broadcasting two views can describe more elements than any array has.
  std::ignore = ShapeInfo(context.promotedType(), extents);
  context.declareOutput(spliced(extents, axis + static_cast<int>(extents.size()), 1, {}), context.promotedType());
}

void vecdot(const Context& context) {
  const Shape extents = context.broadcastShape(0, 2);
  const int axis = sharedAxis(context) + static_cast<int>(extents.size());
  const NDArray out = withAxes(context.output(0), oneAxis(axis));
  const int larger = context.input(0).lengthOf() >= context.input(1).lengthOf() ? 0 : 1;
  const NDArray* operands[] = {&context.input(larger), &context.input(1 - larger), &out};
  extents[axis] == 1 ? mapArrays<math::Multiply>(context, operands)
                     : sumArrays(context, extents, operands, {{1, 2}}, context.promotedType());
}

void crossShape(Context& context) {
  if (context.input(0).sizeAt(sharedAxis(context)) != 3)
    fail(Status::BAD_SHAPE, "axis ", context.iArg(0), " of x ", context.input(0).shape(), " must have extent 3");
  context.declareOutput(context.broadcastShape(0, 2), context.promotedType());
}

void cross(const Context& context) {
  const int axis = sharedAxis(context);
  const auto part = [&](const NDArray& x, int i) { return narrowed(x, x.rankOf() + axis, i % 3, 1); };
  const NDArray x = inType(context.input(0), computeTypeOf(context.promotedType()));
  const NDArray y = inType(context.input(1), x.dataType());
  const NDArray& out = context.output(0);
  const NDArray result = NDArrayFactory::empty(out.shape(), x.dataType());
  for (int i = 0; i < 3; ++i)
    ops::subtract(part(x, i + 1) * part(y, i + 2), part(x, i + 2) * part(y, i + 1), part(result, i));
  out.assign(result);
}

const NDArray& matricesOf(const Context& context) {
  const NDArray& x = context.input(0);
  if (x.rankOf() < 2) fail(Status::BAD_RANK, "x must have at least two axes, but has shape ", x.shape());
  return x;
}

}  // namespace

std::vector<OpDeclaration> matrixOps() {
  constexpr DataTypeSet kNumbers = TND_TYPE_SET(TND_NUMERIC_TYPES);
  const Accuracy products{1, 1, "of the sum of the sizes, for each term"};
  return {

      withGradient(
          composite(
              {.name = "matmul",
               .aliases = {"mmul"},
               .doc = "alpha a b, plus beta times what a given output held. Batches broadcast, and either side may be "
                      "a vector. 16-bit floats accumulate in float32, and integers are exact and wrap.",
               .accuracy = products,
               .inputs = {{"a"}, {"b"}},
               .tArgs = {{"alpha", 1.0}, {"beta", 0.0}},
               .iArgs = {{"transA", 0}, {"transB", 0}},
               .bArgs = {{"allowTf32", false}},
               .forms = {"in.a in.b | i.transA i.transB t.alpha b.allowTf32"},
               .promotion = Promotion::COMMON,
               .shape = matmulShape},
              matmul),
          gradients::product()),
      seenThrough(composite(
          {.name = "tensordot",
           .doc = "The sums of products over pairs of axes: those of a, and then as many of b. One number is a "
                  "count of a's last axes and b's first, and none means 2.",
           .accuracy = products,
           .inputs = {{"a"}, {"b"}},
           .iArgs = {{.name = "axes", .arity = Arity::ANY}},
           .promotion = Promotion::COMMON,
           .shape = [](Context& call) { call.declareOutput(Tensordot(call).extents, call.promotedType(), 'c'); }},
          tensordot)),
      seenThrough(einsumOp()),
      withGradient(withHelper({.name = "vecdot",
                               .doc = "The sums of x y along the axis. The other axes broadcast.",
                               .accuracy = {2, 4, "of the sum of the sizes"},
                               .inputs = {{"x", kNumbers}, {"y", kNumbers}},
                               .iArgs = {{"axis", -1}},
                               .promotion = Promotion::COMMON,
                               .shape = vecdotShape},
                              vecdot),
                   gradients::vecdot()),
      seenThrough(composite({.name = "cross",
                             .doc = "The cross products of the vectors of 3 that lie along the axis.",
                             .accuracy = {2, 2, "of the sum of the two products' sizes"},
                             .inputs = {{"x", kNumbers}, {"y", kNumbers}},
                             .iArgs = {{"axis", -1}},
                             .promotion = Promotion::COMMON,
                             .shape = crossShape},
                            cross)),
      seenThrough(composite(
          {.name = "trace",
           .doc = "The sum of each matrix's diagonal, offset above the main one. It widens as reduce_sum does.",
           .accuracy = {2, 4, "of the sum of the sizes"},
           .inputs = {{"x"}},
           .iArgs = {{"offset", 0}},
           .shape =
               [](Context& call) {
                 call.declareOutput(batchOf(matricesOf(call)), sumTypeOf(call.input(0).dataType()), 'c');
               }},
          [](const Context& call) {
            ops::reduce_sum(diagonalOf(call.input(0), call.iArg(0)), {-1}, false, call.output(0));
          })),
      seenThrough({.name = "diagonal",
                   .doc = "A view of each matrix's diagonal, offset above the main one.",
                   .inputs = {{"x"}},
                   .iArgs = {{"offset", 0}},
                   .givesResults = true,
                   .shape = [](Context& call) { call.declareResult(diagonalOf(matricesOf(call), call.iArg(0))); }}),
      seenThrough({.name = "matrix_transpose",
                   .doc = "A view with the last two axes exchanged.",
                   .inputs = {{"x"}},
                   .givesResults = true,
                   .shape = [](Context& call) { call.declareResult(turned(matricesOf(call))); }}),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;

NDArray matmul(const NDArray& a, const NDArray& b, Out out) { return call(builtIn<"matmul">(), {&a, &b}, {}, out); }
NDArray matmul(const NDArray& a, const NDArray& b, const MatmulOptions& options, Out out) {
  return call(builtIn<"matmul">(), {&a, &b},
              {.t = {options.alpha, options.beta}, .i = {options.transA, options.transB}, .b = {options.allowTf32}},
              out);
}

NDArray tensordot(const NDArray& a, const NDArray& b, List<int64_t> axesOfA, List<int64_t> axesOfB, Out out) {
  if (axesOfA.size() != axesOfB.size()) {
    internal::fail(Status::BAD_ARGUMENTS, "tensordot: got ", axesOfA.size(), " axes of a, but ", axesOfB.size(),
                   " of b");
  }
  return call(builtIn<"tensordot">(), {&a, &b},
              {.i = axesOfA.empty() ? std::vector<int64_t>{0} : internal::joined(axesOfA, axesOfB)}, out);
}
NDArray tensordot(const NDArray& a, const NDArray& b, int64_t count) {
  return call(builtIn<"tensordot">(), {&a, &b}, {.i = {count}});
}

NDArray vecdot(const NDArray& x, const NDArray& y, int64_t axis, Out out) {
  return call(builtIn<"vecdot">(), {&x, &y}, {.i = {axis}}, out);
}
NDArray cross(const NDArray& x, const NDArray& y, int64_t axis, Out out) {
  return call(builtIn<"cross">(), {&x, &y}, {.i = {axis}}, out);
}
NDArray trace(const NDArray& x, int64_t offset, Out out) {
  return call(builtIn<"trace">(), {&x}, {.i = {offset}}, out);
}
NDArray diagonal(const NDArray& x, int64_t offset, Out out) {
  return call(builtIn<"diagonal">(), {&x}, {.i = {offset}}, out);
}
NDArray matrix_transpose(const NDArray& x, Out out) { return call(builtIn<"matrix_transpose">(), {&x}, {}, out); }

}  // namespace ops
}  // namespace tandem
