// A neural network's fully connected layer.
#include <tandem/ops/reductions.h>
#include <tandem/ops/specialForms.h>

#include "ops/declarable/common.h"
#include "ops/gradients/derivatives.h"
#include "ops/gradients/vjp.h"
#include "ops/launchers/matrices.h"
#include "ops/launchers/products.h"
#include "ops/math/formulas/Activations.h"
#include "ops/math/formulas/Signs.h"

namespace tandem::internal {
namespace {

struct Activation {
  std::string_view name;
  const KernelId* formula;
  /// Returns the gradient of the activation's input x.
  NDArray (*backward)(const NDArray& x, const NDArray& dOut);
};

const Activation kActivations[] = {
    {"none", nullptr, nullptr},
    {"relu", &kernelId<math::Relu>, [](const NDArray& x, const NDArray& dOut) { return reluBp(x, dOut); }},
    {"gelu", &kernelId<math::Gelu>, [](const NDArray& x, const NDArray& dOut) { return geluBp(x, dOut); }},
    {"gelu_tanh", &kernelId<math::GeluByTanh>,
     [](const NDArray& x, const NDArray& dOut) { return geluByTanhBp(x, dOut); }},
    {"silu", &kernelId<math::Silu>, [](const NDArray& x, const NDArray& dOut) { return siluBp(x, dOut); }},
};

struct Linear {
  std::string_view activation = "none";
};

std::vector<std::string> activationNames() {
  std::vector<std::string> names;
  for (const Activation& activation : kActivations) names.emplace_back(activation.name);
  return names;
}

const Activation& activationOf(const Context& call) {
  return *std::ranges::find(kActivations, call.args<Linear>().activation, &Activation::name);
}

void declareLayer(Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& weight = call.input(1);
  if (x.rankOf() == 0) fail(Status::BAD_RANK, "x must have an axis");
  if (weight.rankOf() != 1 && weight.rankOf() != 2)
    fail(Status::BAD_RANK, "weight must have one or two axes, but has shape ", weight.shape());
  if (x.sizeAt(-1) != weight.sizeAt(-1)) {
    fail(Status::BAD_SHAPE, "x ", x.shape(), " has ", x.sizeAt(-1), " features, but weight ", weight.shape(), " takes ",
         weight.sizeAt(-1));
  }
  checkBlasExtent(std::max({x.rankOf() > 1 ? x.sizeAt(-2) : 1, x.sizeAt(-1), weight.sizeAt(0)}));
  const Shape extents =
      replaceDims(x.shape(), x.rankOf() - 1, 1, weight.rankOf() == 2 ? Shape{weight.sizeAt(0)} : Shape{});
  for (int i = 2; i < call.inputCount(); ++i) {
    if (!broadcastsTo(extentsOf(call.input(i)), extents))
      fail(Status::BAD_SHAPE, i == 2 ? "bias " : "residual ", call.input(i).shape(),
           " does not broadcast to the result ", extents);
  }
  if (activationOf(call).formula != nullptr && !isFloat(call.promotedType()))
    fail(Status::BAD_DATA_TYPE, "an activation needs floats, not ", call.promotedType());
  call.declareOutput(extents, call.promotedType(), 'c');
}

// Views of the operands with at least two axes: a vector is one row.
NDArray asMatrices(const NDArray& x) { return x.rankOf() == 1 ? asRow(x) : x; }
// The same for an array that broadcasts to the result.
NDArray likeProduct(const Context& call, const NDArray& x) { return call.input(1).rankOf() == 1 ? asColumn(x) : x; }

void linear(const Context& call) {
  const auto termOf = [&](int input) -> std::optional<NDArray> {
    if (input >= call.inputCount()) return {};
    const NDArray& term = call.input(input);
    return likeProduct(call, term.isWeakScalar() ? term.cast(computeTypeOf(call.promotedType())) : term);
  };
  const std::optional<NDArray> bias = termOf(2);
  const std::optional<NDArray> residual = termOf(3);
  multiplyInto(asMatrices(call.input(0)), transposed(asMatrices(call.input(1))), call.promotedType(),
               asMatrices(likeProduct(call, call.output(0))),
               {.bias = bias ? &*bias : nullptr,
                .residual = residual ? &*residual : nullptr,
                .activation = activationOf(call).formula});
}

void linearBackward(const Context& call, Backward& grads) {
  const NDArray& x = call.input(0);
  const NDArray& weight = call.input(1);
  NDArray g = grads.dOut(0);
  if (call.inputCount() > 3) grads.give(3, g);
  // The input of the activation was never stored, so it is computed again.
  if (const Activation& activation = activationOf(call); activation.backward != nullptr) {
    g = widened(g);
    const NDArray product = ops::matmul(asType(x, g.dataType()), weight, {.transB = true});
    g = activation.backward(call.inputCount() > 2 ? product + call.input(2) : product, g);
  }
  if (call.inputCount() > 2) grads.give(2, g);
  g = likeProduct(call, g);
  if (grads.needs(0)) grads.give(0, ops::matmul(g, asMatrices(weight)));
  if (!grads.needs(1)) return;
  if (g.isEmpty() || x.isEmpty()) return grads.give(1, 0);
  const auto rows = [](const NDArray& array) { return array.reshape({-1, array.sizeAt(-1)}); };
  grads.give(1, ops::matmul(rows(g), rows(x), {.transA = true}).reshape(weight.shape()));
}

}  // namespace

void declareLinear(Declarations& family) {
  family.push_back({
      .name = "linear",
      .doc = "activation(x weight^T + bias) + residual, where weight is [out, in] as in PyTorch. The activation is "
             "none, relu, gelu, gelu_tanh or silu. A residual needs a bias, which may be 0. 16-bit floats are rounded "
             "once, at the end.",
      .accuracy = {1, 1, "That is for each term of a sum, as in matmul. The activation adds its own error."},
      .inputs = {{"x", kNumbers},
                 {"weight", kNumbers},
                 {"bias", kNumbers, Arity::OPTIONAL},
                 {"residual", kNumbers, Arity::OPTIONAL}},
      .sArgs = {argument("activation", &Linear::activation).oneOf(activationNames())},
      .promotion = Promotion::COMMON,
      .convertsTypes = true,
      .shape = declareLayer,
      .kernel = linear,
      .gradient = {linearBackward, Keep::INPUTS},
  });
}

}  // namespace tandem::internal
