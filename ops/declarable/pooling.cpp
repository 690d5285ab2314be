// Pooling and interpolation, with PyTorch's shapes and positions.
#include <tandem/ops/Tape.h>
#include <tandem/ops/reductions.h>

#include <bit>
#include <cmath>

#include "ops/declarable/images.h"
#include "ops/gradients/StepOp.h"
#include "ops/gradients/arrays.h"
#include "ops/gradients/vjp.h"
#include "ops/launchers/pixels.h"

namespace tandem::internal {
namespace {

using enum ResamplingRule::Method;

constexpr const char* kAxes[] = {"length", "height, width", "depth, height, width"};
constexpr Accuracy kAverageAccuracy{
    1, 1, "That is for each element of a window, in ulps of the average of their absolute values."};

// The steps take images as [planes, depth, height, width, channels].
struct Step {
  int64_t isTransposed = 0;
  List<int64_t> geometry;
};

void declareImages(Context& call, std::array<int64_t, kSpatialAxes> extents) {
  const NDArray& x = call.input(0);
  call.declareOutput({x.sizeAt(0), extents[0], extents[1], extents[2], x.sizeAt(4)}, x.dataType(), 'c');
}

// Rules as the arguments of a step, and back.
std::vector<int64_t> argumentsOf(const ResamplingRules& rules, bool isTransposed) {
  std::vector<int64_t> values{isTransposed ? 1 : 0};
  for (const ResamplingRule& r : rules) {
    values.insert(values.end(), {r.method, r.inputs, r.outputs, r.window.taps, r.window.stride, r.window.before,
                                 r.countsPadding, r.divisor, std::bit_cast<int64_t>(r.step), r.alignsCorners});
  }
  return values;
}

ResamplingRules rulesOf(const Context& call) {
  ResamplingRules rules;
  for (const int64_t* v = call.args<Step>().geometry.data(); ResamplingRule & rule : rules) {
    rule = {static_cast<ResamplingRule::Method>(v[0]),
            v[1],
            v[2],
            {v[3], v[4], 1, v[5]},
            v[6] != 0,
            v[7],
            std::bit_cast<double>(v[8]),
            v[9] != 0};
    v += 10;
  }
  return rules;
}

// It is linear, so its gradient is its transpose.
NDArray resampled(const NDArray& images, const ResamplingRules& rules, bool isTransposed) {
  static const StepOp op({
      .name = "resample",
      .inputs = {{"x"}},
      .iArgs = {argument("isTransposed", &Step::isTransposed), argument("geometry", &Step::geometry)},
      .shape =
          [](Context& call) {
            const auto extent =
                call.args<Step>().isTransposed != 0 ? &ResamplingRule::inputs : &ResamplingRule::outputs;
            const auto [depth, height, width] = rulesOf(call);
            declareImages(call, {depth.*extent, height.*extent, width.*extent});
          },
      .kernel =
          [](const Context& call) {
            resampleInto(call.input(0), rulesOf(call), call.args<Step>().isTransposed != 0, call.output(0));
          },
      .gradient = {[](const Context& call, Backward& grads) {
                     grads.give(0, resampled(grads.dOut(0), rulesOf(call), call.args<Step>().isTransposed == 0));
                   },
                   Keep::NOTHING},
  });
  return op({images}, argumentsOf(rules, isTransposed));
}

Shape withSpatialExtents(const NDArray& x, int count, const ResamplingRules& rules) {
  Shape extents = x.shape();
  for (int back = 1; back <= count; ++back) extents.end()[-back] = rules.end()[-back].outputs;
  return extents;
}

// Makes the shape function and the composite of an op whose rules, for the last `count` axes, come from `describe`.
struct Resampling {
  int count;
  ResamplingRules rules;
};

OpDeclaration resamplingOp(OpDeclaration op, const std::function<Resampling(const Context&)>& describe) {
  op.inputs = {{"x", kFloats}};
  op.shape = [=](Context& call) {
    const auto [count, rules] = describe(call);
    call.declareOutput(withSpatialExtents(call.input(0), count, rules), call.input(0).dataType());
  };
  op.composite = [=](const Context& call) {
    const Resampling how = describe(call);
    const NDArray& x = call.input(0);
    // A whole plane may be long, and a reduction is the faster and more accurate way to average it.
    if (how.rules.back().method == AREA && std::ranges::count(how.rules, 1, &ResamplingRule::outputs) == kSpatialAxes)
      return ops::reduce_mean(x, listOf(allAxes(x.rankOf()) & ~allAxes(x.rankOf() - how.count)), true);
    return overPlanes(x, how.count, withSpatialExtents(x, how.count, how.rules),
                      [&](const NDArray& images) { return resampled(images, how.rules, false); });
  };
  return op;
}

struct Pool {
  List<int64_t> kernelSize, stride, padding, dilation;
  bool ceilMode = false;
  bool countIncludePad = true;
  std::optional<int64_t> divisorOverride;
};

Resampling poolingOf(const Context& call, int count) {
  const auto& args = call.args<Pool>();
  checkImages(call.input(0), count);
  const Windows windows = windowsOf({args.kernelSize, args.stride, args.padding, args.dilation}, count, true);
  const auto extents = spatialExtents(call.input(0).shape(), count);
  if (args.divisorOverride == 0) fail(Status::BAD_PARAMS, "divisorOverride must not be 0");
  Resampling pooling{count, {}};
  for (int axis = 0; axis < kSpatialAxes; ++axis) {
    const Window& window = windows[axis];
    if (window.before > window.taps / 2)
      fail(Status::BAD_PARAMS, "padding ", window.before, " must be at most half of the window's size ", window.taps);
    pooling.rules[axis] = {
        AVERAGE, extents[axis],        windowCount(window, extents[axis], window.before, args.ceilMode),
        window,  args.countIncludePad, !args.divisorOverride ? 0 : axis == 0 ? *args.divisorOverride : 1};
  }
  return pooling;
}

std::vector<OpArgument<int64_t>> windowArguments(int count, OpArgument<int64_t> last) {
  return {argument("kernelSize", &Pool::kernelSize).upTo(count).required().byNameOnly(),
          argument("stride", &Pool::stride).upTo(count).byNameOnly(),
          argument("padding", &Pool::padding).upTo(count).byNameOnly(), std::move(last).byNameOnly()};
}

std::string poolDoc(const char* what, int count) {
  return text("The ", what, " each window of x [batch, channels, ", kAxes[count - 1],
              "], as in PyTorch. The batch axis may be left out, and the stride defaults to kernelSize.");
}

OpDeclaration averagePoolOp(int count) {
  return resamplingOp(
      {.name = text("avg_pool", count, 'd'),
       .doc = poolDoc("average of", count),
       .accuracy = kAverageAccuracy,
       .iArgs = windowArguments(count, argument("divisorOverride", &Pool::divisorOverride)),
       .bArgs = {argument("ceilMode", &Pool::ceilMode), argument("countIncludePad", &Pool::countIncludePad)}},
      [=](const Context& call) { return poolingOf(call, count); });
}

struct Places {
  List<int64_t> geometryAndExtents;
};

// It is an op so that a trace can record it.
NDArray placesOfMaxima(const NDArray& x, List<int64_t> geometry, const Shape& extents) {
  static const StepOp op({
      .name = "places_of_maxima",
      .inputs = {{"x"}},
      .iArgs = {argument("geometryAndExtents", &Places::geometryAndExtents)},
      .composite =
          [](const Context& call) {
            const List<int64_t> given = call.args<Places>().geometryAndExtents;
            return maxPoolPlaces(call.input(0), windowsIn(given), List<int64_t>(given.last(5)));
          },
      .gradient = zeroGradient(),
  });
  std::vector<int64_t> integers(geometry.begin(), geometry.end());
  integers.insert(integers.end(), extents.begin(), extents.end());
  return op({x}, integers);
}

void maxPoolBackward(const Context& call, Backward& grads) {
  const NDArray& x = call.input(0);
  const Windows windows = windowsIn(call.args<Step>().geometry);
  const NDArray g = grads.dOut(0);
  const NDArray places = placesOfMaxima(x, call.args<Step>().geometry, g.shape());
  if (!Tape::isRecording()) {
    const NDArray dx = NDArrayFactory::empty(x.shape(), x.dataType());
    runRepeatably({&g, &places}, {&dx}, [windows](auto reads, auto writes) {
      maxPoolGradientInto(*reads[0], *reads[1], windows, *writes[0]);
    });
    return grads.give(0, dx);
  }
  const Shape flat{x.sizeAt(0), -1, x.sizeAt(4)};
  const NDArray positions = positionsOf(places);
  const NDArray chosen = ops::select(positions >= 0, g, 0).reshape(flat);
  const int64_t pixels = x.sizeAt(1) * x.sizeAt(2) * x.sizeAt(3);
  grads.give(0, scatteredAlong(chosen, positions.reshape(flat), 1, pixels).reshape(x.shape()));
}

NDArray maxPool(const Context& call, int count) {
  static const StepOp op({
      .name = "pool_maxima",
      .inputs = {{"x"}},
      .iArgs = {argument("geometry", &Step::geometry)},
      .shape =
          [](Context& step) {
            const auto extents = step.args<Step>().geometry.last(kSpatialAxes);
            declareImages(step, {extents[0], extents[1], extents[2]});
          },
      .kernel =
          [](const Context& step) {
            maxPoolInto(step.input(0), windowsIn(step.args<Step>().geometry), step.output(0));
          },
      .gradient = {maxPoolBackward, Keep::INPUTS},
  });
  const ResamplingRules rules = poolingOf(call, count).rules;
  std::vector<int64_t> geometry = flattened({rules[0].window, rules[1].window, rules[2].window});
  geometry.insert(geometry.end(), {rules[0].outputs, rules[1].outputs, rules[2].outputs});
  return overPlanes(call.input(0), count, withSpatialExtents(call.input(0), count, rules),
                    [&](const NDArray& images) { return op({images}, geometry); });
}

OpDeclaration maxPoolOp(int count) {
  return {
      .name = text("max_pool", count, 'd'),
      .doc = poolDoc("greatest element of", count) + " A NaN is the greatest. The first of equals gets the gradient.",
      .inputs = {{"x", kFloats}},
      .iArgs = windowArguments(count, argument("dilation", &Pool::dilation).upTo(count)),
      .bArgs = {argument("ceilMode", &Pool::ceilMode)},
      .shape =
          [=](Context& call) {
            const NDArray& x = call.input(0);
            call.declareOutput(withSpatialExtents(x, count, poolingOf(call, count).rules), x.dataType());
            if (ShapeInfo(x.dataType(), List<int64_t>(extentsOf(x).last(count))).length() > kMaxPooledPlane)
              fail(Status::BAD_SHAPE, "a channel of x ", x.shape(), " has more than ", kMaxPooledPlane, " elements");
          },
      .composite = [=](const Context& call) { return maxPool(call, count); },
  };
}

struct Resize {
  std::string_view mode = "nearest";
  List<int64_t> size;
  List<double> scaleFactor;
  bool alignCorners = false;
};

OpDeclaration adaptivePoolOp(int count) {
  const auto describe = [=](const Context& call) {
    checkImages(call.input(0), count);
    Resampling resampling{count, {}};
    for (int axis = 0; axis < count; ++axis) {
      resampling.rules.end()[axis - count] = {AREA, call.input(0).sizeAt(axis - count),
                                              valueOnAxis(call.args<Resize>().size, axis, count, "outputSize", 0, 0)};
    }
    return resampling;
  };
  return resamplingOp(
      {.name = text("adaptive_avg_pool", count, 'd'),
       .doc = text("The averages of x [batch, channels, ", kAxes[count - 1],
                   "] over even windows that give a result of outputSize, as in PyTorch. The batch axis "
                   "may be left out."),
       .accuracy = kAverageAccuracy,
       .iArgs = {argument("outputSize", &Resize::size).upTo(count).required()}},
      describe);
}

const std::vector<std::string>& modeNames() {
  static const std::vector<std::string> kFromArea{"area", "nearest", "nearest_exact", "linear", "cubic"};
  return kFromArea;
}

ResamplingRule resizingOf(const Resize& args, int64_t inputs, int axis, int count) {
  const auto method =
      static_cast<ResamplingRule::Method>(AREA + (std::ranges::find(modeNames(), args.mode) - modeNames().begin()));
  if (args.alignCorners && method < LINEAR) fail(Status::BAD_PARAMS, "alignCorners is only for linear and cubic");
  ResamplingRule rule{.method = method, .inputs = inputs, .alignsCorners = args.alignCorners};
  const auto length = static_cast<double>(inputs);
  if (args.scaleFactor.empty()) {
    rule.outputs = valueOnAxis(args.size, axis, count, "size", 0, 1);
    rule.step = length / static_cast<double>(rule.outputs);
  } else {
    if (args.scaleFactor.size() > 1 && std::ssize(args.scaleFactor) != count)
      fail(Status::BAD_PARAMS, "scaleFactor must have 1 or ", count, " values, but has ", args.scaleFactor.size());
    const double factor = args.scaleFactor[args.scaleFactor.size() == 1 ? 0 : axis];
    if (!(length * factor >= 1 && length * factor <= kMaxSpatialExtent))
      fail(Status::BAD_PARAMS, "scaleFactor ", factor, " takes an axis of ", inputs, " out of the range from 1 to ",
           kMaxSpatialExtent);
    rule.outputs = static_cast<int64_t>(length * factor);
    rule.step = method == LINEAR && rule.outputs == inputs ? 1 : 1 / factor;
  }
  if (args.alignCorners) rule.step = rule.outputs > 1 ? (length - 1) / static_cast<double>(rule.outputs - 1) : 0;
  return rule;
}

OpDeclaration interpolateOp() {
  const auto describe = [](const Context& call) {
    const auto& args = call.args<Resize>();
    const NDArray& x = call.input(0);
    const int count = x.rankOf() - 2;
    if (count < 1 || count > kSpatialAxes)
      fail(Status::BAD_RANK, "x must have 3, 4 or 5 axes, but has shape ", x.shape());
    checkImages(x, count);
    if (args.size.empty() == args.scaleFactor.empty()) fail(Status::BAD_PARAMS, "give either size or scaleFactor");
    Resampling resampling{count, {}};
    for (int axis = 0; axis < count; ++axis)
      resampling.rules.end()[axis - count] = resizingOf(args, x.sizeAt(axis + 2), axis, count);
    return resampling;
  };
  return resamplingOp(
      {.name = "interpolate",
       .doc =
           "x [batch, channels, ...] with its 1 to 3 further axes resized to size, or by scaleFactor, as in PyTorch. "
           "The mode is nearest, nearest_exact, linear, cubic or area.",
       .accuracy = {2, 2,
                    "That is for each element that is read, in ulps of the greatest. In float64 the positions are "
                    "rounded too."},
       .tArgs = {argument("scaleFactor", &Resize::scaleFactor).upTo(kSpatialAxes)},
       .iArgs = {argument("size", &Resize::size).upTo(kSpatialAxes)},
       .bArgs = {argument("alignCorners", &Resize::alignCorners)},
       .sArgs = {argument("mode", &Resize::mode).oneOf(modeNames())}},
      describe);
}

}  // namespace

void declarePooling(Declarations& family) {
  for (int count = 1; count <= kSpatialAxes; ++count) {
    family.push_back(maxPoolOp(count));
    family.push_back(averagePoolOp(count));
    family.push_back(adaptivePoolOp(count));
  }
  family.push_back(interpolateOp());
}

}  // namespace tandem::internal
