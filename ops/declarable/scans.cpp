#include <tandem/ops/arithmetic.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/logic.h>
#include <tandem/ops/scans.h>

#include "array/fail.h"
#include "ops/building/building.h"
#include "ops/building/compute.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"

namespace tandem {
namespace internal {
namespace {

void scanShape(Context& context) {
  const NDArray& x = context.input(0);
  flagAt(context, 0, "exclusive");
  flagAt(context, 1, "reverse");
  if (context.iArgs().size() < 3) return context.declareOutput(x.shape(), sumTypeOf(x.dataType()), 'c');
  shape::normalizeAxis(context.iArg(2), x.rankOf());
  context.declareOutput(x.shape(), sumTypeOf(x.dataType()));
}

// An exclusive scan is the inclusive one of all but the last, written one place on.
void scanDense(const NDArray& from, const NDArray& to, TaskGrid grid, bool product, bool exclusive, bool reverse) {
  const int64_t step = reverse ? -grid.k : grid.k;
  const int64_t first = reverse ? (grid.j - 1) * grid.k : 0;
  const int64_t size = sizeOf(to.dataType());
  const std::optional<NDArray> start = exclusive ? std::optional<NDArray>(product ? 1 : 0) : std::nullopt;
  if (grid.j > (exclusive ? 1 : 0)) {
    onCurrentSide({&to}, {&from}, [&](const Side& side) {
      side.helpers.scan(side.context, {to.dataType(), product, side.at(from) + first * size,
                                       side.at(to) + (first + (exclusive ? step : 0)) * size, grid.i,
                                       grid.j - (exclusive ? 1 : 0), grid.k, grid.j * grid.k, step});
    });
  }
  if (start) to.reshape({grid.i, grid.j, grid.k}).slice({Slice{}, reverse ? -1 : 0}).assign(*start);
}

template <bool kProduct>
void scan(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& out = context.output(0);
  const Lines lines = context.iArgs().size() < 3 ? Lines{x, out, {.j = x.lengthOf()}}
                                                 : linesOf(x, out, shape::normalizeAxis(context.iArg(2), x.rankOf()));
  const DataType type = storageTypeOn(LaunchContext::current(), out.dataType());
  writeDense(lines.to, type, [&](const NDArray& to) {
    scanDense(denseAs(lines.from, type), to, lines.grid, kProduct, context.iArg(0) == 1, context.iArg(1) == 1);
  });
}

OpDeclaration scanOp(const char* name, const char* alias, const std::string& what, const Accuracy& accuracy,
                     void (*helper)(const Context&)) {
  return composite({.name = name,
                    .aliases = {alias},
                    .doc = "Running " + what +
                           " along the axis, or with none, through all of x in C order, keeping its shape. Exclusive "
                           "ones leave out each "
                           "element itself. Bools and small integers widen to 64 bits.",
                    .accuracy = accuracy,
                    .inputs = {{"x"}},
                    .iArgs = {{"exclusive", 0}, {"reverse", 0}, {.name = "axis", .arity = Arity::OPTIONAL}},
                    .shape = scanShape},
                   helper);
}

// x, between what goes before and after it unless n is 0. A 0-d one is one element of each line.
std::vector<NDArray> diffParts(const Context& context, int axis) {
  std::vector<NDArray> parts{context.input(0)};
  for (int i = 1; i < context.inputCount() && context.iArg(0) > 0; ++i) {
    const NDArray& part = context.input(i);
    parts.insert(i == 1 ? parts.begin() : parts.end(),
                 part.rankOf() > 0 ? part : part.broadcastTo(withExtent(context.input(0).shape(), axis, 1)));
  }
  return parts;
}

void diffShape(Context& context) {
  const int axis = shape::normalizeAxis(context.iArg(1), context.input(0).rankOf());
  if (context.iArg(0) < 0) fail(Status::BAD_PARAMS, "n must not be negative, but is ", context.iArg(0));
  const Shape extents = joinedShape(diffParts(context, axis), axis);
  context.declareOutput(withExtent(extents, axis, std::max<int64_t>(extents[axis] - context.iArg(0), 0)),
                        context.promotedType());
}

void diff(const Context& context) {
  const NDArray& out = context.output(0);
  const int axis = shape::normalizeAxis(context.iArg(1), out.rankOf());
  NDArray x = context.inputCount() > 1 ? ops::concat(diffParts(context, axis), axis) : context.input(0);
  if (context.iArg(0) == 0) out.assign(x);
  for (int64_t left = context.iArg(0); left > 0; --left) {
    const int64_t count = x.sizeAt(axis) - 1;
    const NDArray later = narrowed(x, axis, 1, count);
    const NDArray earlier = narrowed(x, axis, 0, count);
    x = call(x.dataType() == DataType::BOOL ? builtIn<"not_equals">() : builtIn<"subtract">(), {&later, &earlier}, {},
             left == 1 ? out : ops::Out());
  }
}

}  // namespace

std::vector<OpDeclaration> scanOps() {
  constexpr DataTypeSet kAll = TND_TYPE_SET(TND_ALL_TYPES);
  return {

      withGradient(scanOp("cumsum", "cumulative_sum", "sums", {1, 4, "of the sum of the sizes, where that is finite"},
                          scan<false>),
                   gradients::cumsum()),
      withGradient(scanOp("cumprod", "cumulative_prod", "products",
                          {1, 1, "for each factor, until a product leaves float64's range"}, scan<true>),
                   gradients::cumprod()),
      seenThrough(composite(
          {.name = "diff",
           .doc = "Differences of neighbours along the axis, taken n times, after joining prepend and append to "
                  "x. For bools it is whether they differ.",
           .accuracy = {.note = "each subtraction"},
           .inputs = {{"x"}, {"prepend", kAll, Arity::OPTIONAL}, {"append", kAll, Arity::OPTIONAL}},
           .iArgs = {{"n", 1}, {"axis", -1}},
           .forms = {"in.x | i.n i.axis in.prepend in.append"},
           .promotion = Promotion::COMMON,
           .shape = diffShape},
          diff)),
  };
}

}  // namespace internal

namespace ops {
namespace {

NDArray scanWith(const DeclarableOp& op, const NDArray& x, std::optional<int64_t> axis, bool exclusive, bool reverse,
                 Out out) {
  const int64_t arguments[] = {exclusive, reverse, axis.value_or(0)};
  return internal::call(op, {&x}, {.i = std::span(arguments, axis ? 3 : 2)}, out);
}

}  // namespace

using internal::builtIn;

NDArray cumsum(const NDArray& x, std::optional<int64_t> axis, bool exclusive, bool reverse, Out out) {
  return scanWith(builtIn<"cumsum">(), x, axis, exclusive, reverse, out);
}
NDArray cumprod(const NDArray& x, std::optional<int64_t> axis, bool exclusive, bool reverse, Out out) {
  return scanWith(builtIn<"cumprod">(), x, axis, exclusive, reverse, out);
}
NDArray diff(const NDArray& x, int64_t n, int64_t axis, Out out) {
  return internal::call(builtIn<"diff">(), {&x}, {.i = {n, axis}}, out);
}

}  // namespace ops
}  // namespace tandem
