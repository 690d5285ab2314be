// Neural networks' activation functions.
#include <tandem/ops/activations.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/special.h>

#include "ops/declarable/common.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/Activations.h"
#include "ops/math/formulas/Derivatives.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal {
namespace {

NDArray siluDerivative(const NDArray& x) { return ops::sigmoid(x) * (1 + x * ops::sigmoid(-x)); }

struct Gelu {
  bool tanhForm = false;
};

NDArray geluDerivative(const NDArray& x) {
  return ops::ndtr(x) + 0.3989422804014327 * x * ops::exp(-0.5 * ops::square(x));
}

// It is x sigmoid(u), with a cubic u, and flat or straight far out.
NDArray geluByTanhDerivative(const NDArray& given) {
  const NDArray x = ops::clip(given, -32, 32);
  const NDArray bend = math::fitted::kGeluCubic * ops::square(x);
  const NDArray u = x * (math::fitted::kGeluLinear + bend);
  return ops::sigmoid(u) * (1 + x * ops::sigmoid(-u) * (math::fitted::kGeluLinear + 3 * bend));
}

OpDeclaration geluOp() {
  return {
      .name = "gelu",
      .doc = "x times the normal distribution function of x. With tanhForm it is the usual approximation by tanh.",
      .accuracy = {8, 8},
      .inputs = {{"x", kFloats}},
      .bArgs = {argument("tanhForm", &Gelu::tanhForm)},
      .promotion = Promotion::FLOAT,
      .formula = [](const Context& call) -> const KernelId& {
        return call.args<Gelu>().tanhForm ? formula<math::GeluByTanh>(call) : formula<math::Gelu>(call);
      },
      .gradient =
          vjps(Keep::INPUTS, {TND_VJP(v.call.args<Gelu>().tanhForm ? v.chain(geluByTanhDerivative(v.x()))
                                                                   : v.fused<math::GeluBp>(v.x(), geluDerivative))}),
  };
}

}  // namespace

void declareActivations(Declarations& family) {
  family.push_back({
      .name = "sigmoid",
      .aliases = {"expit"},
      .doc = "1 / (1 + exp(-x)).",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Sigmoid>,
      .gradient =
          vjps(Keep::OUTPUTS, {TND_VJP(v.fused<math::SigmoidBp>(v.z(), [](const NDArray& z) { return z * (1 - z); }))}),
  });
  family.push_back({
      .name = "relu",
      .doc = "x where it is not negative, and otherwise 0.",
      .inputs = {{"x", kNumbers}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::Relu>,
      .gradient =
          vjps(Keep::OUTPUTS, {TND_VJP(v.fused<math::ReluBp>(v.z(), [](const NDArray& z) { return ops::sign(z); }))}),
  });
  family.push_back({
      .name = "silu",
      .aliases = {"swish"},
      .doc = "x times sigmoid(x).",
      .accuracy = {4, 4},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Silu>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.fused<math::SiluBp>(v.x(), siluDerivative))}),
  });
  family.push_back({
      .name = "softplus",
      .doc = "log(1 + exp(x)).",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Softplus>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::sigmoid(v.x())))}),
  });
  family.push_back({
      .name = "log_sigmoid",
      .aliases = {"log_expit"},
      .doc = "The logarithm of sigmoid(x), which stays accurate far from 0.",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::LogSigmoid>,
      .gradient = vjps(Keep::INPUTS, {TND_VJP(v.chain(ops::sigmoid(-v.x())))}),
  });
  family.push_back(geluOp());
}

}  // namespace tandem::internal
