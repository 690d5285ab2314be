// softmax, layer_norm and rms_norm. Each runs in the row kernels where they suit it, and otherwise as reductions and
// maps.
#include <tandem/ops/Tape.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/matrices.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/specialForms.h>
#include <tandem/ops/views.h>

#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/gradients/explicitGradient.h"
#include "ops/launchers/reductions.h"
#include "ops/launchers/rows.h"
#include "ops/launchers/valueChecks.h"
#include "ops/math/formulas/Activations.h"
#include "ops/math/formulas/Arithmetic.h"
#include "ops/math/formulas/Derivatives.h"

namespace tandem::internal {
namespace {

constexpr Accuracy kGradientAccuracy{32, 32, "The ulp is that of the largest term."};

// Returns room for the results before the last, which 16 bits are too few for. That is `out` itself if it may be.
NDArray workspaceFor(const NDArray& out, bool mayUseOut) {
  const DataType type = computeTypeOf(out.dataType());
  return type == out.dataType() && mayUseOut ? out : NDArrayFactory::empty(out.shape(), type, out.ordering());
}

struct Softmax {
  Axis axis = -1;
};

int softmaxAxis(const Context& call) { return call.args<Softmax>().axis.of(call.input(0).rankOf()); }

template <bool kLogarithm>
void softmax(const Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& out = call.output(0);
  const int axis = softmaxAxis(call);
  if (softmaxByRows(kLogarithm, x, axis, out)) return;
  // The sums are allocated after `work` is written, so it cannot be the caller's array.
  const NDArray work = workspaceFor(out, !call.hasOut(0));
  const DataType type = work.dataType();
  const NDArray top = reduced(ReduceOp::MAX, x, oneAxis(axis), type);
  map<math::ExpBelow>(type, {x, top}, work);
  if constexpr (kLogarithm) {
    // The terms that are 1 are counted apart, so that the others are not lost beside them.
    const NDArray isOne = ops::equals(work, 1);
    const NDArray excess = ops::reduce_sum(work -= isOne, {axis}, true) += ops::count_nonzero(isOne, {axis}, true) - 1;
    map<math::SubtractBoth>(type, {x, top, ops::log1p(excess)}, out);
  } else {
    map<math::Divide>(type, {work, ops::reduce_sum(work, {axis}, true)}, out);
  }
}

template <bool kLogarithm>
void softmaxBackward(const Context& call, Backward& grads) {
  const int axis = softmaxAxis(call);
  const NDArray g = grads.dOut(0);
  const NDArray& z = call.output(0);
  // A tape that records this gradient must see ops.
  const bool needsOps = Tape::isRecording() || z.isEmpty();
  if (!needsOps) {
    if (const auto dx = softmaxGradientByRows(kLogarithm, z, g, axis)) return grads.give(0, *dx);
  }
  const auto sumOf = [&](const NDArray& terms) { return ops::reduce_sum(terms, {axis}, true); };
  const NDArray total = kLogarithm ? sumOf(g) : ops::expand_dims(ops::vecdot(z, g, axis), {axis});
  if (needsOps) {
    const NDArray isDominant = ops::greater(z, math::kDominant<kLogarithm>);
    const NDArray others = ops::select(isDominant, 0, kLogarithm ? g - ops::exp(z) * total : (g - total) * z);
    return grads.give(0, ops::select(isDominant, 0 - sumOf(others), others));
  }
  const NDArray dx = NDArrayFactory::empty(z.shape(), z.dataType(), z.ordering());
  map<std::conditional_t<kLogarithm, math::LogSoftmaxBpOfOthers, math::SoftmaxBpOfOthers>>(dx.dataType(), {z, g, total},
                                                                                           dx);
  map<math::NegatedWhereAbove>(dx.dataType(), {z, math::kDominant<kLogarithm>, sumOf(dx), dx}, dx);
  grads.give(0, dx);
}

Gradient::Fused softmaxByRowsOf(RowParams::Kind kind) {
  return {[=](const Context& call) { return hasGradientByRows(kind, call.input(0), oneAxis(softmaxAxis(call))); },
          [=](const Context& call, Backward& grads) {
            grads.give(0, gradientByRows(kind, call.input(0), oneAxis(softmaxAxis(call)), grads.dOut(0)));
          }};
}

template <bool kLogarithm>
OpDeclaration softmaxOp(const char* name, const char* doc, const Accuracy& accuracy) {
  return {
      .name = name,
      .doc = doc,
      .accuracy = accuracy,
      .inputs = {{"x", kFloats}},
      .iArgs = {argument("axis", &Softmax::axis)},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            softmaxAxis(call);
            call.declareOutput(call.input(0).shape(), call.promotedType());
          },
      .kernel = softmax<kLogarithm>,
      .gradient = {softmaxBackward<kLogarithm>, Keep::OUTPUTS, /*inFloat32=*/true,
                   softmaxByRowsOf(kLogarithm ? RowParams::LOG_SOFTMAX : RowParams::SOFTMAX)},
  };
}

struct LayerNorm {
  Axes axes;
  double epsilon = 1e-5;

  Shape axesOrLast() const { return axes.empty() ? Shape{-1} : Shape(axes); }
  AxisSet axesOf(const NDArray& x) const { return axisSet(axesOrLast(), x.rankOf()); }
};

// rms_norm is layer_norm with the mean taken as 0.
template <RowParams::Kind kKind>
void layerNorm(const Context& call) {
  const auto& args = call.args<LayerNorm>();
  NDArray x = call.input(0);
  const NDArray& gain = call.input(1);
  const NDArray bias = call.inputCount() > 2 ? call.input(2) : NDArray(0.0);
  const NDArray& out = call.output(0);
  const AxisSet axes = args.axesOf(x);
  if (normByRows(kKind, x, gain, bias, axes, args.epsilon, out)) return;
  const DataType type = computeTypeOf(out.dataType());
  NDArray epsilon = args.epsilon;
  if (const auto scales = type == DataType::FLOAT64 ? rangeScalesOf(x, axes, args.epsilon <= 0x1p-800) : std::nullopt) {
    x = x * *scales;
    epsilon = ops::maximum(epsilon * *scales * *scales, std::min(args.epsilon, 0x1p-1000));
  }
  // The statistics are in float64, so that a large mean costs float32 data no accuracy.
  const NDArray scale = reduced(ReduceOp::VARIANCE, x, axes, DataType::FLOAT64) += epsilon;
  NDArray mean = reduced(ReduceOp::MEAN, x, axes, DataType::FLOAT64);
  if constexpr (kKind == RowParams::RMS_NORM) scale += ops::square(std::exchange(mean, NDArray(0.0)));
  ops::rsqrt(scale, scale);
  const NDArray work = workspaceFor(out, true);
  prefetch({&gain, &bias});
  map<math::Standardize>(DataType::FLOAT64, {x, mean, scale}, work);
  map<math::MultiplyAdd>(type, {work, gain, bias}, out);
}

// Returns false if the row kernels do not suit the call. They sum the gradients of the gain and the bias over the rows.
bool layerNormBackwardByRows(RowParams::Kind kind, const Context& call, Backward& grads) {
  const auto& args = call.args<LayerNorm>();
  const NDArray& x = call.input(0);
  const AxisSet axes = args.axesOf(x);
  if (Tape::isRecording() || !grads.needs(0) || (call.inputCount() > 2 && !liesAlongRows(call.input(2), x, axes)))
    return false;
  const std::vector<NDArray> gradients =
      normGradientsByRows(kind, x, call.input(1), grads.dOut(0), axes, args.epsilon, grads.needs(1) || grads.needs(2));
  for (int i = 0; i < std::ssize(gradients) && i < call.inputCount(); ++i) grads.give(i, gradients[i]);
  return !gradients.empty();
}

void rmsNormBackward(const Context& call, Backward& grads) {
  if (layerNormBackwardByRows(RowParams::RMS_NORM, call, grads)) return;
  const auto& args = call.args<LayerNorm>();
  const Shape axes = args.axesOrLast();
  const NDArray g = widened(grads.dOut(0));
  const NDArray x = asType(call.input(0), g.dataType());
  const NDArray lengths = ops::reduce_norm2(x, axes, true);
  const double count = x.isEmpty() ? 1 : static_cast<double>(x.lengthOf()) / static_cast<double>(lengths.lengthOf());
  const NDArray scale = 1 / ops::hypot(lengths / std::sqrt(count), std::sqrt(args.epsilon));
  const NDArray standard = x * scale;
  if (grads.needs(1))
    grads.give(1, ops::multiply_bp(standard.broadcastTo(g.shape()), call.input(1), g, ops::Operand::Y));
  if (!grads.needs(0)) return;
  const NDArray h = summedTo(g * call.input(1), x.shape());
  grads.give(0, multiplyReusing(h - standard * ops::reduce_mean(h * standard, axes, true), scale));
}

void layerNormBackward(const Context& call, Backward& grads) {
  if (layerNormBackwardByRows(RowParams::LAYER_NORM, call, grads)) return;
  const Shape axes = call.args<LayerNorm>().axesOrLast();
  const NDArray g = widened(grads.dOut(0));
  const NDArray x = asType(call.input(0), g.dataType());
  const auto mean = [&](const NDArray& values) { return ops::reduce_mean(values, axes, true); };
  // The variance itself might overflow.
  const NDArray scale = 1 / ops::hypot(ops::reduce_stdev(x, axes, true), std::sqrt(call.args<LayerNorm>().epsilon));
  const NDArray centred = x - mean(x);
  // The second mean takes off the rounding error of the first.
  const NDArray standard = multiplyReusing(centred - mean(centred), scale);
  if (grads.needs(2)) grads.give(2, g);
  if (grads.needs(1))
    grads.give(1, ops::multiply_bp(standard.broadcastTo(g.shape()), call.input(1), g, ops::Operand::Y));
  if (!grads.needs(0)) return;
  const NDArray h = summedTo(g * call.input(1), x.shape());
  grads.give(0, multiplyReusing(h - mean(h) - standard * mean(h * standard), scale));
}

// The rule itself takes 16-bit floats as they are, in the row kernels.
bool hasRowsForLayerNorm(const Context& call) {
  const NDArray& x = call.input(0);
  const AxisSet axes = call.args<LayerNorm>().axesOf(x);
  return hasGradientByRows(RowParams::LAYER_NORM, x, axes) && liesAlongRows(call.input(1), x, axes) &&
         liesAlongRows(call.input(call.inputCount() - 1), x, axes);
}

OpDeclaration layerNormOp() {
  return {
      .name = "layer_norm",
      .doc =
          "(x - mean) / sqrt(variance + epsilon) * gain + bias. The mean and the variance are over the axes, or over "
          "the last.",
      .accuracy = {6, 8,
                   "The ulp is at least that of the gain and of the bias, and in float64 of gain * mean / deviation."},
      .inputs = {{"x", kFloats}, {"gain", kFloats}, {"bias", kFloats, Arity::OPTIONAL}},
      .tArgs = {argument("epsilon", &LayerNorm::epsilon)},
      .iArgs = {argument("axes", &LayerNorm::axes)},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            call.args<LayerNorm>().axesOf(call.input(0));
            checkNotNegative(call.args<LayerNorm>().epsilon, "epsilon");
            declareBroadcast(call);
          },
      .kernel = layerNorm<RowParams::LAYER_NORM>,
      .gradient = {layerNormBackward, Keep::INPUTS, /*inFloat32=*/false, {hasRowsForLayerNorm, layerNormBackward}},
  };
}

OpDeclaration rmsNormOp() {
  OpDeclaration op = layerNormOp();
  op.name = "rms_norm";
  op.doc = "x / sqrt(mean(x^2) + epsilon) * gain. The mean is over the axes, or over the last.";
  op.accuracy = {4, 6};
  op.inputs.pop_back();
  op.kernel = layerNorm<RowParams::RMS_NORM>;
  op.gradient.backward = op.gradient.fused.backward = rmsNormBackward;
  return op;
}

}  // namespace

void declareNormalizations(Declarations& family) {
  family.push_back(
      softmaxOp<false>("softmax", "exp(x) divided by its sum along the axis. It does not overflow.", {6, 8}));
  family.push_back(explicitGradientOf(family.back(), kGradientAccuracy));
  family.push_back(softmaxOp<true>("log_softmax", "The logarithm of softmax.", {4, 4}));
  family.push_back(rmsNormOp());
  family.push_back(layerNormOp());
  family.push_back(explicitGradientOf(family.back(), kGradientAccuracy));
  family.back().signatures = {"x gain bias dOut | axes epsilon", "x gain dOut | axes epsilon"};
}

}  // namespace tandem::internal
