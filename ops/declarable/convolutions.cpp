// Convolutions and transposed convolutions, with PyTorch's shapes.
#include "ops/declarable/images.h"
#include "ops/gradients/StepOp.h"

namespace tandem::internal {
namespace {

using Role = ConvolutionParams::Role;
using enum Role;

// One of x, the weight and y from the other two, which are its inputs in that order. Each is linear in both, so the
// gradients are the same op again.
struct Convolve {
  int64_t result = Y;
  int64_t groups = 1;
  /// The windows, and then the result's extents.
  List<int64_t> geometry;

  int roleOf(int input) const { return input < result ? input : input + 1; }
};

const StepOp& convolveOp();

// The operand in the result's place is not read.
NDArray convolved(int64_t result, const std::array<NDArray, 3>& operands, const Shape& extents, const Windows& windows,
                  int64_t groups, const NDArray* bias = nullptr) {
  std::vector<int64_t> integers = flattened(windows);
  integers.insert(integers.begin(), {result, groups});
  integers.insert(integers.end(), extents.begin(), extents.end());
  const NDArray& first = operands[result == X ? WEIGHT : X];
  const NDArray& second = operands[result == Y ? WEIGHT : Y];
  return bias != nullptr ? convolveOp()({first, second, *bias}, integers) : convolveOp()({first, second}, integers);
}

std::array<NDArray, 3> operandsOf(const Context& call, const NDArray& result) {
  std::array<NDArray, 3> operands{result, result, result};
  for (const int input : {0, 1}) operands[call.args<Convolve>().roleOf(input)] = call.input(input);
  return operands;
}

void convolveBackward(const Context& call, Backward& grads) {
  const auto& args = call.args<Convolve>();
  const NDArray dOut = grads.dOut(0);
  // A copy that both gradients would need is made once.
  const auto operands = operandsOf(call, denseAs(dOut, dOut.dataType()));
  for (const int input : {0, 1}) {
    if (!grads.needs(input)) continue;
    grads.give(input, convolved(args.roleOf(input), operands, call.input(input).shape(), windowsIn(args.geometry),
                                args.groups));
  }
  if (call.inputCount() > 2) grads.give(2, operands[args.result]);
}

const StepOp& convolveOp() {
  static const StepOp op({
      .name = "convolve",
      .inputs = {{"first"}, {"second"}, {"bias", kFloats, Arity::OPTIONAL}},
      .iArgs = {argument("result", &Convolve::result), argument("groups", &Convolve::groups),
                argument("geometry", &Convolve::geometry)},
      .promotion = Promotion::COMMON,
      .shape =
          [](Context& call) {
            call.declareOutput(List<int64_t>(call.args<Convolve>().geometry.last(5)), call.promotedType(), 'c');
          },
      .kernel =
          [](const Context& call) {
            const auto& args = call.args<Convolve>();
            convolveInto(static_cast<Role>(args.result), operandsOf(call, call.output(0)),
                         call.inputCount() > 2 ? &call.input(2) : nullptr, windowsIn(args.geometry), args.groups);
          },
      .gradient = {convolveBackward, Keep::INPUTS},
  });
  return op;
}

struct Convolution {
  List<int64_t> stride, padding, outputPadding, dilation;
  int64_t groups = 1;
  bool same = false;
};

// A call's windows and the shape of its result, which it has checked.
class Geometry {
 public:
  Geometry(const Context& call, int count, bool isTransposed)
      : args_(call.args<Convolution>()), count_(count), isTransposed_(isTransposed), extents_(call.input(0).shape()) {
    const NDArray& weight = call.input(1);
    checkImages(call.input(0), count);
    if (weight.rankOf() != count + 2)
      fail(Status::BAD_RANK, "weight must have ", count + 2, " axes, but has shape ", weight.shape());
    const int channelAxis = call.input(0).rankOf() - count - 1;
    extents_ = withExtent(extents_, channelAxis, resultChannels(call));
    windows_ = windowsOf({extentsOf(weight).last(count), args_.stride, {}, args_.dilation}, count);
    for (int axis = 0; axis < count; ++axis) {
      const int place = channelAxis + 1 + axis;
      extents_ = withExtent(extents_, place, resultExtent(axis, extents_[place]));
    }
  }

  const Windows& windows() const { return windows_; }
  const Shape& extents() const { return extents_; }

 private:
  int64_t resultChannels(const Context& call) const {
    const NDArray& weight = call.input(1);
    const int64_t groups = args_.groups;
    if (groups < 1 || weight.sizeAt(0) % groups != 0 || weight.sizeAt(0) == 0)
      fail(Status::BAD_PARAMS, "the first axis of weight ", weight.shape(), " does not divide into ", groups,
           " groups");
    const int64_t inAllGroups = checkedMulAdd(weight.sizeAt(1), groups, 0, "groups");
    const int64_t taken = isTransposed_ ? weight.sizeAt(0) : inAllGroups;
    const int64_t made = isTransposed_ ? inAllGroups : weight.sizeAt(0);
    if (const int64_t given = call.input(0).sizeAt(-count_ - 1); given != taken) {
      fail(Status::BAD_SHAPE, "x ", extents_, " has ", given, " channels, but weight ", weight.shape(), " takes ",
           taken, groups > 1 ? text(" in ", groups, " groups") : "");
    }
    if (call.inputCount() > 2 && call.input(2).shape() != Shape{made})
      fail(Status::BAD_SHAPE, "bias must have shape [", made, "], not ", call.input(2).shape());
    return made;
  }

  // Sets the padding before the axis, and returns that after it.
  int64_t pad(int axis, Window& window) const {
    if (args_.same) {
      if (!args_.padding.empty()) fail(Status::BAD_PARAMS, "give either padding or same, and not both");
      if (window.stride != 1) fail(Status::BAD_PARAMS, "'same' padding needs a stride of 1, not ", window.stride);
      window.before = (window.reach() - 1) / 2;
      return window.reach() - 1 - window.before;
    }
    const bool isUneven = std::ssize(args_.padding) == int64_t{2} * count_;
    const auto side = [&](int which) {
      return valueOnAxis(args_.padding, isUneven ? 2 * axis + which : axis, isUneven ? 2 * count_ : count_, "padding",
                         0, 0);
    };
    window.before = side(0);
    return side(1);
  }

  int64_t resultExtent(int axis, int64_t extent) {
    Window& window = windows_[kSpatialAxes - count_ + axis];
    const int64_t after = pad(axis, window);
    const int64_t extra = valueOnAxis(args_.outputPadding, axis, count_, "outputPadding", 0, 0);
    if (extra >= std::max(window.stride, window.dilation))
      fail(Status::BAD_PARAMS, "outputPadding ", extra, " must be below the stride or the dilation");
    const int64_t result = isTransposed_ ? window.positionOf(extent - 1, 0) + window.reach() - after + extra
                                         : windowCount(window, extent, after);
    if (result < 1 || result > kMaxSpatialExtent)
      fail(Status::BAD_SHAPE, "an axis of the result would have ", result, " elements, of 1 to ", kMaxSpatialExtent);
    return result;
  }

  const Convolution& args_;
  int count_;
  bool isTransposed_;
  Shape extents_;
  Windows windows_;
};

NDArray convolution(const Context& call, int count, bool isTransposed) {
  const Geometry geometry(call, count, isTransposed);
  const Shape& extents = geometry.extents();
  const NDArray given = withChannelsLast(call.input(0), count);
  // The gradient of the weight would otherwise make this copy again.
  const NDArray images = denseAs(given, given.dataType());
  const auto [depth, height, width] = spatialExtents(extents, count);
  const Shape result{images.sizeAt(0), depth, height, width, extents[extents.size() - count - 1]};
  return withChannelsFirst(
      convolved(isTransposed ? X : Y, {images, withChannelsLast(call.input(1), count), images}, result,
                geometry.windows(), call.args<Convolution>().groups, call.inputCount() > 2 ? &call.input(2) : nullptr),
      extents);
}

OpDeclaration convolutionOp(int count, bool isTransposed) {
  constexpr const char* kAxes[] = {"length", "height, width", "depth, height, width"};
  const std::string options = isTransposed ? "padding outputPadding groups dilation" : "padding dilation groups same";
  OpDeclaration op{
      .name = text(isTransposed ? "conv_transpose" : "conv", count, 'd'),
      .doc = text(isTransposed ? "The transposed convolution" : "The convolution", " of x [batch, channels, ",
                  kAxes[count - 1], "] with weight [", isTransposed ? "in, out / groups" : "out, in / groups",
                  ", ...], as in PyTorch. The batch axis may be left out. Each option has one value, or one for each "
                  "axis, and padding may have a pair for each. The result has its channels last in memory."),
      .accuracy = kProductAccuracy,
      .inputs = {{"x", kFloats}, {"weight", kFloats}, {"bias", kFloats, Arity::OPTIONAL}},
      .iArgs = {argument("stride", &Convolution::stride).upTo(count).byNameOnly(),
                argument("padding", &Convolution::padding).upTo(2 * count).byNameOnly(),
                argument("dilation", &Convolution::dilation).upTo(count).byNameOnly(),
                argument("groups", &Convolution::groups).byNameOnly()},
      .signatures = {"x weight | bias stride " + options, "x weight stride | " + options},
      .cppSignatures = {"x weight | bias stride " + options},
      .promotion = Promotion::COMMON,
      .shape =
          [=](Context& call) {
            call.declareOutput(Geometry(call, count, isTransposed).extents(), call.promotedType());
          },
      .composite = [=](const Context& call) { return convolution(call, count, isTransposed); },
  };
  if (isTransposed) {
    op.iArgs.push_back(argument("outputPadding", &Convolution::outputPadding).upTo(count).byNameOnly());
  } else {
    op.bArgs.push_back(argument("same", &Convolution::same).byNameOnly());
  }
  return op;
}

}  // namespace

void declareConvolutions(Declarations& family) {
  for (int count = 1; count <= kSpatialAxes; ++count) {
    for (const bool isTransposed : {false, true}) family.push_back(convolutionOp(count, isTransposed));
  }
}

}  // namespace tandem::internal
