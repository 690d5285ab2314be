// The relatives of relu, with PyTorch's definitions, and its gradients at their corners.
#include <tandem/ops/activations.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/joining.h>

#include "ops/declarable/common.h"
#include "ops/gradients/DerivativeOp.h"
#include "ops/gradients/StepOp.h"
#include "ops/gradients/derivatives.h"
#include "ops/math/formulas/Rectifiers.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal {
namespace {

// selu is elu with these factors.
constexpr double kSeluAbove = 1.0507009873554804934193349852946;
constexpr double kSeluBelow = 1.7580993408473768599402175208123;

NDArray leakyBp(const NDArray& x, const NDArray& slope, const NDArray& dOut) {
  static const DerivativeOp op("leaky_relu_bp", formula<math::LeakyBp>, {"x", "slope"},
                               {zeroVjp, TND_VJP(ops::select(v.x() > 0, 0, v.dOut * v.last()))});
  return op({x, slope, dOut});
}

NDArray eluBp(const VjpArgs& given, double below, double above) {
  static const DerivativeOp op("elu_bp", formula<math::EluBp>, {"x", "below", "above"},
                               {TND_VJP(ops::select(v.x() > 0, 0, v.dOut * v.z())), kNoVjp, kNoVjp});
  return op({given.x(), below, above, given.dOut});
}

NDArray betweenBp(const NDArray& x, double low, double high, const NDArray& dOut) {
  static const DerivativeOp op("hardtanh_bp", formula<math::BetweenBp>, {"x", "low", "high"},
                               {zeroVjp, kNoVjp, kNoVjp});
  return op({x, low, high, dOut});
}

NDArray hardswishBp(const VjpArgs& given) {
  static const DerivativeOp op("hardswish_bp", formula<math::HardSwishBp>, {"x"},
                               {TND_VJP(betweenBp(v.x(), -3, 3, v.dOut * v.last() / 3))});
  return op({given.x(), given.dOut});
}

NDArray mishBend(const VjpArgs& v) {
  const NDArray x = v.x();
  const NDArray rising = ops::sigmoid(x);
  const NDArray soft = ops::softplus(x);
  return tanhBp(soft, v.dOut * v.last() * rising * (2 + x * (ops::sigmoid(-x) - 2 * rising * ops::tanh(soft))));
}

NDArray mishBp(const VjpArgs& given) {
  static const DerivativeOp op("mish_bp", formula<math::MishBp>, {"x"}, {mishBend});
  return op({given.x(), given.dOut});
}

NDArray softsignBp(const VjpArgs& given) {
  static const DerivativeOp op("softsign_bp", formula<math::SoftsignBp>, {"x"},
                               {TND_VJP(v.chain(v.z() * ops::sign(v.x()) * -2 / (1 + ops::abs(v.x()))))});
  return op({given.x(), given.dOut});
}

// Each op declares the members that it takes.
struct Constants {
  double negativeSlope = 0.01;
  double alpha = 1;
  double min = -1;
  double max = 1;
};

const Constants& constantsOf(const Context& call) { return call.args<Constants>(); }

// Completes the declaration of an elementwise op of x, unless it has a formula, with this one of x and some numbers.
OpDeclaration ofOneFloat(OpDeclaration op, const KernelId* formula = nullptr,
                         std::vector<NDArray> (*numbersOf)(const Context&) = nullptr) {
  op.inputs = {{"x", kFloats}};
  op.promotion = Promotion::FLOAT;
  if (formula == nullptr) return op;
  op.inPlace = op.convertsTypes = true;
  if (!op.shape) op.shape = declareBroadcast;
  op.kernel = [=](const Context& call) {
    std::vector<NDArray> inputs = numbersOf(call);
    inputs.insert(inputs.begin(), call.input(0));
    map(*formula, call.promotedType(), inputs, call.output(0));
  };
  return op;
}

OpDeclaration hardtanhOp() {
  return ofOneFloat(
      {.name = "hardtanh",
       .doc = "x limited to [min, max]. Its gradient is 0 on the bounds. Throws if that range is empty.",
       .tArgs = {argument("min", &Constants::min), argument("max", &Constants::max)},
       .shape =
           [](Context& call) {
             if (const Constants& c = constantsOf(call); !(c.min <= c.max))
               fail(Status::BAD_PARAMS, "min ", c.min, " must not be above max ", c.max);
             declareBroadcast(call);
           },
       .gradient = oneStepVjps(Keep::INPUTS,
                               {TND_VJP(betweenBp(v.x(), constantsOf(v.call).min, constantsOf(v.call).max, v.dOut))})},
      &kernelId<math::Clip>,
      [](const Context& call) -> std::vector<NDArray> { return {constantsOf(call).min, constantsOf(call).max}; });
}

void declareSlopes(Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& weight = call.input(1);
  const int64_t channels = x.rankOf() > 1 ? x.sizeAt(1) : 1;
  if (weight.rankOf() > 1 || (weight.lengthOf() != 1 && weight.lengthOf() != channels))
    fail(Status::BAD_SHAPE, "weight ", weight.shape(), " must be one slope, or one for each channel of x ", x.shape());
  call.declareOutput(x.shape(), call.promotedType());
}

NDArray prelu(const Context& call) {
  static const StepOp op({
      .name = "leak",
      .inputs = {{"x"}, {"slope"}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Leaky>,
      .gradient =
          vjps(Keep::INPUTS, {TND_VJP(leakyBp(v.x(), v.y(), v.dOut)), TND_VJP(v.chain(ops::minimum(v.x(), 0)))}),
  });
  Shape extents;
  for (int axis = 1; axis < call.input(0).rankOf(); ++axis) extents.push_back(axis == 1 ? call.input(1).lengthOf() : 1);
  return op({call.input(0), call.input(1).reshape(extents)});
}

struct Glu {
  Axis axis = -1;
};

int gluAxis(const Context& call) { return call.args<Glu>().axis.of(call.input(0).rankOf()); }

NDArray halfOf(const Context& call, int which) {
  const int64_t length = call.input(0).sizeAt(gluAxis(call)) / 2;
  return narrowed(call.input(0), gluAxis(call), which * length, length);
}

OpDeclaration gluOp() {
  return {
      .name = "glu",
      .doc = "The first half of x along the axis, times the sigmoid of the second half.",
      .accuracy = {4, 4},
      .inputs = {{"x", kFloats}},
      .iArgs = {argument("axis", &Glu::axis)},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            const NDArray& x = call.input(0);
            const int axis = gluAxis(call);
            if (x.sizeAt(axis) % 2 != 0)
              fail(Status::BAD_SHAPE, "axis ", axis, " of ", x.shape(), " must have an even length");
            call.declareOutput(withExtent(x.shape(), axis, x.sizeAt(axis) / 2), call.promotedType());
          },
      .kernel =
          [](const Context& call) {
            map<math::Gated>(call.promotedType(), {halfOf(call, 0), halfOf(call, 1)}, call.output(0));
          },
      .gradient = {[](const Context& call, Backward& grads) {
                     const NDArray gate = halfOf(call, 1);
                     const NDArray g = grads.dOut(0);
                     grads.give(
                         0, ops::concat({g * ops::sigmoid(gate), sigmoidBp(gate, g * halfOf(call, 0))}, gluAxis(call)));
                   },
                   Keep::INPUTS, /*inFloat32=*/true},
  };
}

}  // namespace

void declareRectifiers(Declarations& family) {
  using Numbers = std::vector<NDArray>;
  family.push_back(
      ofOneFloat({.name = "leaky_relu",
                  .doc = "x where it is positive, and otherwise x times negativeSlope.",
                  .accuracy = {1.5, 0.5},
                  .tArgs = {argument("negativeSlope", &Constants::negativeSlope)},
                  .gradient = vjps(Keep::INPUTS, {TND_VJP(leakyBp(v.x(), constantsOf(v.call).negativeSlope, v.dOut))})},
                 &kernelId<math::Leaky>, [](const Context& call) { return Numbers{constantsOf(call).negativeSlope}; }));
  family.push_back({
      .name = "prelu",
      .doc =
          "x where it is positive, and otherwise x times weight, which is one slope or one for each channel on axis 1.",
      .inputs = {{"x", kFloats}, {"weight", kFloats}},
      .promotion = Promotion::FLOAT,
      .shape = declareSlopes,
      .composite = prelu,
  });
  family.push_back(ofOneFloat({.name = "elu",
                               .doc = "x where it is positive, and otherwise alpha (exp(x) - 1).",
                               .accuracy = {4, 4},
                               .tArgs = {argument("alpha", &Constants::alpha)},
                               .gradient = vjps(Keep::INPUTS, {TND_VJP(eluBp(v, constantsOf(v.call).alpha, 1))})},
                              &kernelId<math::Elu>,
                              [](const Context& call) { return Numbers{constantsOf(call).alpha, 1.0}; }));
  family.push_back(
      ofOneFloat({.name = "selu",
                  .doc = "1.0507... times elu(x) with an alpha of 1.6732..., which keeps activations normalised.",
                  .accuracy = {4, 4},
                  .gradient = vjps(Keep::INPUTS, {TND_VJP(eluBp(v, kSeluBelow, kSeluAbove))})},
                 &kernelId<math::Elu>, [](const Context&) { return Numbers{kSeluBelow, kSeluAbove}; }));
  family.push_back(ofOneFloat({.name = "relu6",
                               .doc = "x limited to [0, 6].",
                               .gradient = oneStepVjps(Keep::OUTPUTS, {TND_VJP(betweenBp(v.z(), 0, 6, v.dOut))})},
                              &kernelId<math::Clip>, [](const Context&) { return Numbers{0.0, 6.0}; }));
  family.push_back(hardtanhOp());
  family.push_back(ofOneFloat({.name = "hardsigmoid",
                               .doc = "x / 6 + 1 / 2, limited to [0, 1], as in PyTorch. libnd4j's has a slope of 0.2.",
                               .accuracy = {1.5, 1.5},
                               .formula = formula<math::HardSigmoid>,
                               .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(betweenBp(v.x(), -3, 3, v.dOut) / 6)})}));
  family.push_back(ofOneFloat({.name = "hardswish",
                               .doc = "x times hardsigmoid(x).",
                               .accuracy = {3, 3},
                               .formula = formula<math::HardSwish>,
                               .gradient = oneStepVjps(Keep::INPUTS, {hardswishBp})}));
  family.push_back(ofOneFloat({.name = "mish",
                               .doc = "x times tanh(softplus(x)).",
                               .accuracy = {6, 6},
                               .formula = formula<math::Mish>,
                               .gradient = oneStepVjps(Keep::INPUTS, {mishBp})}));
  family.push_back(ofOneFloat({.name = "softsign",
                               .doc = "x / (1 + |x|).",
                               .accuracy = {1.5, 1.5},
                               .formula = formula<math::Softsign>,
                               .gradient = oneStepVjps(Keep::INPUTS, {softsignBp})}));
  family.push_back(gluOp());
}

}  // namespace tandem::internal
