// Neural networks' activation functions.
#include <tandem/ops/activations.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/special.h>

#include "ops/declarable/common.h"
#include "ops/gradients/derivatives.h"
#include "ops/gradients/vjp.h"
#include "ops/math/formulas/Activations.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal {
namespace {

struct Gelu {
  bool tanhForm = false;
};

OpDeclaration geluOp() {
  return {
      .name = "gelu",
      .doc = "x times the normal distribution function of x. With tanhForm it is the usual approximation by tanh.",
      .accuracy = {8, 8},
      .inputs = {{"x", kFloats}},
      .bArgs = {argument("tanhForm", &Gelu::tanhForm)},
      .promotion = Promotion::FLOAT,
      .formula = +[](const Context& call) -> const KernelId& {
        return call.args<Gelu>().tanhForm ? formula<math::GeluByTanh>(call) : formula<math::Gelu>(call);
      },
      .gradient =
          oneStepVjps(Keep::INPUTS, {TND_VJP((v.call.args<Gelu>().tanhForm ? geluByTanhBp : geluBp)(v.x(), v.dOut))}),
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
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(sigmoidBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "relu",
      .doc = "x where it is not negative, and otherwise 0.",
      .inputs = {{"x", kNumbers}},
      .promotion = Promotion::COMMON,
      .formula = formula<math::Relu>,
      .gradient = oneStepVjps(Keep::OUTPUTS, {TND_VJP(reluBp(v.z(), v.dOut))}),
  });
  family.push_back({
      .name = "silu",
      .aliases = {"swish"},
      .doc = "x times sigmoid(x).",
      .accuracy = {4, 4},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Silu>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(siluBp(v.x(), v.dOut))}),
  });
  family.push_back({
      .name = "softplus",
      .doc = "log(1 + exp(x)).",
      .accuracy = {3, 3},
      .inputs = {{"x", kFloats}},
      .promotion = Promotion::FLOAT,
      .formula = formula<math::Softplus>,
      .gradient = oneStepVjps(Keep::INPUTS, {TND_VJP(logAddExpByX(v.x(), 0, v.dOut))}),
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
