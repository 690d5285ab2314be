// Dense layers, norms, dropout and attention.
#include <algorithm>
#include <cmath>

#include "common.h"

namespace tandem::dialect {
namespace {

NDArray dense(const NDArray& x, const NDArray& weights, const NDArray& bias) {
  const NDArray z = ops::matmul(requireRank("x", x, 2), requireRank("weights", weights, 2));
  return as(z + alongAxis("bias", bias, z, 1), floatTypeOf(x));
}

// There is no epsilon. Where all elements are equal, the results are 0.
NDArray standardized(const NDArray& input, const Integers& given) {
  const NDArray x = asFloats(input);
  const Integers axes = reducedAxes(x, given);
  return divideOrZero(x - x.mean(axes, true), x.std(axes, true));
}

NDArray layerNorm(const Call& c) {
  const int64_t channels = c.flag("channelsFirst") ? 1 : -1;
  NDArray z = standardized(c[0], c.integers("axes")) * alongAxis("gain", c[1], c[0], channels);
  if (c.optional(2)) z = z + alongAxis("bias", c[2], c[0], channels);
  return as(z, floatTypeOf(c[0]));
}

// With `areOfBatch`, the mean and the variance keep their values, but change with x as the batch's own do. libnd4j's
// gradient assumes that, and gives 0 for those two inputs.
NDArray batchNorm(const Call& c, bool areOfBatch) {
  const NDArray x = asFloats(c[0]);
  const Integers given = c.integers("axes");
  const Integers others = otherAxes(x, reducedAxes(x, given.empty() ? Integers{-1} : given));
  size_t next = 1;
  const auto take = [&](const char* name) {
    return as(requireLength(name, c[next++], reducedShape(x.shape(), others, true)), x.dataType());
  };
  NDArray mean = take("mean"), variance = take("variance");
  if (areOfBatch) {
    const auto following = [&](const NDArray& value, const NDArray& terms) {
      const NDArray ofBatch = others.empty() ? terms : terms.mean(others, true);
      return ops::stop_gradient(value) + (ofBatch - ops::stop_gradient(ofBatch));
    };
    mean = following(mean, x);
    variance = following(variance, (x - mean).square());
  }
  NDArray scale = ops::rsqrt(variance + c.real("epsilon"));
  if (c.flag("applyScale")) scale = scale * take("gamma");
  return c.flag("applyOffset") ? (x - mean) * scale + take("beta") : (x - mean) * scale;
}

OpResults fusedBatchNorm(const Call& c) {
  const NDArray x = as(requireRank("x", c[0], 4), floatTypeOf(c[1]));
  const int64_t channels = c.flag("channelsFirst") ? 1 : 3;
  const Integers others = otherAxes(x, {channels});
  const bool isTraining = c.flag("training");
  const auto take = [&](const char* name, size_t input) {
    return as(alongAxis(name, c[input], x, channels), x.dataType());
  };
  const NDArray mean = isTraining ? x.mean(others, true) : take("mean", 3);
  const NDArray variance = isTraining ? x.var(others, true) : take("variance", 4);
  const NDArray scale = take("scale", 1) * ops::rsqrt(variance + std::max(c.real("epsilon"), 1.001e-5));
  const NDArray z = (x - mean) * scale + take("offset", 2), zeros = ops::zeros_as(mean).reshape({-1});
  if (!isTraining) return {z, zeros, zeros};
  const auto count = static_cast<double>(productOf(extentsOf(moveAxis(x, channels, 0), 1)));
  return {z, mean.reshape({-1}), variance.reshape({-1}) * (count / std::max(count - 1, 1.0))};
}

NDArray localResponseNorm(const Call& c) {
  const NDArray x = asFloats(requireRank("x", c[0], 4));
  const int64_t size = 2 * std::min(c.integerIn("depth", 0, kMaxSize), x.sizeAt(3)) + 1;
  const double alpha = c.real("alpha") * static_cast<double>(size);
  return moveAxis(ops::local_response_norm(moveAxis(x, -1, 1), size, alpha, c.real("beta"), c.real("bias")), 1, -1);
}

// p is the chance to keep an element. Those along an axis where the noise has extent 1 are kept or dropped together.
NDArray dropout(const Call& c) {
  const NDArray x = asFloats(c[0]);
  if (!(c.real("p") > 0 && c.real("p") <= 1)) fail(Status::BAD_PARAMS, "p must be above 0 and at most 1");
  const NDArray ones = ops::fill(c.optional(1) ? Shape(integersOf(c[1])) : x.shape(), 1, x.dataType());
  return x * ops::dropout({c.integer("seed"), 0}, ones, 1 - c.real("p")).broadcastTo(x.shape());
}

// The arrays are [batch, heads if any, features, time], and the mask is [batch, time of the keys].
OpResults attend(const Call& c, const NDArray& queries, const NDArray& keys, const NDArray& values,
                 const std::optional<NDArray>& mask) {
  requireRank("queries", queries, 3, 4);
  NDArray scores = ops::matmul(asFloats(requireRank("keys", keys, queries.rankOf())), queries, {.transA = true});
  if (c.flag("scaled")) scores = scores / std::sqrt(static_cast<double>(keys.sizeAt(-2)));
  if (mask) {
    const NDArray kept = requireShape("mask", *mask, {keys.sizeAt(0), keys.sizeAt(-1)});
    const Shape shape = reducedShape(scores.shape(), queries.rankOf() == 4 ? Integers{1, 3} : Integers{2}, true);
    scores = as(scores + (as(kept, FLOAT32).reshape(shape) - 1) * (scores.dataType() == FLOAT16 ? 6e4 : 1e9),
                scores.dataType());
  }
  const NDArray weights = ops::softmax(scores, -2);
  OpResults results{ops::matmul(requireRank("values", values, queries.rankOf()), weights)};
  if (c.flag("withWeights")) results.push_back(weights);
  return results;
}

OpResults attention(const Call& c) { return attend(c, c[0], c[1], c[2], c.optional(3)); }

OpResults multiHeadAttention(const Call& c) {
  const auto projected = [&](size_t input) {
    return ops::matmul(requireRank("a projection", c[3 + input], 3),
                       ops::expand_dims(requireRank("a sequence", c[input], 3), {1}));
  };
  OpResults results = attend(c, projected(0), projected(1), projected(2), c.optional(7));
  const NDArray heads = asRows(results[0], {1, 2});
  results[0] = ops::matmul(heads, requireRank("Wo", c[6], 2)).swapaxes(1, 2);
  return results;
}

// The mask comes after dOut.
Function attentionGradient(const Function& forward, int count) { return backwardOf(forward, count, count); }

}  // namespace

void addLayers(Dialect& d) {
  d.addWithGradient("xw_plus_b", "x weights bias | i transposeWeights=0", [](const Call& c) {
    return dense(c[0], c.flag("transposeWeights") ? c[1].transpose() : c[1], c[2]);
  });
  d.add("relu_layer", "x weights bias | t cutoff=0",
        [](const Call& c) { return ops::maximum(dense(c[0], c[1], c[2]), c.real("cutoff")); });
  d.addWithGradient("biasadd bias_add", "x bias | b channelsFirst=0", [](const Call& c) {
    return as(c[0] + alongAxis("bias", c[1], c[0], c.flag("channelsFirst") ? 1 : -1), floatTypeOf(c[1]));
  });
  d.addWithGradient(
      "standardize", "x axesArray? | i axes...",
      [](const Call& c) { return standardized(c[0], c.integers(1, "axes")); }, 1);
  d.addWithGradient("layer_norm", "x gain bias? | i axes... | b channelsFirst=1", layerNorm);
  const std::string norm = "x mean variance gamma? beta? | t epsilon | i applyScale applyOffset axes...";
  d.add("batchnorm", norm, [](const Call& c) { return batchNorm(c, false); });
  d.addGradient("batchnorm_bp", norm, [](const Call& c) { return batchNorm(c, true); });
  d.add("fused_batch_norm",
        "x scale offset mean? variance? | t epsilon=0.001 | i channelsFirst training | -> z mean variance",
        fusedBatchNorm);
  d.addWithGradient("lrn local_response_normalization", "x | t bias alpha beta | i depth", localResponseNorm);
  d.add("dropout", "x noiseShape? | t p | i seed", dropout);
  d.add("dropout_bp", "x dOut noiseShape? | t p | i seed", backwardOf(dropout, 1, 1));

  const std::string projections = "queries keys values Wq Wk Wv Wo";
  const std::string forward = " mask? | i scaled withWeights | -> results...";
  const std::string backward = " dOut mask? | i scaled withWeights=0 | -> gradients...";
  d.add("dot_product_attention", "queries keys values" + forward, attention);
  d.add("dot_product_attention_bp", "queries keys values" + backward, attentionGradient(attention, 3));
  d.add("multi_head_dot_product_attention", projections + forward, multiHeadAttention);
  d.add("multi_head_dot_product_attention_bp", projections + backward, attentionGradient(multiHeadAttention, 7));
}

}  // namespace tandem::dialect
