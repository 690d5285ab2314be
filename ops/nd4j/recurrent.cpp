// Simple recurrent layers, GRUs and SRUs.
#include "recurrence.h"

namespace tandem::dialect {
namespace {

// The weights Wx, Wh and b are the inputs from `first` on. b holds two biases.
Recurrence simpleRnn(const Call& c, const NDArray& x, size_t first, const std::optional<NDArray>& hidden,
                     const std::optional<NDArray>& lengths, bool backward) {
  const int64_t units = requireRank("Wx", c[first], 2).sizeAt(1);
  const NDArray recurrent = requireShape("Wh", c[first + 1], {units, units});
  const NDArray inputs = x.matmul(c[first]) + requireLength("b", c[first + 2], {2, units}).sum({0});
  const Cell cell = [&](const NDArray& input, const Arrays& state) {
    return Arrays{(input + state[0].matmul(recurrent)).tanh()};
  };
  return unroll(inputs, {firstState(hidden, x, units)}, cell, backward, stepsWithin(lengths, x));
}

// Returns each direction's sequence, and then each one's last state. After the weights may come a first state for each
// direction, and the examples' lengths.
OpResults simpleRnns(const Call& c, size_t directions, bool isTimeMajor) {
  const auto arranged = [&](const NDArray& array) { return isTimeMajor ? array : array.swapaxes(0, 1); };
  const NDArray x = arranged(requireRank("x", c[0], 3));
  const size_t states = 1 + 3 * directions;
  const bool hasStates = c.optional(states) && c[states].rankOf() == 2;
  OpResults results(2 * directions);
  for (size_t way = 0; way < directions; ++way) {
    const Recurrence run = simpleRnn(c, x, 1 + 3 * way, hasStates ? std::optional(c[states + way]) : std::nullopt,
                                     c.optional(hasStates ? states + directions : states), way == 1);
    results[way] = arranged(run.sequences[0]);
    results[directions + way] = run.last[0];
  }
  return results;
}

// The reset gate applies after the product with the hidden state.
NDArray gruLayer(const Call& c) {
  const int64_t units = requireRank("h0", c[1], 2).sizeAt(1);
  const NDArray recurrent = requireShape("Wh", c[3], {units, 3 * units});
  const NDArray weights = requireShape("Wx", c[2], {requireRank("x", c[0], 3).sizeAt(2), 3 * units});
  const Cell cell = [&](const NDArray& input, const Arrays& state) {
    const Arrays x = ops::split(input, 3, 1), h = ops::split(state[0].matmul(recurrent), 3, 1);
    const NDArray update = ops::sigmoid(x[1] + h[1]);
    return Arrays{update * state[0] + (1 - update) * (x[2] + ops::sigmoid(x[0] + h[0]) * h[2]).tanh()};
  };
  const NDArray inputs = c[0].matmul(weights) + requireLength("b", c[4], {3 * units});
  return unroll(inputs, {firstState(c[1], c[0], units)}, cell).sequences[0];
}

// Here it applies before.
OpResults gruCell(const Call& c) {
  const NDArray x = requireRank("x", c[0], 2), hidden = requireRank("hLast", c[1], 2);
  const int64_t units = hidden.sizeAt(1), rows = x.sizeAt(1) + units;
  const NDArray both = ops::concat({x, hidden}, 1).matmul(requireShape("Wru", c[2], {rows, 2 * units}));
  const Arrays gates = ops::split(ops::sigmoid(both + requireLength("bru", c[4], {2 * units})), 2, 1);
  const NDArray mixed = ops::concat({x, gates[0] * hidden}, 1).matmul(requireShape("Wc", c[3], {rows, units}));
  const NDArray candidate = (mixed + requireLength("bc", c[5], {units})).tanh();
  return {gates[0], gates[1], candidate, gates[1] * hidden + (1 - gates[1]) * candidate};
}

// Returns h and c. `input` holds x, and then its products for the candidate, the forget gate and the reset gate.
Arrays sruStep(const NDArray& input, const NDArray& cell, const NDArray& bias, const NDArray& mask = 1) {
  const Arrays parts = ops::split(input, 4, 1);
  const NDArray forget = ops::sigmoid(parts[2] + bias[0]), reset = ops::sigmoid(parts[3] + bias[1]);
  const NDArray next = forget * requireShape("c0", cell, parts[0].shape()) + (1 - forget) * parts[1];
  return {reset * next.tanh() * mask + (1 - reset) * parts[0], next};
}

NDArray sruInputs(const NDArray& x, const NDArray& weights) {
  return ops::concat({x, x.matmul(requireShape("w", weights, {x.sizeAt(-1), 3 * x.sizeAt(-1)}))}, -1);
}

// x is [batch, features, time].
OpResults sruLayer(const Call& c) {
  NDArray x = moveAxis(requireRank("x", c[0], 3), -1, 0);
  if (c.optional(4)) x = x * requireShape("mask", c[4], c[3].shape());
  const NDArray bias = requireLength("b", c[2], {2, x.sizeAt(2)});
  const Cell cell = [&](const NDArray& input, const Arrays& state) { return sruStep(input, state.back(), bias); };
  const Arrays sequences = unroll(sruInputs(x, c[1].transpose()), {c[3]}, cell).sequences;
  return {moveAxis(sequences[0], 0, -1), moveAxis(sequences[1], 0, -1)};
}

// x is [time, batch, features], whose second half runs backward. The three products of a feature are neighbours in w.
OpResults bidirectionalSru(const Call& c) {
  const int64_t features = requireRank("x", c[0], 3).sizeAt(2);
  const NDArray mask = c.optional(4) ? requireShape("mask", c[4], c[3].shape()) : ops::ones_as(c[3]);
  const NDArray weights = requireShape("w", c[1], {features, 3 * features}).reshape({features, features, 3});
  const Arrays parts = ops::split(sruInputs(c[0] * mask, asRows(weights, {2, 1})), 8, 2);
  Arrays halves[2];
  for (const int way : {0, 1}) {
    const auto half = [&](const NDArray& array) { return ops::split(array, 2, -1)[way]; };
    const NDArray bias = half(requireLength("b", c[2], {2, features})), kept = half(mask);
    const Cell cell = [&](const NDArray& input, const Arrays& state) {
      return sruStep(input, state.back(), bias, kept);
    };
    const NDArray inputs = ops::concat({parts[way], parts[2 + way], parts[4 + way], parts[6 + way]}, 2);
    halves[way] = unroll(inputs, {half(c[3])}, cell, way == 1).sequences;
  }
  return {ops::concat({halves[0][0], halves[1][0]}, 2), ops::concat({halves[0][1], halves[1][1]}, 2)};
}

}  // namespace

void addRecurrent(Dialect& d) {
  const std::string oneWay = "x Wx Wh b h0? lengths?";
  const std::string twoWays = "x WxFw WhFw bFw WxBw WhBw bBw h0Fw? h0Bw? lengths?";
  d.add("static_rnn", oneWay + " | -> h hLast", [](const Call& c) { return simpleRnns(c, 1, true); });
  d.add("dynamic_rnn", oneWay + " | i timeMajor=0 | -> h hLast",
        [](const Call& c) { return simpleRnns(c, 1, c.flag("timeMajor")); });
  d.add("static_bidirectional_rnn", twoWays + " | -> h hLastFw hLastBw", [](const Call& c) -> OpResults {
    const Arrays results = simpleRnns(c, 2, true);
    return {ops::concat({results[0], results[1]}, 2), results[2], results[3]};
  });
  d.add("dynamic_bidirectional_rnn", twoWays + " | i timeMajor=0 | -> hFw hBw hLastFw hLastBw",
        [](const Call& c) { return simpleRnns(c, 2, c.flag("timeMajor")); });

  d.addWithGradient("gru", "x h0 Wx Wh b", gruLayer);
  d.add("gruCell", "x hLast Wru Wc bru bc | -> r u c h", gruCell);

  d.add("sruCell", "x c0 w b | -> h c", [](const Call& c) {
    return sruStep(sruInputs(requireRank("x", c[0], 2), c[2]), c[1], requireLength("b", c[3], {2, c[0].sizeAt(1)}));
  });
  d.add("sru", "x w b c0 mask? | -> h c", sruLayer);
  d.add("sru_bi", "x w b c0 mask? | -> h c", bidirectionalSru);
}

}  // namespace tandem::dialect
