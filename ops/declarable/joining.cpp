// Ops that make an array from copies of others' parts.
#include <tandem/ops/indexing.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/scans.h>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/joins.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

struct Join {
  Axis axis = 0;
};

std::vector<const NDArray*> inputsOf(const Context& call) {
  std::vector<const NDArray*> inputs(call.inputCount());
  for (int i = 0; i < call.inputCount(); ++i) inputs[i] = &call.input(i);
  return inputs;
}

int joinedAxis(const Context& call, bool stacks) {
  if (call.inputCount() == 0) fail(Status::BAD_ARGUMENTS, "takes at least one input");
  return call.args<Join>().axis.of(call.input(0).rankOf() + (stacks ? 1 : 0));
}

void declareJoined(Context& call, bool stacks) {
  const int axis = joinedAxis(call, stacks);
  const NDArray& first = call.input(0);
  if (!stacks) return call.declareOutput(joinedShape(inputsOf(call), axis), call.promotedType(), first.ordering());
  for (int i = 1; i < call.inputCount(); ++i) {
    if (!sameValues(extentsOf(call.input(i)), extentsOf(first)))
      fail(Status::BAD_SHAPE, "input ", i, " has shape ", call.input(i).shape(), ", but input 0 has ", first.shape());
  }
  const NDArray part = unsqueezed(first, oneAxis(std::min(axis, kMaxRank - 1)));
  call.declareOutput(withExtent(part.shape(), axis, call.inputCount()), call.promotedType(), part.ordering());
}

void joinBackward(const Context& call, Backward& grads, bool stacks) {
  const NDArray g = grads.dOut(0);
  const int axis = call.args<Join>().axis.of(g.rankOf());
  int64_t start = 0;
  for (int i = 0; i < call.inputCount(); ++i) {
    const int64_t count = stacks ? 1 : call.input(i).sizeAt(axis);
    const NDArray part = narrowed(g, axis, start, count);
    grads.give(i, stacks ? squeezed(part, oneAxis(axis)) : part);
    start += count;
  }
}

OpDeclaration joinOp(const char* name, const char* doc, bool stacks) {
  return {
      .name = name,
      .doc = doc,
      .inputs = {{"arrays", kAnyOrComplex, Arity::ANY}},
      .iArgs = {argument("axis", &Join::axis)},
      .promotion = Promotion::COMMON,
      .shape = [stacks](Context& call) { declareJoined(call, stacks); },
      .kernel = [stacks](const Context& call) { joinInto(inputsOf(call), joinedAxis(call, stacks), call.output(0)); },
      .gradient = {[stacks](const Context& call, Backward& grads) { joinBackward(call, grads, stacks); },
                   Keep::NOTHING},
  };
}

// Fills `out`, whose extents are multiples of x's. Each axis is cut in two, along one of which x is
// broadcast: the outer one to tile x, and the inner one to repeat each element.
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

struct Tile {
  List<int64_t> counts;
};

// Returns x, with leading axes of extent 1 where there are more counts than axes.
NDArray tiledInput(const Context& call) {
  const NDArray& x = call.input(0);
  return unsqueezed(x, allAxes(std::max(static_cast<int>(Shape(call.args<Tile>().counts).size()) - x.rankOf(), 0)));
}

void declareTiled(Context& call) {
  const List<int64_t> counts = call.args<Tile>().counts;
  Shape extents = tiledInput(call).shape();
  for (size_t i = 0, axis = extents.size() - counts.size(); i < counts.size(); ++i, ++axis)
    extents[axis] = checkedMulAdd(extents[axis], counts[i], 0, "a count");
  call.declareOutput(extents, call.input(0).dataType(), 'c');
}

void tile(const Context& call, const NDArray& out) { spread(tiledInput(call), out, false); }

OpDeclaration tileOp() {
  return {
      .name = "tile",
      .doc = "The array of copies of x, with `counts` of them along each of the last axes.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("counts", &Tile::counts)},
      .shape = declareTiled,
      .kernel = intoOutput<tile>,
      .composite = intoNewOutput<tile>,
  };
}

struct Repeat {
  std::optional<Axis> axis;

  int axisOf(const NDArray& x) const { return axis ? axis->of(x.rankOf()) : 0; }
};

void declareRepeated(Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& counts = call.input(1);
  const Shape extents = call.args<Repeat>().axis ? x.shape() : Shape{x.lengthOf()};
  const int axis = call.args<Repeat>().axisOf(x);
  if (!broadcastsTo(extentsOf(counts), {extents[axis]})) {
    fail(Status::BAD_SHAPE, "counts ", counts.shape(), " must be one, or one for each position of axis ", axis, " of ",
         extents);
  }
  const int64_t most =
      checkedMulAdd(extents[axis], std::max<int64_t>(checkBelow(counts, INT64_MAX, "counts"), 0), 0, "a count");
  call.declareOutput(withExtent(extents, axis, counts.lengthOf() == 1 ? most : ops::reduce_sum(counts).e<int64_t>()),
                     x.dataType(), 'c');
}

void repeat(const Context& call, const NDArray& out) {
  const auto& args = call.args<Repeat>();
  const NDArray x = args.axis ? call.input(0) : call.input(0).reshape({-1});
  const NDArray& counts = call.input(1);
  if (counts.lengthOf() == 1) return spread(x, out, true);
  const NDArray ends = ops::cumsum(asType(counts, DataType::INT64));
  // A result comes from the slice that follows all those that end at or before it.
  const int64_t total = out.sizeAt(args.axisOf(x));
  const NDArray endings = zeros({total + 1}, DataType::INT64).addAt({ends}, 1);
  ops::gather(x, narrowed(ops::cumsum(endings, 0, false, false, endings), 0, 0, total), args.axisOf(x), out);
}

OpDeclaration repeatOp() {
  return {
      .name = "repeat",
      .doc =
          "x with each slice along the axis repeated. Without an axis, each element is, and the result is a vector. "
          "There is one count, or one for each. Throws if one is negative.",
      .inputs = {{"x", kAnyOrComplex}, {"counts", kIntegers}},
      .iArgs = {argument("axis", &Repeat::axis)},
      .valueDependentShape = true,
      .shape = declareRepeated,
      .kernel = intoOutput<repeat>,
      .composite = intoNewOutput<repeat>,
  };
}

struct Roll {
  List<int64_t> shifts;
};

// Returns the shift of each axis, from 0 to its extent - 1.
Shape shiftsOf(const Shape& extents, List<int64_t> pairs) {
  Shape shifts = extents;
  std::ranges::fill(shifts, 0);
  for (size_t i = 0; i < pairs.size(); i += 2) {
    const int axis = shape::normalizeAxis(pairs[i + 1], static_cast<int>(extents.size()));
    if (extents[axis] > 0) shifts[axis] = (shifts[axis] + pairs[i] % extents[axis] + extents[axis]) % extents[axis];
  }
  return shifts;
}

// Copies x to `out`, shifted along the axes from this one on.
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

void declareRolled(Context& call) {
  const NDArray& x = call.input(0);
  const List<int64_t> shifts = call.args<Roll>().shifts;
  if (shifts.size() == 1) return call.declareOutput(x.shape(), x.dataType(), 'c');
  if (shifts.size() % 2 != 0)
    fail(Status::BAD_ARGUMENTS, "takes one shift, or pairs of a shift and an axis, but got ", shifts.size(), " iArgs");
  shiftsOf(x.shape(), shifts);
  declareLikeInput(call);
}

void roll(const Context& call, const NDArray& out) {
  const NDArray& x = call.input(0);
  const List<int64_t> shifts = call.args<Roll>().shifts;
  if (shifts.size() != 1) return rollFrom(0, x, shiftsOf(x.shape(), shifts), out);
  writeDense(out, out.dataType(), [&](const NDArray& to) {
    rollFrom(0, x.reshape({-1}), shiftsOf({x.lengthOf()}, {shifts[0], 0}), to.reshape({-1}));
  });
}

OpDeclaration rollOp() {
  return {
      .name = "roll",
      .doc =
          "x shifted cyclically. The shifts are pairs of a shift and an axis, or one shift of all the elements in C "
          "order.",
      .inputs = {{"x", kAnyOrComplex}},
      .iArgs = {argument("shifts", &Roll::shifts).byNameOnly(2)},
      .shape = declareRolled,
      .kernel = intoOutput<roll>,
      .composite = intoNewOutput<roll>,
  };
}

struct Pad {
  List<int64_t> widths;
  std::string_view mode = "constant";
  std::optional<double> value;
};

void declarePadded(Context& call) {
  const NDArray& x = call.input(0);
  const auto& [widths, mode, value] = call.args<Pad>();
  if (std::ssize(widths) != 2 * x.rankOf())
    fail(Status::BAD_ARGUMENTS, "takes two widths for each axis of ", x.shape(), ", but got ", widths.size());
  Shape extents = x.shape();
  for (size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] > 0 && x.shape()[i / 2] == 0 && mode != "constant")
      fail(Status::BAD_SHAPE, "axis ", i / 2, " of ", x.shape(), " has nothing to mirror");
    extents[i / 2] = checkedMulAdd(1, widths[i], extents[i / 2], "a width");
  }
  if (call.inputCount() > 1 && (call.input(1).rankOf() != 0 || value))
    fail(Status::BAD_ARGUMENTS, "takes its value as one 0-d input, or as one tArg");
  if (value) checkArgumentFits(*value, "value", x.dataType());
  call.declareOutput(extents, x.dataType());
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

// The same with copies that are not mirrored.
void cycle(const NDArray& line, int axis, int64_t filled, int64_t period) {
  while (filled < line.sizeAt(axis)) {
    const int64_t back = filled / period * period;
    const int64_t count = std::min(back, line.sizeAt(axis) - filled);
    narrowed(line, axis, filled, count).assign(narrowed(line, axis, filled - back, count));
    filled += count;
  }
}

void pad(const Context& call, const NDArray& out) {
  const NDArray& x = call.input(0);
  const auto& [widths, mode, number] = call.args<Pad>();
  const NDArray value = call.inputCount() > 1 ? call.input(1) : NDArray(number.value_or(0));
  // Entry a is the part of the output that has its margins on the axes from a on.
  std::vector<NDArray> parts{out};
  for (int axis = 0; axis < x.rankOf(); ++axis)
    parts.push_back(narrowed(parts.back(), axis, widths[size_t{2} * axis], x.sizeAt(axis)));
  prefetch({&value});
  parts.back().assign(x);
  for (int axis = x.rankOf() - 1; axis >= 0; --axis) {
    const NDArray& part = parts[axis];
    const int64_t before = widths[size_t{2} * axis];
    const int64_t extent = x.sizeAt(axis);
    const int64_t rest = part.sizeAt(axis) - before;
    if (mode == "constant" || mode == "edge") {
      const auto margin = [&](int64_t edge) { return mode == "edge" ? narrowed(part, axis, edge, 1) : value; };
      narrowed(part, axis, 0, before).assign(margin(before));
      narrowed(part, axis, before + extent, rest - extent).assign(margin(before + extent - 1));
    } else if (mode == "wrap") {
      cycle(narrowed(part, axis, before, rest), axis, extent, extent);
      cycle(flipped(part, axis), axis, rest, extent);
    } else {
      const int64_t skip = mode == "reflect" && extent > 1 ? 1 : 0;
      mirror(narrowed(part, axis, before, rest), axis, extent, extent - skip, skip);
      mirror(flipped(part, axis), axis, rest, extent - skip, skip);
    }
  }
}

OpDeclaration padOp() {
  return {
      .name = "pad",
      .doc =
          "x with margins, of one width before each axis and one after it. They hold the value, which is 0 by default. "
          "In mode 'reflect' they hold x's mirror image without its edge, and in mode 'symmetric' with it. Mode 'edge' "
          "repeats the edge, and 'wrap' all of x.",
      .inputs = {{"x", kAnyOrComplex}, {"value", kAnyOrComplex, Arity::OPTIONAL}},
      .tArgs = {argument("value", &Pad::value)},
      .iArgs = {argument("widths", &Pad::widths)},
      .sArgs = {argument("mode", &Pad::mode).oneOf({"constant", "reflect", "symmetric", "edge", "wrap"})},
      .signatures = {"x widths | mode tArg:value", "x widths mode input:value"},
      .cppSignatures = {"x widths | mode input:value"},
      .shape = declarePadded,
      .checkValues =
          [](const Context& call) {
            if (call.inputCount() > 1) checkValuesFit(call.input(1), call.input(0).dataType());
          },
      .kernel = intoOutput<pad>,
      .composite = intoNewOutput<pad>,
  };
}

}  // namespace

void declareJoining(Declarations& family) {
  family.push_back(joinOp("concat", "The arrays, one after the other along the axis.", false));
  family.push_back(joinOp("stack", "The arrays, which have one shape, along a new axis.", true));
  family.push_back(tileOp());
  family.push_back(repeatOp());
  family.push_back(rollOp());
  family.push_back(padOp());
}

}  // namespace tandem::internal
