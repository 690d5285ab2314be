#include <tandem/ops/all.h>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/building/building.h"
#include "ops/building/compute.h"
#include "ops/building/rows.h"
#include "ops/building/typedCall.h"
#include "ops/declarable/families.h"
#include "ops/gradients/declared.h"
#include "ops/gradients/elementwise.h"
#include "ops/math/coefficients.h"

namespace tandem {
namespace internal {
namespace {

constexpr DataTypeSet kFloats = TND_TYPE_SET(TND_FLOAT_TYPES);

OpDeclaration geluOp() {
  OpDeclaration op = elementwiseOp<math::Gelu>(
      "gelu", {"x"},
      "x times the normal distribution function of x; or with tanhForm, its usual approximation by tanh.", {8, 8});
  op.bArgs = {{"tanhForm", false}};
  return withHelper(std::move(op), [](const Context& call) {
    (call.bArg(0) ? formulaHelper<math::GeluByTanh>() : formulaHelper<math::Gelu>())(call);
  });
}

NDArray siluSlope(const NDArray& x) { return ops::sigmoid(x) * (1 + x * ops::sigmoid(-x)); }

NDArray geluSlope(const NDArray& x) { return ops::ndtr(x) + 0.3989422804014327 * x * ops::exp(-0.5 * ops::square(x)); }

// It is x sigmoid(u), with a cubic u, and flat or straight far out.
NDArray geluByTanhSlope(const NDArray& given) {
  const NDArray x = ops::clip(given, -32, 32);
  const NDArray bend = math::fitted::kGeluCubic * ops::square(x);
  const NDArray u = x * (math::fitted::kGeluLinear + bend);
  return ops::sigmoid(u) * (1 + x * ops::sigmoid(-u) * (math::fitted::kGeluLinear + 3 * bend));
}

// Room for the steps before the last, which 16 bits are too few for.
NDArray workFor(const NDArray& out, bool mayUseOut) {
  const DataType type = computeTypeOf(out.dataType());
  return type == out.dataType() && mayUseOut ? out : NDArrayFactory::empty(out.shape(), type, out.ordering());
}

template <bool kLogarithm>
void softmax(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& out = context.output(0);
  const int axis = shape::normalizeAxis(context.iArg(0), x.rankOf());
  if (softmaxByRows(kLogarithm, x, axis, out)) return;
  // The sums are allocated after `work` is written.
  const NDArray work = workFor(out, !writesCallersArray(context));
  const DataType type = work.dataType();
  const NDArray top = folded(Fold::MAX, x, oneAxis(axis), type);
  apply<math::ExpBelow>(type, {x, top}, work);
  if constexpr (kLogarithm) {
    // The terms that are 1 are counted apart, so that the others are not lost beside them.
    const NDArray isOne = ops::equals(work, 1);
    const NDArray excess = ops::reduce_sum(work -= isOne, {axis}, true) += ops::count_nonzero(isOne, {axis}, true) - 1;
    apply<math::LessBoth>(type, {x, top, ops::log1p(excess)}, out);
  } else {
    apply<math::Divide>(type, {work, ops::reduce_sum(work, {axis}, true)}, out);
  }
}

OpDeclaration softmaxOp(const char* name, const char* doc, const Accuracy& accuracy, void (*helper)(const Context&)) {
  return composite({.name = name,
                    .doc = doc,
                    .accuracy = accuracy,
                    .inputs = {{"x", kFloats}},
                    .iArgs = {{"axis", -1}},
                    .promotion = Promotion::FLOAT,
                    .shape =
                        [](Context& call) {
                          shape::normalizeAxis(call.iArg(0), call.input(0).rankOf());
                          call.declareOutput(call.input(0).shape(), call.promotedType());
                        }},
                   helper);
}

AxisSet normalizedAxes(const Context& context) {
  return context.iArgs().empty() ? axisSet({-1}, context.input(0).rankOf())
                                 : axisSet(context.iArgs(), context.input(0).rankOf());
}

void layerNormShape(Context& context) {
  normalizedAxes(context);
  if (!(context.tArg(0) >= 0)) fail(Status::BAD_PARAMS, "epsilon must not be negative, but is ", context.tArg(0));
  context.declareOutput(context.broadcastShape(0, context.inputCount()), context.promotedType());
}

void layerNorm(const Context& context) {
  NDArray x = context.input(0);
  const NDArray& gain = context.input(1);
  const NDArray bias = context.inputCount() > 2 ? context.input(2) : NDArray(0.0);
  const NDArray& out = context.output(0);
  const AxisSet axes = normalizedAxes(context);
  if (layerNormByRows(x, gain, bias, axes, context.tArg(0), out)) return;
  const DataType type = computeTypeOf(out.dataType());
  NDArray epsilon = context.tArg(0);
  if (const auto scales =
          type == DataType::FLOAT64 ? rangeScalesOf(x, axes, context.tArg(0) <= 0x1p-800) : std::nullopt) {
    x = x * *scales;
    epsilon = ops::maximum(epsilon * *scales * *scales, std::min(context.tArg(0), 0x1p-1000));
  }
  // In float64, so that a large mean costs float32 data nothing.
  const NDArray scale = folded(Fold::VARIANCE, x, axes, DataType::FLOAT64) += epsilon;
  ops::rsqrt(scale, scale);
  const NDArray work = workFor(out, true);
  bringHere({&gain, &bias});
  apply<math::Standardize>(DataType::FLOAT64, {x, folded(Fold::MEAN, x, axes, DataType::FLOAT64), scale}, work);
  apply<math::MultiplyAdd>(type, {work, gain, bias}, out);
}

}  // namespace

std::vector<OpDeclaration> activationOps() {
  return {

      withPartials(elementwiseOp<math::Sigmoid>("sigmoid", {"x"}, "1 / (1 + exp(-x)).", {3, 3}, {"expit"}),
                   Keep::OUTPUTS,
                   {TND_PARTIAL(p.fused<math::SigmoidSlope>(p.z(), [](const NDArray& z) { return z * (1 - z); }))}),
      withPartials(elementwiseOp<math::Relu, Integers::COMPUTE_BUT_NOT_BOOL>(
                       "relu", {"x"}, "x where it is not negative, and otherwise 0."),
                   Keep::OUTPUTS, {TND_PARTIAL(p.fused<math::ReluSlope>(p.z(), ops::sign))}),
      withPartials(elementwiseOp<math::Silu>("silu", {"x"}, "x times sigmoid(x).", {4, 4}, {"swish"}), Keep::INPUTS,
                   {TND_PARTIAL(p.fused<math::SiluSlope>(p.x(), siluSlope))}),
      withPartials(elementwiseOp<math::Softplus>("softplus", {"x"}, "log(1 + exp(x)).", {3, 3}), Keep::INPUTS,
                   {TND_PARTIAL(p.by(ops::sigmoid(p.x())))}),
      withPartials(
          geluOp(), Keep::INPUTS,
          {TND_PARTIAL(p.call.bArg(0) ? p.by(geluByTanhSlope(p.x())) : p.fused<math::GeluSlope>(p.x(), geluSlope))}),
      withGradient(softmaxOp("softmax", "exp(x) over its sum along the axis. Each line is shifted by its own maximum.",
                             {6, 8}, softmax<false>),
                   gradients::softmax(false)),
      withGradient(softmaxOp("log_softmax", "The logarithm of softmax.", {4, 4}, softmax<true>),
                   gradients::softmax(true)),
      withGradient(
          composite(
              {.name = "layer_norm",
               .doc = "(x - mean) / sqrt(variance + epsilon) over the axes, or the last, times gain plus bias.",
               .accuracy = {6, 8,
                            "of the bias and the gain at least; in float64 also of gain times mean over deviation"},
               .inputs = {{"x", kFloats}, {"gain", kFloats}, {"bias", kFloats, Arity::OPTIONAL}},
               .tArgs = {{"epsilon", 1e-5}},
               .iArgs = {{.name = "axes", .arity = Arity::ANY}},
               .promotion = Promotion::FLOAT,
               .shape = layerNormShape},
              layerNorm),
          gradients::layerNorm()),
  };
}

}  // namespace internal

namespace ops {

using internal::builtIn;
using internal::call;

TND_DEFINE_UNARY(sigmoid);
TND_DEFINE_UNARY(relu);
TND_DEFINE_UNARY(silu);
TND_DEFINE_UNARY(softplus);
NDArray gelu(const NDArray& x, bool tanhForm, Out out) { return call(builtIn<"gelu">(), {&x}, {.b = {tanhForm}}, out); }
NDArray softmax(const NDArray& x, int64_t axis, Out out) {
  return call(builtIn<"softmax">(), {&x}, {.i = {axis}}, out);
}
NDArray log_softmax(const NDArray& x, int64_t axis, Out out) {
  return call(builtIn<"log_softmax">(), {&x}, {.i = {axis}}, out);
}

NDArray layer_norm(const NDArray& x, const NDArray& gain, const NDArray& bias, List<int64_t> axes, double epsilon,
                   Out out) {
  return call(builtIn<"layer_norm">(), {&x, &gain, &bias}, {.t = {epsilon}, .i = axes}, out);
}

}  // namespace ops
}  // namespace tandem
