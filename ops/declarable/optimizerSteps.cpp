// The steps of optimisers, by PyTorch's rules, and the clipping of gradients.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/reductions.h>

#include <cctype>
#include <cmath>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/helpers/index/updates.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

// Each op declares the members that it takes, and some have other defaults.
struct Settings {
  int64_t step = 1;
  double learningRate = 1e-3;
  double momentum = 0;
  double alpha = 0.99;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double weightDecay = 0;
  bool nesterov = false;
};

Rates<float> narrowedRates(const Rates<double>& r) {
  const auto f = [](double x) { return static_cast<float>(x); };
  return {f(r.rate),       f(r.decay),   f(r.shrink), {f(r.keep[0]), f(r.keep[1])}, {f(r.take[0]), f(r.take[1])},
          f(r.correction), f(r.epsilon), r.isNesterov};
}

using RatesOf = Rates<double> (*)(const Context&);

// The inputs are the parameter, its gradient and the states, and the outputs are all but the gradient.
template <class Kernel, class Rule>
void update(const Context& call, const Rates<double>& rates) {
  std::array<const NDArray*, 4> reads{};
  std::array<const NDArray*, 3> writes{};
  for (int i = 0; i < call.inputCount(); ++i) reads[i] = &call.input(i);
  for (int i = 0; i < call.outputCount(); ++i) writes[i] = &call.output(i);
  launch(writes, reads, [&](const Launch& kernels) {
    Kernel kernel{{{reads[0]->dataType()},
                   narrowedRates(rates),
                   rates,
                   kernels.data(*reads[0]),
                   kernels.data(*reads[1]),
                   {},
                   kernels.data(*writes[0]),
                   {}}};
    for (int n = 0; n < Rule::kStates; ++n) {
      kernel.states[n] = kernels.data(*reads[n + 2]);
      kernel.newStates[n] = kernels.data(*writes[n + 1]);
    }
    kernels.run(kernel, {.j = reads[0]->lengthOf()});
  });
}

bool hasKernelTypes(const Context& call) {
  const DataType type = call.input(0).dataType();
  for (int i = 1; i < call.inputCount(); ++i) {
    if (call.input(i).dataType() != (i == 1 ? type : computeTypeOf(type))) return false;
  }
  return true;
}

template <class Rule>
OpResults updateByOps(const Context& call, const Rates<double>& rates) {
  const auto inputAt = [&](int i) { return asType(call.input(i), computeTypeOf(call.input(0).dataType())); };
  NDArray states[Rule::kStates];
  for (int n = 0; n < Rule::kStates; ++n) states[n] = inputAt(n + 2);
  const NDArray parameter =
      stepped<Rule>(rates, inputAt(0), inputAt(1), states, [](const NDArray& x) { return x.sqrt(); });
  OpResults results = asType(parameter, call.input(0).dataType());
  for (int n = 0; n < Rule::kStates; ++n) results.push_back(asType(states[n], call.input(n + 2).dataType()));
  return results;
}

// Completes a declaration that has its name, doc and arguments. `ratesOf` also checks those.
template <class Kernel, class Rule>
OpDeclaration updateOp(OpDeclaration op, List<const char*> states, RatesOf ratesOf) {
  op.doc +=
      " To update in place, give the parameter and the states as the outputs. The states start as zeros, and for a "
      "16-bit parameter should be float32.";
  op.accuracy = {8, 8, kUlpOfAbsoluteSum};
  op.inputs = {{.name = "parameter", .types = kFloats, .contiguous = true},
               {.name = "gradient", .types = kFloats, .contiguous = true}};
  op.outputs = {"newParameter"};
  for (const char* state : states) {
    op.inputs.push_back({.name = state, .types = kFloats, .contiguous = true});
    op.outputs.push_back(text("new", static_cast<char>(std::toupper(state[0])), state + 1));
  }
  op.inPlace = op.contiguousOutputs = true;
  op.shape = [ratesOf, inputs = op.inputs](Context& call) {
    ratesOf(call);
    for (int i = 0; i < call.inputCount(); ++i) {
      const NDArray& input = call.input(i);
      if (!input.isSameShape(call.input(0)))
        fail(Status::BAD_SHAPE, inputs[i].name, ' ', input.shape(), " must have the shape of parameter ",
             call.input(0).shape());
      if (i != 1) call.declareOutput(input.shape(), input.dataType());
    }
  };
  op.kernel = [=](const Context& call) { update<Kernel, Rule>(call, ratesOf(call)); };
  op.accepts = hasKernelTypes;
  op.composite = [=](const Context& call) { return updateByOps<Rule>(call, ratesOf(call)); };
  return op;
}

// The arguments that all the steps have, with the rest between them. Op is a Settings with its own defaults.
template <class Op>
std::vector<OpArgument<double>> argumentsOf(std::initializer_list<std::pair<const char*, double Settings::*>> own) {
  std::vector arguments{argument<Op, double>("learningRate", &Op::learningRate)};
  for (const auto& [name, member] : own) arguments.push_back(argument<Op, double>(name, member));
  arguments.push_back(argument<Op, double>("weightDecay", &Op::weightDecay));
  return arguments;
}

Rates<double> commonRates(const Settings& s) {
  checkNotNegative(s.learningRate, "learningRate");
  checkNotNegative(s.weightDecay, "weightDecay");
  checkNotNegative(s.epsilon, "epsilon");
  return {.rate = s.learningRate, .decay = s.weightDecay, .epsilon = s.epsilon};
}

void setAverage(Rates<double>& rates, int which, double keep, const char* name) {
  if (!(keep >= 0 && keep < 1)) fail(Status::BAD_PARAMS, name, " must be at least 0 and below 1, not ", keep);
  rates.keep[which] = keep;
  rates.take[which] = 1 - keep;
}

Rates<double> sgdRates(const Context& call) {
  const auto& s = call.args<Settings>();
  checkNotNegative(s.momentum, "momentum");
  if (s.nesterov && s.momentum == 0) fail(Status::BAD_PARAMS, "nesterov needs a momentum");
  Rates<double> rates = commonRates(s);
  rates.keep[0] = s.momentum;
  rates.isNesterov = s.nesterov;
  return rates;
}

struct AdamW : Settings {
  constexpr AdamW() : Settings{.weightDecay = 1e-2} {}
};

template <class Op>
Rates<double> adamRates(const Context& call) {
  const Settings& s = call.args<Op>();
  if (s.step < 1) fail(Status::BAD_PARAMS, "step counts from 1, but is ", s.step);
  Rates<double> rates = commonRates(s);
  setAverage(rates, 0, s.beta1, "beta1");
  setAverage(rates, 1, s.beta2, "beta2");
  const auto filled = [&](double beta) { return -std::expm1(static_cast<double>(s.step) * std::log(beta)); };
  rates.rate /= filled(s.beta1);
  rates.correction = 1 / std::sqrt(filled(s.beta2));
  if constexpr (std::is_same_v<Op, AdamW>) rates.shrink = 1 - s.learningRate * std::exchange(rates.decay, 0);
  return rates;
}

template <class Op>
OpDeclaration adamOp(const char* name, const char* doc) {
  return updateOp<AdamUpdate, AdamRule>(
      {.name = name,
       .doc = doc,
       .tArgs = argumentsOf<Op>({{"beta1", &Op::beta1}, {"beta2", &Op::beta2}, {"epsilon", &Op::epsilon}}),
       .iArgs = {argument<Op, int64_t>("step", &Op::step).required()}},
      {"mean", "meanSquare"}, adamRates<Op>);
}

struct RmsProp : Settings {
  constexpr RmsProp() : Settings{.learningRate = 1e-2} {}
};

Rates<double> rmsPropRates(const Context& call) {
  Rates<double> rates = commonRates(call.args<RmsProp>());
  setAverage(rates, 0, call.args<RmsProp>().alpha, "alpha");
  return rates;
}

struct AdaGrad : Settings {
  constexpr AdaGrad() : Settings{.learningRate = 1e-2, .epsilon = 1e-10} {}
};

Rates<double> adaGradRates(const Context& call) {
  Rates<double> rates = commonRates(call.args<AdaGrad>());
  rates.keep[0] = 1;
  return rates;
}

struct Clip {
  double maxNorm = 1;
};

// The norm is in float32, or in float64 if any array is.
DataType normTypeOf(const Context& call) {
  for (int i = 0; i < call.inputCount(); ++i) {
    if (call.input(i).dataType() == DataType::FLOAT64) return DataType::FLOAT64;
  }
  return DataType::FLOAT32;
}

void declareClipped(Context& call) {
  if (call.inputCount() == 0) fail(Status::BAD_ARGUMENTS, "needs at least one array");
  if (const double limit = call.args<Clip>().maxNorm; !(limit > 0))
    fail(Status::BAD_PARAMS, "maxNorm must be above 0, not ", limit);
  for (int i = 0; i < call.inputCount(); ++i) call.declareOutput(call.input(i).shape(), call.input(i).dataType());
  call.declareOutput({}, normTypeOf(call));
}

OpResults clipByGlobalNorm(const Context& call) {
  std::vector<NDArray> norms(call.inputCount());
  for (int i = 0; i < call.inputCount(); ++i)
    norms[i] = asType(ops::reduce_norm2(widened(call.input(i))), normTypeOf(call));
  const NDArray norm = ops::reduce_norm2(ops::stack(norms));
  const NDArray excess = ops::maximum(norm / call.args<Clip>().maxNorm, 1);
  OpResults results;
  for (int i = 0; i < call.inputCount(); ++i) {
    const NDArray& x = call.input(i);
    results.push_back(asType(x / asType(excess, computeTypeOf(x.dataType())), x.dataType()));
  }
  results.push_back(norm);
  return results;
}

}  // namespace

void declareOptimizerSteps(Declarations& family) {
  family.push_back(
      updateOp<SgdUpdate, SgdRule>({.name = "sgd_update",
                                    .doc = "The parameter and its velocity after a step of gradient descent "
                                           "with momentum.",
                                    .tArgs = argumentsOf<Settings>({{"momentum", &Settings::momentum}}),
                                    .bArgs = {argument("nesterov", &Settings::nesterov)}},
                                   {"velocity"}, sgdRates));
  family.push_back(
      adamOp<Settings>("adam_update", "The parameter and its states after a step of Adam. Steps count from 1."));
  family.push_back(adamOp<AdamW>("adamw_update",
                                 "The parameter and its states after a step of AdamW, whose weight decay shrinks the "
                                 "parameter, and is no part of the gradient. Steps count from 1."));
  family.push_back(updateOp<RootMeanSquareUpdate, RootMeanSquareRule>(
      {.name = "rmsprop_update",
       .doc = "The parameter and its state after a step of RMSProp.",
       .tArgs = argumentsOf<RmsProp>({{"alpha", &Settings::alpha}, {"epsilon", &Settings::epsilon}})},
      {"meanSquare"}, rmsPropRates));
  family.push_back(updateOp<RootMeanSquareUpdate, RootMeanSquareRule>(
      {.name = "adagrad_update",
       .doc = "The parameter and its state after a step of AdaGrad.",
       .tArgs = argumentsOf<AdaGrad>({{"epsilon", &Settings::epsilon}})},
      {"sumOfSquares"}, adaGradRates));
  family.push_back({
      .name = "clip_by_global_norm",
      .doc = "The arrays, scaled together so that the norm of all their elements is at most maxNorm, and then that "
             "norm as "
             "it was.",
      .accuracy = {8, 8},
      .inputs = {{"arrays", kFloats, Arity::ANY}},
      .outputs = {"results"},
      .anyOutputCount = true,
      .tArgs = {argument("maxNorm", &Clip::maxNorm).required()},
      .shape = declareClipped,
      .composite = clipByGlobalNorm,
  });
}

}  // namespace tandem::internal
