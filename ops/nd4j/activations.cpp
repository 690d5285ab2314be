#include "common.h"

namespace tandem::dialect {
namespace {

// LeCun's 1.7159 tanh(2x / 3), with Anguita's rational form in place of tanh.
NDArray rationalTanh(const NDArray& x) {
  const NDArray y = x * (2.0 / 3);
  // The sign is a constant, so the slope at 0 is the one on either side of it.
  const NDArray sign = as(ops::select(y < 0, -1, 1), y.dataType());
  return 1.7159 * sign * (1 - 1 / (1 + sign * y + y.square() + 1.41645 * y.square().square()));
}

// There is a slope for each element of an example, but one for all along a shared axis.
NDArray parametricRelu(const Call& c) {
  const NDArray x = asFloats(requireRank("x", c[0], 2, kMaxRank));
  Integers shape = extentsOf(x, 1);
  for (int64_t axis : c.integers("sharedAxes")) {
    if (axis <= 0) axis += x.rankOf() - 1;
    shape[inRange("a shared axis", axis, 1, x.rankOf() - 1) - 1] = 1;
  }
  return leakyRelu(x, as(requireLength("alpha", c[1], shape), x.dataType()));
}

NDArray atLeast(const NDArray& x, double cutoff) { return as(ops::select(x <= cutoff, cutoff, x), x.dataType()); }

}  // namespace

void addActivations(Dialect& d) {
  const auto addUnary = [&](const char* names, NDArray (*function)(const NDArray&)) {
    d.addWithGradient(names, "x", [=](const Call& c) { return function(asFloats(c[0])); });
  };
  addUnary("sigmoid", ops::sigmoid);
  addUnary("tanh", ops::tanh);
  addUnary("softplus", ops::softplus);
  addUnary("softsign", ops::softsign);
  addUnary("hardsigmoid", hardSigmoid);
  addUnary("rationaltanh", rationalTanh);
  addUnary("selu", [](const NDArray& x) { return ops::selu(x); });
  addUnary("hardtanh", [](const NDArray& x) { return clamp(x, -1, 1); });
  addUnary("rectifiedtanh", [](const NDArray& x) { return ops::relu(x.tanh()); });
  addUnary("crelu", [](const NDArray& x) { return ops::relu(ops::concat({x, -x}, -1)); });

  d.addWithGradient("identity linear", "x", [](const Call& c) { return c[0]; });
  d.addWithGradient("cube", "x", [](const Call& c) { return c[0].square() * c[0]; });
  d.addWithGradient("elu", "x | t alpha=1", [](const Call& c) { return ops::elu(asFloats(c[0]), c.real("alpha")); });
  d.addWithGradient("lrelu", "x | t alpha=0.01",
                    [](const Call& c) { return leakyRelu(asFloats(c[0]), c.real("alpha")); });
  d.addWithGradient("relu", "x | t cutoff=0", [](const Call& c) {
    return c.real("cutoff") == 0 ? ops::relu(c[0]) : atLeast(c[0], c.real("cutoff"));
  });
  d.addWithGradient("relu6", "x | t cutoff=0",
                    [](const Call& c) { return ops::select(c[0] >= 6, 6, atLeast(c[0], c.real("cutoff"))); });
  d.addWithGradient("thresholdedrelu", "x | t threshold=0",
                    [](const Call& c) { return thresholdedRelu(c[0], c.real("threshold")); });
  d.addWithGradient("prelu", "x alpha | i sharedAxes...", parametricRelu);

  const auto addSoftmax = [&](const char* name, auto function) {
    d.addWithGradient(name, "x | i axis=-1", [=](const Call& c) {
      const NDArray x = asFloats(c[0]);
      return function(x.rankOf() == 0 ? x.reshape({1}) : x, c.integer("axis"), {}).reshape(x.shape());
    });
  };
  addSoftmax("softmax", ops::softmax);
  addSoftmax("log_softmax", ops::log_softmax);
}

}  // namespace tandem::dialect
