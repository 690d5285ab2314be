#include <numbers>

#include "common.h"

namespace tandem::dialect {
namespace {

// Returns the unweighted losses of predictions and labels that have one shape and dtype.
using Loss = NDArray (*)(const Call&, const NDArray& predictions, const NDArray& labels);

enum Reduction : uint8_t { NONE, SUM, MEAN_BY_WEIGHT, MEAN_BY_NONZERO_WEIGHT_COUNT };

NDArray weighted(const NDArray& losses, NDArray weights, int64_t reduction) {
  // A vector or a row serves for a column.
  const bool isColumn = losses.rankOf() == 2 && losses.sizeAt(1) == 1 && weights.squeeze().rankOf() == 1;
  if (isColumn) weights = weights.reshape({-1, 1});
  if (weights.lengthOf() == 1) weights = weights.reshape({});
  weights = as(weights, losses.dataType()).broadcastTo(losses.shape());
  NDArray terms = losses * weights;
  if (reduction == NONE) return terms;
  if (reduction == SUM) return terms.sum();
  // Means cannot overflow where the sums of 16-bit floats would.
  const NDArray shares = reduction == MEAN_BY_WEIGHT ? weights : as(weights != 0, losses.dataType());
  return losses.isEmpty() ? terms.sum() : divideOrZero(terms.mean(), shares.mean());
}

NDArray labelsFor(const NDArray& predictions, const NDArray& labels) {
  return as(requireShape("labels", labels, predictions.shape()), predictions.dataType());
}

NDArray crossEntropy(const NDArray& logits, const NDArray& labels, int64_t axis) {
  const NDArray logs = ops::log_softmax(logits, axis);
  // A class that cannot be and is not the label adds nothing.
  return -(labels * ops::select(ops::isinf(logs) & (labels == 0), 0, logs)).sum({axis});
}

NDArray smoothedCrossEntropy(const Call& c, const NDArray& logits, const NDArray& labels) {
  const double smoothing = c.real("smoothing");
  const NDArray targets =
      smoothing == 0 ? labels : (1 - smoothing) * labels + smoothing / static_cast<double>(labels.sizeAt(1));
  const NDArray losses = crossEntropy(logits, targets, -1);
  // The losses of a matrix are a column.
  return losses.rankOf() == 1 ? ops::expand_dims(losses, {1}) : losses;
}

// The mean over the pairs of an example's elements, of the squared difference of their errors, twice.
NDArray pairwiseSquaredError(const Call& /*call*/, const NDArray& predictions, const NDArray& labels) {
  if (labels.rankOf() < 2) return predictions.sum() * 0;
  const auto n = static_cast<double>(labels.sizeAt(1));
  const Integers axes = axesFrom(1, labels.rankOf());
  const NDArray errors = predictions - labels, mean = errors.mean(axes, true);
  const auto count = static_cast<double>(productOf(extentsOf(labels, 1)));
  // n sum(e^2) - sum(e)^2, in a form that does not cancel for matrices.
  return (n * (errors - mean).square().sum(axes, true) + count * (n - count) * mean.square()) * (4 / (n * (n - 1)));
}

NDArray poisson(const Call& c, const NDArray& logRates, const NDArray& counts) {
  NDArray losses = logRates.exp() - counts * logRates;
  if (!c.flag("full")) return losses;
  return losses + counts * counts.log() - counts + 0.5 * (2 * std::numbers::pi * counts).log();
}

NDArray sparseCrossEntropy(const NDArray& logits, const NDArray& labels) {
  const Integers shape = extentsOf(requireRank("logits", logits, 1, kMaxRank), 0, logits.rankOf() - 1);
  const NDArray rows = asFloats(logits).reshape({productOf(shape), logits.sizeAt(-1)});
  const NDArray classes = asIndices(requireShape("labels", labels, shape)).reshape({-1});
  return ops::cross_entropy(rows, classes, {}, "none", INT64_MIN).reshape(shape);
}

// The gradient of a loss is that of its sum.
Function gradientOfSum(const Function& loss) {
  return [=](const Call& c) { return gradientsOf(loss, c, {NDArrayFactory::ones({}, floatTypeOf(c[0]))}); };
}

}  // namespace

void addLosses(Dialect& d) {
  using X = const NDArray&;
  const auto addLoss = [&](const std::string& name, const std::string& arguments, Loss loss) {
    const std::string signature = "predictions weights labels | i reduction " + arguments;
    const Function forward = [=](const Call& c) {
      const NDArray predictions = asFloats(c[0]);
      return weighted(loss(c, predictions, labelsFor(predictions, c[2])), c[1], c.integerIn("reduction", 0, 3));
    };
    d.add(name, signature, forward);
    d.add(name + "_grad", signature + " | -> dPredictions dWeights dLabels", gradientOfSum(forward));
  };
  addLoss("absolute_difference_loss", "", [](const Call&, X p, X labels) { return (p - labels).abs(); });
  addLoss("mean_sqerr_loss", "", [](const Call&, X p, X labels) { return (p - labels).square(); });
  addLoss("hinge_loss", "", [](const Call&, X p, X labels) { return ops::relu(1 - (2 * labels - 1) * p); });
  addLoss("cosine_distance_loss", "axis",
          [](const Call& c, X p, X labels) { return 1 - (p * labels).sum({c.integer("axis")}, true); });
  addLoss("huber_loss", "| t delta",
          [](const Call& c, X p, X labels) { return ops::huber_loss(p, labels, "none", c.real("delta")); });
  addLoss("log_loss", "| t epsilon", [](const Call& c, X p, X labels) {
    return -labels * (p + c.real("epsilon")).log() - (1 - labels) * ops::log1p(c.real("epsilon") - p);
  });
  addLoss("sigm_cross_entropy_loss", "| t smoothing", [](const Call& c, X logits, X labels) {
    const NDArray targets = labels * (1 - c.real("smoothing")) + c.real("smoothing") / 2;
    return ops::binary_cross_entropy_with_logits(logits, targets, {}, {}, "none");
  });
  addLoss("softmax_cross_entropy_loss", "| t smoothing", smoothedCrossEntropy);
  addLoss("log_poisson_loss", "full=0", poisson);
  addLoss("mean_pairwssqerr_loss", "", pairwiseSquaredError);

  const Function withLogits = [](const Call& c) {
    const NDArray logits = asFloats(c[0]);
    return crossEntropy(logits, labelsFor(logits, c[1]), c.integer("axis"));
  };
  d.add("softmax_cross_entropy_loss_with_logits", "logits labels | i axis=-1", withLogits);
  d.add("softmax_cross_entropy_loss_with_logits_grad", "logits labels | i axis=-1 | -> dLogits dLabels",
        gradientOfSum(withLogits));
  d.add("sparse_softmax_cross_entropy_loss_with_logits", "labels logits",
        [](const Call& c) { return sparseCrossEntropy(c[1], c[0]); });
  d.add("sparse_softmax_cross_entropy_loss_with_logits_grad", "labels logits", [](const Call& c) {
    return grad([&](X logits) { return sparseCrossEntropy(logits, c[0]).sum(); })(asFloats(c[1]));
  });
  d.add("weighted_cross_entropy_with_logits", "targets logits weights", [](const Call& c) {
    const NDArray logits = asFloats(c[1]);
    const NDArray weights = c[2].lengthOf() == 1 ? c[2].reshape({}) : alongAxis("weights", c[2], logits, -1);
    return ops::binary_cross_entropy_with_logits(logits, labelsFor(logits, c[0]), as(1, logits.dataType()),
                                                 as(weights, logits.dataType()), "none");
  });
  d.add("l2_loss", "x", [](const Call& c) { return asFloats(c[0]).square().sum() / 2; });
}

}  // namespace tandem::dialect
