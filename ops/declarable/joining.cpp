// Ops that make an array from copies of others' parts.
#include <tandem/ops/creation.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/ordering.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/scans.h>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/building/indices.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"

namespace tandem {
namespace internal {
namespace {

struct Joining {
  Joining(const Context& context, bool stacks) {
    if (context.inputCount() == 0) fail(Status::BAD_ARGUMENTS, "takes at least one input");
    axis = shape::normalizeAxis(context.iArg(0), context.input(0).rankOf() + (stacks ? 1 : 0));
    for (int i = 0; i < context.inputCount(); ++i) {
      const NDArray& part = context.input(i);
      if (stacks && part.shape() != context.input(0).shape()) {
        fail(Status::BAD_SHAPE, "input ", i, " has shape ", part.shape(), ", but input 0 has ",
             context.input(0).shape());
      }
      parts.push_back(stacks ? withAxes(part, oneAxis(std::min(axis, kMaxRank - 1))) : part);
    }
  }

  std::vector<NDArray> parts;
  int axis;
};

OpDeclaration joinOp(const char* name, const char* doc, bool stacks) {
  return composite({.name = name,
                    .doc = doc,
                    .inputs = {{.name = "arrays", .arity = Arity::ANY}},
                    .iArgs = {{"axis", 0}},
                    .promotion = Promotion::COMMON,
                    .shape =
                        [=](Context& context) {
                          const Joining joining(context, stacks);
                          context.declareOutput(joinedShape(joining.parts, joining.axis), context.promotedType(),
                                                joining.parts[0].ordering());
                        }},
                   [=](const Context& context) {
                     const Joining joining(context, stacks);
                     bringHere(listOf(pointersTo(joining.parts)));
                     for (int64_t start = 0; const NDArray& part : joining.parts) {
                       narrowed(context.output(0), joining.axis, start, part.sizeAt(joining.axis)).assign(part);
                       start += part.sizeAt(joining.axis);
                     }
                   });
}

// x, with leading axes of extent 1 where there are more counts than axes.
NDArray paddedFor(const NDArray& x, const Shape& counts) {
  return withAxes(x, allAxes(std::max(static_cast<int>(counts.size()) - x.rankOf(), 0)));
}

void tileShape(Context& context) {
  const Shape counts = context.iArgs();
  Shape extents = paddedFor(context.input(0), counts).shape();
  for (size_t axis = extents.size() - counts.size(); const int64_t count : counts) {
    extents[axis] = grown(extents[axis], count, 0, "a count");
    ++axis;
  }
  context.declareOutput(extents, context.input(0).dataType(), 'c');
}

// Writes copies of x, whose extents divide out's. Each axis is cut in two, along one of which x is broadcast: the outer
// one to tile x, and the inner one to repeat each element.
void spread(const NDArray& x, const NDArray& out, bool eachElement) {
  Shape extents;
  Shape fromStrides;
  Shape toStrides;
  const auto add = [&](int64_t extent, int64_t fromStride, int64_t toStride) {
    if (extent == 1) return;
    extents.push_back(extent);
    fromStrides.push_back(fromStride);
    toStrides.push_back(toStride);
  };
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    const int64_t copies = out.sizeAt(axis) / x.sizeAt(axis);
    add(copies, 0, out.strideAt(axis) * (eachElement ? 1 : x.sizeAt(axis)));
    add(x.sizeAt(axis), x.strideAt(axis), out.strideAt(axis) * (eachElement ? copies : 1));
  }
  out.view(ShapeInfo::strided(out.dataType(), extents, toStrides), out.offset())
      .assign(x.view(ShapeInfo::strided(x.dataType(), extents, fromStrides), x.offset()));
}

void repeatShape(Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& counts = context.input(1);
  const Shape extents = context.iArgs().empty() ? Shape{x.lengthOf()} : x.shape();
  const int axis = context.iArgs().empty() ? 0 : shape::normalizeAxis(context.iArg(0), x.rankOf());
  if (!broadcastsTo(extentsOf(counts), {extents[axis]})) {
    fail(Status::BAD_SHAPE, "counts ", counts.shape(), " must be one, or one for each position of axis ", axis, " of ",
         extents);
  }
  const int64_t most =
      grown(extents[axis], std::max<int64_t>(checkBelow(counts, INT64_MAX, "counts"), 0), 0, "a count");
  context.declareOutput(withExtent(extents, axis, counts.lengthOf() == 1 ? most : ops::reduce_sum(counts).e<int64_t>()),
                        x.dataType(), 'c');
}

void repeat(const Context& context) {
  const NDArray x = context.iArgs().empty() ? context.input(0).reshape({-1}) : context.input(0);
  const NDArray& out = context.output(0);
  if (context.input(1).lengthOf() == 1) return spread(x, out, true);
  const int axis = context.iArgs().empty() ? 0 : shape::normalizeAxis(context.iArg(0), x.rankOf());
  const NDArray ends = ops::cumsum(context.input(1).cast(DataType::INT64));
  ops::gather(x, ops::searchsorted(ends, ops::range(out.sizeAt(axis)), true), axis, out);
}

// The shift of each axis, from 0 to its extent - 1.
Shape shiftsOf(const Shape& extents, List<int64_t> pairs) {
  Shape shifts = extents;
  std::ranges::fill(shifts, 0);
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const int axis = shape::normalizeAxis(pairs[i + 1], static_cast<int>(extents.size()));
    if (extents[axis] > 0) shifts[axis] = (shifts[axis] + pairs[i] % extents[axis] + extents[axis]) % extents[axis];
  }
  return shifts;
}

void rollFrom(int axis, const NDArray& x, const Shape& shifts, const NDArray& out) {
  while (axis < x.rankOf() && shifts[axis] == 0) ++axis;
  if (axis == x.rankOf()) {
    out.assign(x);
    return;
  }
  const int64_t rest = x.sizeAt(axis) - shifts[axis];
  rollFrom(axis + 1, narrowed(x, axis, 0, rest), shifts, narrowed(out, axis, shifts[axis], rest));
  rollFrom(axis + 1, narrowed(x, axis, rest, shifts[axis]), shifts, narrowed(out, axis, 0, shifts[axis]));
}

void rollShape(Context& context) {
  const NDArray& x = context.input(0);
  if (context.iArgs().size() == 1) return context.declareOutput(x.shape(), x.dataType(), 'c');
  if (context.iArgs().size() % 2 != 0)
    fail(Status::BAD_ARGUMENTS, "takes one shift, or pairs of a shift and an axis, but got ", context.iArgs().size(),
         " iArgs");
  shiftsOf(x.shape(), context.iArgs());
  context.declareOutput(x.shape(), x.dataType());
}

void roll(const Context& context) {
  const NDArray& x = context.input(0);
  if (context.iArgs().size() != 1) return rollFrom(0, x, shiftsOf(x.shape(), context.iArgs()), context.output(0));
  writeDense(context.output(0), x.dataType(), [&](const NDArray& out) {
    rollFrom(0, x.reshape({-1}), shiftsOf({x.lengthOf()}, {context.iArg(0), 0}), out.reshape({-1}));
  });
}

void padShape(Context& context) {
  const NDArray& x = context.input(0);
  const List<int64_t> widths = context.iArgs();
  const std::string& mode = context.sArg(0);
  if (mode != "constant" && mode != "reflect" && mode != "symmetric")
    fail(Status::BAD_PARAMS, "mode must be constant, reflect or symmetric, not '", mode, "'");
  if (std::ssize(widths) != 2 * x.rankOf())
    fail(Status::BAD_ARGUMENTS, "takes two widths for each axis of ", x.shape(), ", but got ", widths.size());
  Shape extents = x.shape();
  for (size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] > 0 && x.shape()[i / 2] == 0 && mode != "constant")
      fail(Status::BAD_SHAPE, "axis ", i / 2, " of ", x.shape(), " has nothing to mirror");
    extents[i / 2] = grown(1, widths[i], extents[i / 2], "a width");
  }
  if (context.inputCount() == 1) {
    checkArgumentFits(context.tArg(0), "value", x.dataType());
  } else if (context.input(1).rankOf() != 0 || !context.tArgs().empty()) {
    fail(Status::BAD_ARGUMENTS, "takes its value as one 0-d input, or as one tArg");
  } else {
    checkValuesFit(context.input(1), x.dataType());
  }
  context.declareOutput(extents, x.dataType());
}

// Fills an axis from its first `filled` positions, mirroring whole multiples of `stretch` about the end. That doubles
// what is filled each time. `skip` is 1 if the edge is not repeated.
void mirror(const NDArray& line, int axis, int64_t filled, int64_t stretch, int64_t skip) {
  while (filled < line.sizeAt(axis)) {
    const int64_t count = std::min((filled - skip) / stretch * stretch, line.sizeAt(axis) - filled);
    narrowed(line, axis, filled, count).assign(flipped(narrowed(line, axis, filled - skip - count, count), axis));
    filled += count;
  }
}

void pad(const Context& context) {
  const NDArray& x = context.input(0);
  // Entry a is the part of the output that has its margins on the axes from a on.
  std::vector<NDArray> parts{context.output(0)};
  for (int axis = 0; axis < x.rankOf(); ++axis)
    parts.push_back(narrowed(parts.back(), axis, context.iArg(2 * axis), x.sizeAt(axis)));
  const NDArray value = context.inputCount() > 1 ? context.input(1) : NDArray(context.tArg(0));
  bringHere({&value});
  parts.back().assign(x);
  for (int axis = x.rankOf() - 1; axis >= 0; --axis) {
    const NDArray& part = parts[axis];
    const int64_t before = context.iArg(2 * axis);
    const int64_t extent = x.sizeAt(axis);
    const int64_t rest = part.sizeAt(axis) - before;
    if (context.sArg(0) == "constant") {
      narrowed(part, axis, 0, before).assign(value);
      narrowed(part, axis, before + extent, rest - extent).assign(value);
    } else {
      const int64_t skip = context.sArg(0) == "reflect" && extent > 1 ? 1 : 0;
      mirror(narrowed(part, axis, before, rest), axis, extent, extent - skip, skip);
      mirror(flipped(part, axis), axis, rest, extent - skip, skip);
    }
  }
}

}  // namespace

std::vector<OpDeclaration> joiningOps() {
  return {

      withGradient(joinOp("concat", "The arrays, one after the other along the axis.", false), gradients::join(false)),
      withGradient(joinOp("stack", "The arrays, which have one shape, along a new axis.", true), gradients::join(true)),
      seenThrough(composite({.name = "tile",
                             .doc = "Copies of x, so many along each of the last axes.",
                             .inputs = {{"x"}},
                             .iArgs = {{.name = "counts", .arity = Arity::ANY}},
                             .shape = tileShape},
                            [](const Context& context) {
                              spread(paddedFor(context.input(0), context.iArgs()), context.output(0), false);
                            })),
      seenThrough(composite(
          {.name = "repeat",
           .doc = "Each position of the axis, or with none each element, so many times over. There is one count, "
                  "or one for each.",
           .inputs = {{"x"}, {"counts", kIndexTypes}},
           .iArgs = {{.name = "axis", .arity = Arity::OPTIONAL}},
           .shape = repeatShape},
          repeat)),
      seenThrough(
          composite({.name = "roll",
                     .doc = "x shifted round. The shifts are pairs of a shift and an axis, or one shift of all the "
                            "elements in C order.",
                     .inputs = {{"x"}},
                     .iArgs = {{.name = "shifts", .arity = Arity::ANY}},
                     .shape = rollShape},
                    roll)),
      seenThrough(composite(
          {.name = "pad",
           .doc = "x with margins, of a width before and one after each axis. They hold the value; or in mode "
                  "reflect or symmetric, x's mirror image without or with its edge.",
           .inputs = {{"x"}, {.name = "value", .arity = Arity::OPTIONAL}},
           .tArgs = {{"value", 0.0}},
           .iArgs = {{.name = "widths", .arity = Arity::ANY}},
           .sArgs = {{"mode", "constant"}},
           .forms = {"in.x i.widths | s.mode t.value", "in.x i.widths s.mode in.value"},
           .shape = padShape},
          pad)),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;
using internal::listOf;
using internal::pointersTo;

NDArray concat(List<NDArray> arrays, int64_t axis, Out out) {
  return call(builtIn<"concat">(), listOf(pointersTo(arrays)), {.i = {axis}}, out);
}
NDArray stack(List<NDArray> arrays, int64_t axis, Out out) {
  return call(builtIn<"stack">(), listOf(pointersTo(arrays)), {.i = {axis}}, out);
}
NDArray tile(const NDArray& x, List<int64_t> counts, Out out) {
  return call(builtIn<"tile">(), {&x}, {.i = counts}, out);
}
NDArray repeat(const NDArray& x, const NDArray& counts, std::optional<int64_t> axis, Out out) {
  return call(builtIn<"repeat">(), {&x, &counts}, {.i = listOf(axis)}, out);
}

NDArray roll(const NDArray& x, int64_t shift, std::optional<int64_t> axis, Out out) {
  return call(builtIn<"roll">(), {&x}, {.i = internal::joined({shift}, listOf(axis))}, out);
}

NDArray pad(const NDArray& x, List<int64_t> widths, const std::string& mode, const NDArray& value, Out out) {
  return call(builtIn<"pad">(), {&x, &value}, {.i = widths, .s = {mode}}, out);
}

}  // namespace ops
}  // namespace tandem
