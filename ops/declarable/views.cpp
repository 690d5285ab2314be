// Ops whose results are views of their input.
#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/views.h>

#include <utility>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/axes.h"
#include "ops/building/building.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"

namespace tandem {
namespace internal {
namespace {

using IArgs = std::vector<OpArgument<int64_t>>;

OpDeclaration viewOp(const char* name, IArgs iArgs, const char* doc, void (*views)(Context&),
                     std::vector<std::string> aliases = {}) {
  return seenThrough({.name = name,
                      .aliases = std::move(aliases),
                      .doc = doc,
                      .inputs = {{"x"}},
                      .iArgs = std::move(iArgs),
                      .givesResults = true,
                      .shape = views});
}

IArgs anyNumberOf(const char* name) { return {{.name = name, .arity = Arity::ANY}}; }

// As in libnd4j, a first argument of -99 or -102 is the order in which the elements are taken.
struct Reshaping {
  explicit Reshaping(const Context& context) : source(context.input(0)) {
    List<int64_t> given = context.iArgs();
    fortran = !given.empty() && given[0] == -'f';
    if (fortran || (!given.empty() && given[0] == -'c')) given = given.subspan(1);
    extents = resolveReshape(source, given);
    if (!fortran) return;
    source = source.transpose();
    std::ranges::reverse(extents);
  }

  NDArray inCallersOrder(const NDArray& array) const { return fortran ? array.transpose() : array; }

  NDArray source;
  Shape extents;
  bool fortran;
};

void reshapeShape(Context& context) {
  Reshaping reshaping(context);
  if (stridesForReshape(reshaping.source, reshaping.extents)) {
    return context.declareResult(reshaping.inCallersOrder(reshaping.source.reshape(reshaping.extents)));
  }
  if (reshaping.fortran) std::ranges::reverse(reshaping.extents);
  context.declareOutput(reshaping.extents, reshaping.source.dataType(), reshaping.fortran ? 'f' : 'c');
}

void reshapeByCopy(const Context& context) {
  const Reshaping reshaping(context);
  const NDArray& x = reshaping.source;
  const NDArray out = reshaping.inCallersOrder(context.output(0));
  if (stridesForReshape(out, x.shape())) {
    copyArray(context, x, x.dataType(), out.reshape(x.shape()));
  } else {
    copyArray(context, x.reshape(reshaping.extents), x.dataType(), out);
  }
}

void reshapeBySteps(const Context& context) {
  const Reshaping reshaping(context);
  reshaping.inCallersOrder(context.output(0)).assign(reshaping.source.reshape(reshaping.extents));
}

void expandDims(Context& context) {
  const NDArray& x = context.input(0);
  const size_t rank = x.rankOf() + std::max<size_t>(context.iArgs().size(), 1);
  if (rank > kMaxRank) fail(Status::BAD_RANK, "the result would have rank ", rank, ", above the limit of ", kMaxRank);
  context.declareResult(
      withAxes(x, context.iArgs().empty() ? oneAxis(0) : axisSet(context.iArgs(), static_cast<int>(rank))));
}

void squeeze(Context& context) {
  const NDArray& x = context.input(0);
  AxisSet axes = axisSet(context.iArgs(), x.rankOf());
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    if (context.iArgs().empty()) axes[axis] = x.sizeAt(axis) == 1;
    if (axes[axis] && x.sizeAt(axis) != 1)
      fail(Status::BAD_SHAPE, "axis ", axis, " of ", x.shape(), " is not of extent 1");
  }
  context.declareResult(withoutAxes(x, axes));
}

void broadcastTo(Context& context) {
  const NDArray& x = context.input(0);
  const Shape extents = context.iArgs();
  if (!broadcastsTo(extentsOf(x), extents))
    fail(Status::BAD_SHAPE, "x ", x.shape(), " does not broadcast to ", extents);
  context.declareResult(x.broadcastTo(extents));
}

void reverse(Context& context) {
  const NDArray& x = context.input(0);
  const AxisSet axes = axisSet(context.iArgs(), x.rankOf());
  std::vector<Index> indices(x.rankOf(), Slice{});
  for (int axis = 0; axis < x.rankOf(); ++axis) indices[axis] = Slice{.step = axes[axis] || axes.none() ? -1 : 1};
  context.declareResult(x.slice(indices));
}

Index indexOf(char kind, List<int64_t> triple) {
  if (kind == ':') return Slice{triple[0], triple[1], triple[2]};
  if (kind == 'i') return triple[0];
  if (kind == 'n') return Index::newAxis();
  if (kind == '.') return Index::ellipsis();
  fail(Status::BAD_PARAMS, "a kind must be one of \":in.\", not code ", int{kind});
}

void slice(Context& context) {
  const List<int64_t> ranges = context.iArgs();
  const std::string& kinds = context.sArg(0);
  if (ranges.size() % 3 != 0 || (!kinds.empty() && 3 * kinds.size() != ranges.size())) {
    fail(Status::BAD_ARGUMENTS, "takes three iArgs for each index, but got ", ranges.size());
  }
  boost::container::small_vector<Index, 4> indices;
  for (size_t i = 0; i < ranges.size() / 3; ++i)
    indices.push_back(indexOf(kinds.empty() ? ':' : kinds[i], ranges.subspan(3 * i)));
  context.declareResult(context.input(0).slice(std::span(indices.data(), indices.size())));
}

void checkPartCount(int64_t count) {
  constexpr int64_t kMaxParts = 1 << 20;
  if (count > kMaxParts) fail(Status::BAD_SHAPE, count, " parts are above the limit of ", kMaxParts);
}

void unstack(Context& context) {
  const NDArray& x = context.input(0);
  const int axis = shape::normalizeAxis(context.iArg(0), x.rankOf());
  checkPartCount(x.sizeAt(axis));
  for (int64_t i = 0; i < x.sizeAt(axis); ++i)
    context.declareResult(withoutAxes(narrowed(x, axis, i, 1), oneAxis(axis)));
}

void split(Context& context) {
  const NDArray& x = context.input(0);
  const int64_t count = context.iArg(0);
  const int axis = shape::normalizeAxis(context.iArg(1), x.rankOf());
  const List<int64_t> sizes = context.iArgs().subspan(std::min<size_t>(context.iArgs().size(), 2));
  const int64_t extent = x.sizeAt(axis);
  if (count < 1) fail(Status::BAD_PARAMS, "count must be at least 1, not ", count);
  checkPartCount(count);
  if (sizes.empty() && extent % count != 0) {
    fail(Status::BAD_SHAPE, "axis ", axis, " of ", x.shape(), " does not divide into ", count, " equal parts");
  }
  if (!sizes.empty() && std::ssize(sizes) != count)
    fail(Status::BAD_ARGUMENTS, "got ", sizes.size(), " sizes for ", count, " parts");
  for (int64_t part = 0, start = 0; part < count; ++part) {
    const int64_t size = sizes.empty() ? extent / count : sizes[part];
    if (size < 0 || size > extent - start || (part == count - 1 && size != extent - start)) {
      fail(Status::BAD_SHAPE, "with a part of ", size, ", the sizes do not add up to axis ", axis, " of ", x.shape());
    }
    context.declareResult(narrowed(x, axis, start, size));
    start += size;
  }
}

OpDeclaration withParts(OpDeclaration op) {
  op.outputs = {"parts"};
  op.anyOutputCount = true;
  return op;
}

OpDeclaration sliceOp() {
  OpDeclaration op =
      viewOp("slice", anyNumberOf("ranges"),
             "NumPy's basic indexing, with a start, a stop and a step for each index. Bounds are clamped "
             "to the axis. kinds has a letter for each index: ':' for a range, which is the default, 'i' "
             "for the position in its start, 'n' for a new axis and '.' for an ellipsis.",
             slice);
  op.sArgs = {{"kinds", ""}};
  return op;
}

}  // namespace

std::vector<OpDeclaration> viewOps() {
  return {

      withGradient(
          withHelper(
              viewOp("reshape", anyNumberOf("shape"),
                     "x's elements in C order under a new shape, of which one extent may be -1: a view where the "
                     "strides allow one. With -102 before the shape they are taken in Fortran order.",
                     reshapeShape),
              reshapeByCopy),
          {.steps = reshapeBySteps}),
      viewOp("permute", anyNumberOf("axes"), "A view with the axes in this order.",
             [](Context& call) { call.declareResult(call.input(0).permute(call.iArgs())); }, {"permute_dims"}),
      viewOp("transpose", {}, "A view with the axes in reverse order.",
             [](Context& call) { call.declareResult(call.input(0).transpose()); }),
      viewOp("expand_dims", anyNumberOf("axes"),
             "A view with new axes of extent 1 at these places of the result, or at 0.", expandDims),
      viewOp("squeeze", anyNumberOf("axes"), "A view without these axes of extent 1, or without all such axes.",
             squeeze),
      viewOp("broadcast_to", anyNumberOf("shape"), "A view of x broadcast to this shape.", broadcastTo),
      viewOp("reverse", anyNumberOf("axes"), "A view with these axes reversed, or all of them.", reverse, {"flip"}),
      sliceOp(),
      withParts(viewOp("unstack", {{"axis", 0}}, "A view of each position of the axis, without the axis.", unstack)),
      withParts(viewOp("split", {{"count"}, {"axis", 0}, {.name = "sizes", .arity = Arity::ANY}},
                       "Views of count parts along the axis: equal ones, or of these sizes.", split)),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;

NDArray reshape(const NDArray& x, const Shape& extents, Out out) {
  return call(builtIn<"reshape">(), {&x}, {.i = extents}, out);
}
NDArray permute(const NDArray& x, List<int64_t> axes, Out out) {
  return call(builtIn<"permute">(), {&x}, {.i = axes}, out);
}
NDArray transpose(const NDArray& x, Out out) { return call(builtIn<"transpose">(), {&x}, {}, out); }
NDArray expand_dims(const NDArray& x, List<int64_t> axes, Out out) {
  return call(builtIn<"expand_dims">(), {&x}, {.i = axes}, out);
}
NDArray squeeze(const NDArray& x, List<int64_t> axes, Out out) {
  return call(builtIn<"squeeze">(), {&x}, {.i = axes}, out);
}
NDArray broadcast_to(const NDArray& x, const Shape& extents, Out out) {
  return call(builtIn<"broadcast_to">(), {&x}, {.i = extents}, out);
}
NDArray reverse(const NDArray& x, List<int64_t> axes, Out out) {
  return call(builtIn<"reverse">(), {&x}, {.i = axes}, out);
}
NDArray slice(const NDArray& x, List<int64_t> ranges, Out out) {
  return call(builtIn<"slice">(), {&x}, {.i = ranges}, out);
}

std::vector<NDArray> unstack(const NDArray& x, int64_t axis) { return builtIn<"unstack">().evaluate({x}, {}, {axis}); }

std::vector<NDArray> split(const NDArray& x, int64_t count, int64_t axis, List<int64_t> sizes) {
  return builtIn<"split">().evaluate({x}, {}, internal::joined({count, axis}, sizes));
}

}  // namespace ops
}  // namespace tandem
