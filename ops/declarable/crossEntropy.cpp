// The losses of classifiers. The classes are on axis 1 of x, or on its only axis.
#include <tandem/ops/Tape.h>
#include <tandem/ops/activations.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/specialForms.h>

#include "ops/declarable/losses.h"
#include "ops/gradients/StepOp.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/indices.h"
#include "ops/launchers/rows.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

int classAxisOf(const NDArray& x) { return x.rankOf() > 1 ? 1 : 0; }
NDArray withClassesLast(const NDArray& x) { return withAxesLast(x, oneAxis(classAxisOf(x))); }

NDArray atLabels(const NDArray& x, const NDArray& labels) {
  const AxisSet last = oneAxis(labels.rankOf());
  return squeezed(ops::take_along_axis(x, unsqueezed(labels, last)), last);
}

// That of the label is minus the sum of the others, as softmax - 1 would cancel when the prediction is good.
void surprisalBackward(const Context& call, Backward& grads) {
  const NDArray& x = call.input(0);
  const NDArray& labels = call.input(1);
  if (!Tape::isRecording()) {
    if (const auto dx = crossEntropyGradientByRows(x, labels, grads.dOut(0))) return grads.give(0, *dx);
  }
  const AxisSet last = oneAxis(labels.rankOf());
  const NDArray isLabel = ops::range(x.sizeAt(-1)) == unsqueezed(labels, last);
  const NDArray others = ops::select(isLabel, 0, ops::softmax(widened(x)) * unsqueezed(grads.dOut(0), last));
  grads.give(0, ops::select(isLabel, 0 - others.sum({-1}, true), others));
}

// Returns -log_softmax(x) at the int64 label of each row, in at least float32.
NDArray surprisals(const NDArray& x, const NDArray& labels) {
  static const StepOp op({
      .name = "surprisal",
      .inputs = {{"x"}, {"labels"}},
      .shape =
          [](Context& call) {
            call.declareOutput(call.input(1).shape(), computeTypeOf(call.input(0).dataType()), 'c');
          },
      .kernel =
          [](const Context& call) {
            if (crossEntropyByRows(call.input(0), call.input(1), call.output(0))) return;
            call.output(0).assign(0 - atLabels(ops::log_softmax(widened(call.input(0))), call.input(1)));
          },
      .gradient = {surprisalBackward, Keep::INPUTS},
  });
  return op({x, labels});
}

// The targets of a call that gives them as the numbers of classes.
class Labels {
 public:
  explicit Labels(const Context& call) : call_(call), labels_(call.input(1)) {
    const int64_t classes = call.input(0).sizeAt(classAxisOf(call.input(0)));
    const int64_t ignored = call.args<Loss>().ignoreIndex;
    // A trace must serve any labels.
    const ValueRange range = labels_.isEmpty() ? ValueRange{0, 0} : possibleRangeOf(labels_);
    if (ignored >= range.least && ignored <= range.greatest)
      labels_ = ops::select(counts_.emplace(labels_ != ignored), labels_, 0);
    if (counts_ || range.least < 0 || range.greatest >= classes)
      checkAtEachCall(labels_, [classes](const NDArray& labels) { checkBelow(labels, classes, "target"); });
    labels_ = asType(labels_, DataType::INT64);
    if (call.inputCount() > 2) weights_ = ops::gather(widened(call.input(2)), labels_);
  }

  // An ignored one is 0.
  const NDArray& numbers() const { return labels_; }

  NDArray weighted(const NDArray& terms) const { return weights_ ? terms * *weights_ : terms; }

  // The mean is over the weights of the labels that count.
  NDArray reduced(const NDArray& terms) const {
    const DataType type = call_.input(0).dataType();
    if (call_.args<Loss>().reduction != "mean" || (!weights_ && !counts_))
      return reducedLoss(call_, counted(terms), type);
    if (weights_) return asType(counted(terms).sum() / asType(counted(*weights_).sum(), terms.dataType()), type);
    // If all of them count, this has the bits of the plain mean.
    return asType(counted(terms).mean() / asType(counts_.value_or(true).mean(), terms.dataType()), type);
  }

 private:
  NDArray counted(const NDArray& terms) const { return counts_ ? ops::select(*counts_, terms, 0) : terms; }

  const Context& call_;
  // Which labels count, unless all do.
  std::optional<NDArray> counts_;
  NDArray labels_;
  std::optional<NDArray> weights_;
};

// Returns -sum(shares weight log_softmax(x)). A class whose share is 0 adds nothing, even if its logit is -inf.
NDArray expectedSurprisals(const Context& call, const NDArray& shares) {
  const NDArray logs = ops::log_softmax(widened(withClassesLast(call.input(0))));
  const NDArray factors = call.inputCount() > 2 ? shares * asType(call.input(2), logs.dataType()) : shares;
  return 0 - (ops::select(ops::isinf(logs) && factors == 0, 0, logs) * factors).sum({-1});
}

NDArray crossEntropy(const Context& call) {
  const NDArray x = withClassesLast(call.input(0));
  const double smoothing = call.args<Loss>().labelSmoothing;
  const double evenShare = smoothing / static_cast<double>(x.sizeAt(-1));
  if (isFloat(call.input(1).dataType())) {
    const NDArray shares = asType(withClassesLast(call.input(1)), computeTypeOf(x.dataType()));
    return reducedLoss(call, expectedSurprisals(call, smoothing > 0 ? shares * (1 - smoothing) + evenShare : shares),
                       x.dataType());
  }
  const Labels labels(call);
  const NDArray terms = labels.weighted(surprisals(x, labels.numbers()));
  return labels.reduced(smoothing > 0 ? terms * (1 - smoothing) + expectedSurprisals(call, evenShare) : terms);
}

NDArray negativeLogLikelihood(const Context& call) {
  const Labels labels(call);
  return labels.reduced(labels.weighted(0 - widened(atLabels(withClassesLast(call.input(0)), labels.numbers()))));
}

void declareClassLoss(Context& call) {
  const NDArray& x = call.input(0);
  const NDArray& target = call.input(1);
  const auto& args = call.args<Loss>();
  if (x.rankOf() == 0) fail(Status::BAD_RANK, "x must have an axis of classes");
  const int axis = classAxisOf(x);
  checkHasElements(x, oneAxis(axis));
  const Shape terms = reducedShape(x.shape(), oneAxis(axis), false);
  if (const Shape wanted = isFloat(target.dataType()) ? x.shape() : terms; target.shape() != wanted) {
    fail(Status::BAD_SHAPE, "for x ", x.shape(), ", a target of ",
         isFloat(target.dataType()) ? "probabilities" : "class numbers", " must have shape ", wanted, ", not ",
         target.shape());
  }
  if (isFloat(target.dataType()) && args.ignoreIndex >= 0)
    fail(Status::BAD_PARAMS, "ignoreIndex is only for class numbers");
  if (call.inputCount() > 2 && call.input(2).shape() != Shape{x.sizeAt(axis)})
    fail(Status::BAD_SHAPE, "weight ", call.input(2).shape(), " must have a value for each class of x ", x.shape());
  if (!(args.labelSmoothing >= 0 && args.labelSmoothing <= 1))
    fail(Status::BAD_PARAMS, "labelSmoothing must be from 0 to 1, not ", args.labelSmoothing);
  declareLoss(call, terms, x.dataType());
}

}  // namespace

void declareCrossEntropy(Declarations& family) {
  family.push_back({
      .name = "cross_entropy",
      .doc =
          "The cross entropy of softmax(x) and target, as in PyTorch. x is [batch, classes, ...] or [classes]. A "
          "target "
          "of floats holds probabilities, and one of integers holds the number of each class, or ignoreIndex. weight "
          "has a value for each class. The reduction is none, mean or sum. Throws if a class is out of range.",
      .accuracy = {12, 12, "That holds for weights and probabilities that are not negative."},
      .inputs = {{"x", kFloats}, {"target", kNumbers}, {"weight", kFloats, Arity::OPTIONAL}},
      .tArgs = {argument("labelSmoothing", &Loss::labelSmoothing)},
      .iArgs = {argument("ignoreIndex", &Loss::ignoreIndex)},
      .sArgs = {reductionArgument()},
      .signatures = {"x target | weight reduction ignoreIndex labelSmoothing",
                     "x target reduction | ignoreIndex labelSmoothing"},
      .cppSignatures = {"x target | weight reduction ignoreIndex labelSmoothing"},
      .shape = declareClassLoss,
      .composite = crossEntropy,
  });
  family.push_back({
      .name = "nll_loss",
      .doc = "The negative of x at each class in target, where x holds the logarithms of probabilities. It is "
             "otherwise as "
             "cross_entropy.",
      .accuracy = {6, 6, kUlpOfAbsoluteSum},
      .inputs = {{"x", kFloats}, {"target", kIntegers}, {"weight", kFloats, Arity::OPTIONAL}},
      .iArgs = {argument("ignoreIndex", &Loss::ignoreIndex)},
      .sArgs = {reductionArgument()},
      .signatures = {"x target | weight reduction ignoreIndex", "x target reduction | ignoreIndex"},
      .cppSignatures = {"x target | weight reduction ignoreIndex"},
      .shape = declareClassLoss,
      .composite = negativeLogLikelihood,
  });
}

}  // namespace tandem::internal
