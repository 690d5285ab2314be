// The losses that compare a prediction with a target element by element, and the similarity of vectors.
#include "ops/declarable/losses.h"

#include <tandem/ops/activations.h>
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/matrices.h>
#include <tandem/ops/norms.h>

#include "ops/gradients/StepOp.h"
#include "ops/gradients/vjp.h"
#include "ops/launchers/valueChecks.h"
#include "ops/math/formulas/Layers.h"

namespace tandem::internal {
namespace {

template <class Formula>
OpDeclaration termsOp(const char* name, std::vector<Vjp> rules) {
  OpDeclaration op{.name = name,
                   .inputs = {{"x"}, {"target"}, {"parameter"}},
                   .promotion = Promotion::FLOAT,
                   .formula = formula<Formula>,
                   .gradient = vjps(Keep::INPUTS, std::move(rules))};
  op.inputs.resize(Formula::kInputs);
  return op;
}

NDArray squaredErrors(const NDArray& x, const NDArray& target, const Context& /*call*/) {
  static const StepOp op(termsOp<math::SquaredError>(
      "squared_error", {TND_VJP(v.chain((v.x() - v.y()) * 2)), TND_VJP(v.chain((v.y() - v.x()) * 2))}));
  return op({x, target});
}

NDArray absoluteErrors(const NDArray& x, const NDArray& target, const Context& /*call*/) {
  static const StepOp op(termsOp<math::AbsoluteError>(
      "absolute_error", {TND_VJP(v.chain(ops::sign(v.x() - v.y()))), TND_VJP(v.chain(ops::sign(v.y() - v.x())))}));
  return op({x, target});
}

NDArray huberErrors(const NDArray& x, const NDArray& target, const Context& call) {
  static const StepOp op(termsOp<math::HuberError>(
      "huber_error", {TND_VJP(v.chain(ops::clip(v.x() - v.y(), -v.last(), v.last()))),
                      TND_VJP(v.chain(ops::clip(v.y() - v.x(), -v.last(), v.last()))), kNoVjp}));
  return op({x, target, call.args<Loss>().delta});
}

NDArray logisticErrors(const NDArray& x, const NDArray& target, const Context& call) {
  static const StepOp op(termsOp<math::LogisticError>(
      "logistic_error", {TND_VJP(v.chain((1 - v.y()) * ops::sigmoid(v.x()) - v.last() * v.y() * ops::sigmoid(-v.x()))),
                         TND_VJP(v.chain(v.last() * ops::softplus(-v.x()) - ops::softplus(v.x()))),
                         TND_VJP(v.chain(v.y() * ops::softplus(-v.x())))}));
  const NDArray terms = op({x, target, call.inputCount() > 3 ? call.input(3) : NDArray(1)});
  return call.inputCount() > 2 ? terms * call.input(2) : terms;
}

NDArray divergences(const NDArray& x, const NDArray& target, const Context& call) {
  static const StepOp op(termsOp<math::RelativeEntropy>(
      "relative_entropy", {TND_VJP(v.chain(-v.y())), TND_VJP(v.chain(ops::log(v.y()) - v.x() + 1))}));
  if (!call.args<Loss>().logTarget) return op({x, target});
  const NDArray p = ops::exp(target);
  // A class of probability 0 adds nothing, though its logarithm is infinite.
  return p * ops::select(p == 0 && !ops::isnan(x), 0, target - x);
}

using Terms = NDArray (*)(const NDArray& x, const NDArray& target, const Context& call);

// Completes a declaration. The terms of 16-bit floats are not rounded before their sum.
OpDeclaration lossOp(OpDeclaration op, Terms termsOf, void (*check)(const Context&) = nullptr) {
  op.inputs.insert(op.inputs.begin(), {{"x", kFloats}, {"target", kFloats}});
  if (op.sArgs.empty()) op.sArgs = {reductionArgument()};
  op.doc += " The reduction is none, mean or sum, as in PyTorch.";
  op.promotion = Promotion::FLOAT;
  op.shape = [=](Context& call) {
    if (check != nullptr) check(call);
    declareLoss(call, call.broadcastShape(0, 2), call.promotedType());
  };
  op.composite = [=](const Context& call) {
    const NDArray& x = call.input(0);
    const NDArray terms = termsOf(widened(x), widened(call.input(1)), call);
    if (call.args<Loss>().reduction != "batchmean") return reducedLoss(call, terms, call.promotedType());
    return asType(terms.sum() / (x.rankOf() > 0 ? x.sizeAt(0) : 1), call.promotedType());
  };
  return op;
}

void checkBinaryShapes(const Context& call) {
  const Shape extents = call.input(0).shape();
  if (call.input(1).shape() != extents)
    fail(Status::BAD_SHAPE, "target ", call.input(1).shape(), " must have the shape of x ", extents);
  for (int i = 2; i < call.inputCount(); ++i) {
    if (!broadcastsTo(extentsOf(call.input(i)), extents))
      fail(Status::BAD_SHAPE, i == 2 ? "weight " : "posWeight ", call.input(i).shape(), " does not broadcast to x ",
           extents);
  }
}

void checkDelta(const Context& call) {
  if (const double delta = call.args<Loss>().delta; !(delta > 0))
    fail(Status::BAD_PARAMS, "delta must be above 0, not ", delta);
}

struct Normalize {
  double p = 2;
  Axis axis = 1;
  double epsilon = 1e-12;
};

struct Similarity {
  Axis axis = 1;
  double epsilon = 1e-8;
};

NDArray unitVectors(const NDArray& x, double p, int axis, double epsilon) {
  const NDArray wide = widened(x);
  return wide / ops::maximum(ops::vector_norm(wide, p, {axis}, true), epsilon);
}

NDArray cosineSimilarity(const Context& call) {
  const Shape extents = call.broadcastShape(0, 2);
  const int axis = call.args<Similarity>().axis.of(static_cast<int>(extents.size()));
  const auto unit = [&](const NDArray& x) {
    // Only the vectors' own axis is broadcast before they are measured.
    const NDArray ranked = unsqueezed(x, allAxes(static_cast<int>(extents.size()) - x.rankOf()));
    return unitVectors(ranked.broadcastTo(withExtent(ranked.shape(), axis, extents[axis])), 2, axis,
                       call.args<Similarity>().epsilon);
  };
  return asType(ops::vecdot(unit(call.input(0)), unit(call.input(1)), axis - std::ssize(extents)), call.promotedType());
}

}  // namespace

void declareLosses(Declarations& family) {
  family.push_back(
      lossOp({.name = "mse_loss", .doc = "The squared error (x - target)^2.", .accuracy = {4, 4}}, squaredErrors));
  family.push_back(
      lossOp({.name = "l1_loss", .doc = "The absolute error |x - target|.", .accuracy = {3, 3}}, absoluteErrors));
  family.push_back(lossOp({.name = "huber_loss",
                           .doc = "The squared error over 2 where the error is below delta, and linear from there on.",
                           .accuracy = {5, 5},
                           .tArgs = {argument("delta", &Loss::delta)}},
                          huberErrors, checkDelta));
  family.push_back(lossOp({.name = "binary_cross_entropy_with_logits",
                           .doc = "The cross entropy of sigmoid(x) and target, times weight. posWeight multiplies the "
                                  "term of the positive class, and needs a weight, which may be 1.",
                           .accuracy = {8, 8, "That holds for targets from 0 to 1, and weights that are not negative."},
                           .inputs = {{"weight", kFloats, Arity::OPTIONAL}, {"posWeight", kFloats, Arity::OPTIONAL}},
                           .signatures = {"x target | weight posWeight reduction", "x target reduction"},
                           .cppSignatures = {"x target | weight posWeight reduction"}},
                          logisticErrors, checkBinaryShapes));
  family.push_back(
      lossOp({.name = "kl_div",
              .doc = "The divergence target (log(target) - x), where x holds logarithms, and with logTarget so "
                     "does the target. The reduction batchmean divides the sum by the length of the first axis.",
              .accuracy = {6, 6, "The ulp is that of target (|log(target)| + |x|), reduced in the same way."},
              .bArgs = {argument("logTarget", &Loss::logTarget)},
              .sArgs = {reductionArgument({"none", "mean", "sum", "batchmean"})}},
             divergences));
  family.push_back({
      .name = "cosine_similarity",
      .doc = "The cosine of the angle between x and y along the axis. Neither length counts as less than epsilon.",
      .accuracy = {8, 8, "The ulp is that of 1."},
      .inputs = {{"x", kFloats}, {"y", kFloats}},
      .tArgs = {argument("epsilon", &Similarity::epsilon)},
      .iArgs = {argument("axis", &Similarity::axis)},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            const Shape extents = call.broadcastShape(0, 2);
            checkNotNegative(call.args<Similarity>().epsilon, "epsilon");
            const int axis = call.args<Similarity>().axis.of(static_cast<int>(extents.size()));
            call.declareOutput(reducedShape(extents, oneAxis(axis), false), call.promotedType());
          },
      .composite = cosineSimilarity,
  });
  family.push_back({
      .name = "normalize",
      .doc = "x divided by its p-norm along the axis, or by epsilon if that is more.",
      .family = "Layers",
      .accuracy = {25, 25, "That is the bound of vector_norm, and one more. For p of 1 and 2 it is 4."},
      .inputs = {{"x", kFloats}},
      .tArgs = {argument("p", &Normalize::p), argument("epsilon", &Normalize::epsilon)},
      .iArgs = {argument("axis", &Normalize::axis)},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            call.args<Normalize>().axis.of(call.input(0).rankOf());
            declareBroadcast(call);
          },
      .composite =
          [](const Context& call) {
            const auto& [p, axis, epsilon] = call.args<Normalize>();
            return asType(unitVectors(call.input(0), p, axis.of(call.input(0).rankOf()), epsilon), call.promotedType());
          },
  });
}

}  // namespace tandem::internal
