// The normalisations of images [batch, channels, ...] that treat each channel or group of channels by itself.
#include <tandem/ops/Tape.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/convolution.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/reductions.h>

#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/StepOp.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/channels.h"
#include "ops/launchers/valueChecks.h"
#include "ops/math/formulas/Arithmetic.h"
#include "ops/math/formulas/Layers.h"

namespace tandem::internal {
namespace {

using enum DataType;

constexpr Accuracy kNormAccuracy{
    6, 8, "The ulp is at least that of the weight and of the bias, and in float64 of weight * mean / deviation."};

// Each op declares the members that it takes.
struct Norm {
  int64_t groups = 1;
  double momentum = 0.1;
  double epsilon = 1e-5;
};

// x is input 0. The others are a value for each channel, or one for all.
void checkChannels(const Context& call, List<const char*> names) {
  const NDArray& x = call.input(0);
  if (x.rankOf() < 2) fail(Status::BAD_RANK, "x must be [batch, channels, ...], but has shape ", x.shape());
  for (int i = 1; i < call.inputCount(); ++i) {
    if (call.input(i).rankOf() != 0 && call.input(i).shape() != Shape{x.sizeAt(1)})
      fail(Status::BAD_SHAPE, names[i - 1], ' ', call.input(i).shape(), " must have a value for each channel of x ",
           x.shape());
  }
  checkNotNegative(call.args<Norm>().epsilon, "epsilon");
}

NDArray inputOr(const Context& call, int index, double preset) {
  return index < call.inputCount() ? call.input(index) : NDArray(preset);
}

NDArray shaped(const NDArray& perChannel, const Shape& extents) {
  return perChannel.rankOf() == 0 ? perChannel : perChannel.reshape(extents);
}

// Below, x is [batch, channels, pixels]. What has a value for each channel is [batch, channels] in float64, or over the
// batch [1, channels].

// Returns for each channel a reduction over the channels of its group, which are on axis 2.
NDArray overGroups(const NDArray& values, int64_t groups, const std::function<NDArray(const NDArray&)>& reduce) {
  const NDArray grouped = values.reshape({values.sizeAt(0), groups, -1});
  return grouped.sizeAt(2) == 1 ? values : reduce(grouped).broadcastTo(grouped.shape()).reshape(values.shape());
}

NDArray groupMeans(const NDArray& values, int64_t groups) {
  return overGroups(values, groups, [](const NDArray& grouped) { return grouped.mean({2}, true); });
}

struct Statistics {
  // Each channel is measured by itself first, which is one plain pass in either layout.
  static Statistics of(const NDArray& x, int64_t groups, bool overBatch) {
    const Tape::Pause pause;
    const Shape axes = overBatch ? Shape{0, 2} : Shape{2};
    const Shape each{-1, x.sizeAt(1)};
    const auto [means, deviations] = x.dataType() == FLOAT64
                                         ? std::pair(x.mean(axes).reshape(each), x.std(axes).reshape(each))
                                         : channelMoments(x, overBatch);
    if (groups == x.sizeAt(1)) return {means, deviations};
    const NDArray mean = groupMeans(means, groups);
    return {mean, overGroups(ops::hypot(deviations, means - mean), groups, [](const NDArray& spreads) {
              return ops::reduce_norm2(spreads / std::sqrt(static_cast<double>(spreads.sizeAt(2))), {2}, true);
            })};
  }

  NDArray mean;
  NDArray deviation;
};

enum StandardizeInput : uint8_t { X, WEIGHT, BIAS, MEAN, INVERSE_DEVIATION };

// What rounding takes off the mean is made up in the shift.
void standardize(const Context& call) {
  const DataType type = computeTypeOf(call.input(X).dataType());
  const NDArray centre = asType(call.input(MEAN), type);
  const NDArray twiceScale = call.input(INVERSE_DEVIATION) * call.input(WEIGHT) * 2;
  const NDArray shift = NDArrayFactory::empty(centre.shape(), type);
  map<math::Rescale>(FLOAT64, {centre, call.input(MEAN), twiceScale, call.input(BIAS)}, shift);
  const auto alongPixels = [&](const NDArray& values) { return unsqueezed(denseAs(values, type), oneAxis(2)); };
  map<math::Rescale>(type, {call.input(X), alongPixels(centre), alongPixels(twiceScale), alongPixels(shift)},
                     call.output(0));
}

// For a tape that records the gradient, the statistics are computed again by ops that it can follow.
void standardizeBackwardByOps(const Context& call, Backward& grads) {
  const NDArray g = widened(grads.dOut(0));
  const NDArray x = widened(call.input(X));
  const Shape axes = call.input(MEAN).sizeAt(0) == x.sizeAt(0) ? Shape{2} : Shape{0, 2};
  const auto meanOf = [&](const NDArray& values) {
    return unsqueezed(groupMeans(values.mean(axes).reshape({-1, x.sizeAt(1)}), call.args<Norm>().groups), oneAxis(2));
  };
  const NDArray centred = x - meanOf(x);
  const NDArray inverse = ops::rsqrt(meanOf(centred.square()) + call.args<Norm>().epsilon);
  const NDArray standard = centred * inverse;
  const NDArray h = g * shaped(call.input(WEIGHT), {-1, 1});
  grads.give(X, (h - meanOf(h) - standard * meanOf(h * standard)) * inverse);
  grads.give(WEIGHT, (g * standard).sum({2}));
  grads.give(BIAS, g.sum({2}));
}

// With h = dOut weight, that of x is (h - mean(h) - standard mean(h standard)) / deviation.
void standardizeBackward(const Context& call, Backward& grads) {
  if (Tape::isRecording()) return standardizeBackwardByOps(call, grads);
  const NDArray& x = call.input(X);
  const NDArray& inverse = call.input(INVERSE_DEVIATION);
  const auto [byBias, byWeight] = channelGradientSums(x, grads.dOut(0), call.input(MEAN), inverse);
  grads.give(WEIGHT, byWeight);
  grads.give(BIAS, byBias);
  if (!grads.needs(X)) return;
  const NDArray scale = inverse * call.input(WEIGHT);
  const NDArray share = scale / (-x.lengthOf() / inverse.lengthOf());
  const auto termOf = [&](const NDArray& sums) { return groupMeans(sums * share, call.args<Norm>().groups); };
  grads.give(X,
             channelGradient(x, grads.dOut(0), {scale, call.input(MEAN), inverse, termOf(byWeight), termOf(byBias)}));
}

// Normalises input 0 of a call, whose weight and bias start at input `parameters`.
std::pair<NDArray, Statistics> normalized(const Context& call, int parameters, int64_t groups, bool overBatch) {
  // Its rule counts the statistics as the functions of x that they are.
  static const StepOp op({
      .name = "standardize",
      .inputs = {{"x"}, {"weight"}, {"bias"}, {"mean"}, {"inverseDeviation"}},
      .tArgs = {argument("epsilon", &Norm::epsilon)},
      .iArgs = {argument("groups", &Norm::groups)},
      .shape = declareLikeInput,
      .kernel = standardize,
      .gradient = {standardizeBackward, Keep::INPUTS},
  });
  const NDArray& given = call.input(0);
  const NDArray x = given.reshape({given.sizeAt(0), given.sizeAt(1), -1});
  const Statistics statistics = Statistics::of(x, groups, overBatch);
  const double epsilon = call.args<Norm>().epsilon;
  const NDArray inverse = 1 / ops::hypot(statistics.deviation, std::sqrt(epsilon));
  const NDArray z = op({x, inputOr(call, parameters, 1), inputOr(call, parameters + 1, 0), statistics.mean, inverse},
                       {groups}, {epsilon});
  return {z.reshape(given.shape()), statistics};
}

std::vector<OpInput> batchNormInputs() {
  return {{"x", kFloats},
          {"mean", kFloats},
          {"variance", kFloats},
          {"weight", kFloats, Arity::OPTIONAL},
          {"bias", kFloats, Arity::OPTIONAL}};
}

void declareBatchNorm(Context& call) {
  checkChannels(call, {"mean", "variance", "weight", "bias"});
  declareLikeInput(call);
}

// An input, shaped to broadcast along the channels.
NDArray alongChannels(const Context& call, int index, double preset) {
  Shape extents{call.input(0).sizeAt(1)};
  while (std::cmp_less(extents.size() + 1, call.input(0).rankOf())) extents.push_back(1);
  return shaped(inputOr(call, index, preset), extents);
}

void batchNorm(const Context& call) {
  const DataType type = computeTypeOf(call.input(0).dataType());
  const NDArray variance = alongChannels(call, 2, 0);
  const NDArray weight = alongChannels(call, 3, 1);
  const NDArray twiceScale = NDArrayFactory::empty(shape::broadcast(variance.shape(), weight.shape()), type);
  map<math::TwiceScale>(FLOAT64, {weight, variance, call.args<Norm>().epsilon}, twiceScale);
  map<math::Rescale>(type, {call.input(0), alongChannels(call, 1, 0), twiceScale, alongChannels(call, 4, 0)},
                     call.output(0));
}

NDArray batchNormByOps(const Context& call) {
  const NDArray x = widened(call.input(0));
  const auto termOf = [&](int index, double preset) {
    return asType(alongChannels(call, index, preset), x.dataType());
  };
  const NDArray scale = termOf(3, 1) / ops::sqrt(termOf(2, 0) + call.args<Norm>().epsilon);
  return asType((x - termOf(1, 0)) * scale + termOf(4, 0), call.input(0).dataType());
}

void declareTraining(Context& call) {
  declareBatchNorm(call);
  const NDArray& x = call.input(0);
  if (x.lengthOf() == x.sizeAt(1) && !x.isEmpty())
    fail(Status::BAD_SHAPE, "training needs more than 1 value for each channel, but x has shape ", x.shape());
  for (const int i : {1, 2})
    call.declareOutput({x.sizeAt(1)}, call.input(i).isWeakScalar() ? x.dataType() : call.input(i).dataType());
}

OpResults batchNormInTraining(const Context& call) {
  const NDArray& x = call.input(0);
  const bool measures = !x.isEmpty();
  const auto [z, statistics] = measures ? normalized(call, 3, x.sizeAt(1), true) : std::pair(x.dup(), Statistics{});
  const Tape::Pause pause;
  const double momentum = call.args<Norm>().momentum;
  const auto updated = [&](int which, const NDArray& measured, double factor) {
    NDArray running = call.newOutput(which);
    if (!measures) return running.assign(call.input(which));
    map<math::MultiplyAdd>(FLOAT64, {call.input(which), 1 - momentum, measured.reshape({-1}) * (momentum * factor)},
                           running);
    return running;
  };
  const double count = static_cast<double>(x.lengthOf()) / static_cast<double>(x.sizeAt(1));
  return {z, updated(1, statistics.mean, 1), updated(2, statistics.deviation.square(), count / (count - 1))};
}

void declareGroupNorm(Context& call) {
  checkChannels(call, {"weight", "bias"});
  const NDArray& x = call.input(0);
  if (const int64_t groups = call.args<Norm>().groups; groups < 1 || x.sizeAt(1) % groups != 0)
    fail(Status::BAD_PARAMS, "the channels of x ", x.shape(), " do not divide into ", groups, " groups");
  declareLikeInput(call);
}

struct LocalResponse {
  int64_t size = 1;
  double alpha = 1e-4;
  double beta = 0.75;
  double k = 1;
};

void declareLocalResponse(Context& call) {
  if (call.input(0).rankOf() < 3)
    fail(Status::BAD_RANK, "x must be [batch, channels, ...] with at least 3 axes, but has shape ",
         call.input(0).shape());
  if (const int64_t size = call.args<LocalResponse>().size; size < 1 || size > INT32_MAX)
    fail(Status::BAD_PARAMS, "size must be from 1 to ", INT32_MAX, ", not ", size);
  declareLikeInput(call);
}

// It is in float64, where the squares of narrower floats stay in range.
NDArray localResponseNorm(const Context& call) {
  const auto& [size, alpha, beta, k] = call.args<LocalResponse>();
  const NDArray& given = call.input(0);
  const NDArray x = asType(given, FLOAT64).reshape({given.sizeAt(0), given.sizeAt(1), -1});
  // The pixels are taken as channels, so that the window slides over the true ones.
  const NDArray means = ops::avg_pool1d(x.square().permute({0, 2, 1}), {size}, {1}, {size / 2});
  const NDArray base = narrowed(means, 2, 0, x.sizeAt(1)).permute({0, 2, 1}) * alpha + k;
  // The usual power is much quicker by square roots.
  const NDArray divisor = beta == 0.75 ? base / base.sqrt().sqrt() : base.pow(beta);
  return asType(x / divisor, given.dataType()).reshape(given.shape());
}

}  // namespace

void declareChannelNorms(Declarations& family) {
  family.push_back({
      .name = "batch_norm",
      .doc =
          "(x - mean) / sqrt(variance + epsilon) * weight + bias, for x [batch, channels, ...] and a value of each of "
          "the others for each channel. This is inference. The result has the dtype of x.",
      .accuracy = {3, 4, "The ulp is at least that of the bias."},
      .inputs = batchNormInputs(),
      .tArgs = {argument("epsilon", &Norm::epsilon)},
      .shape = declareBatchNorm,
      .kernel = batchNorm,
      .composite = batchNormByOps,
  });
  family.push_back({
      .name = "batch_norm_training",
      .doc = "The batch_norm of x by the statistics of its own channels, and the running mean and variance after they "
             "have "
             "moved towards those by momentum, as in PyTorch. The running ones are constants to a tape.",
      .accuracy = kNormAccuracy,
      .inputs = batchNormInputs(),
      .outputs = {"z", "newMean", "newVariance"},
      .tArgs = {argument("momentum", &Norm::momentum), argument("epsilon", &Norm::epsilon)},
      .shape = declareTraining,
      .composite = batchNormInTraining,
  });
  family.push_back({
      .name = "group_norm",
      .doc =
          "x [batch, channels, ...] standardised within each image's groups of channels, times weight plus bias, which "
          "have a value for each channel. The result has the dtype of x.",
      .accuracy = kNormAccuracy,
      .inputs = {{"x", kFloats}, {"weight", kFloats, Arity::OPTIONAL}, {"bias", kFloats, Arity::OPTIONAL}},
      .tArgs = {argument("epsilon", &Norm::epsilon)},
      .iArgs = {argument("groups", &Norm::groups).required()},
      .shape = declareGroupNorm,
      .composite = [](const Context& call) { return normalized(call, 1, call.args<Norm>().groups, false).first; },
  });
  family.push_back({
      .name = "local_response_norm",
      .doc =
          "x [batch, channels, ...] divided by (k + alpha m)^beta, where m is the mean square of `size` neighbouring "
          "channels, as in PyTorch.",
      .accuracy = {1, 8, "In float64 that holds while the squares are in range."},
      .inputs = {{"x", kFloats}},
      .tArgs = {argument("alpha", &LocalResponse::alpha), argument("beta", &LocalResponse::beta),
                argument("k", &LocalResponse::k)},
      .iArgs = {argument("size", &LocalResponse::size).required()},
      .shape = declareLocalResponse,
      .composite = localResponseNorm,
  });
}

}  // namespace tandem::internal
