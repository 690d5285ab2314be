// libnd4j's three LSTMs: lstmLayer, TensorFlow's lstmBlock, and lstm with a projection. One step serves them all.
#include <algorithm>

#include "recurrence.h"

namespace tandem::dialect {
namespace {

struct Activation {
  NDArray operator()(const NDArray& x) const {
    switch (code) {
      case 0:
        return x.tanh();
      case 1:
        return ops::relu(x);
      case 2:
        return ops::sigmoid(x);
      case 3:
        return alpha * x + beta;
      case 4:
        return leakyRelu(x, alpha);
      case 5:
        return thresholdedRelu(x, alpha);
      case 6:
        return alpha * (beta * x).tanh();
      case 7:
        return hardSigmoid(x);
      case 8:
        return ops::elu(x, alpha);
      case 9:
        return ops::softsign(x);
      default:
        return ops::softplus(x);
    }
  }

  int64_t code;
  double alpha = 0;
  double beta = 0;
};

NDArray clipped(const NDArray& x, double limit) { return limit > 0 ? clamp(x, -limit, limit) : x; }

struct Lstm {
  /// The positions of what step() returns, which are those of lstmBlock's outputs.
  enum Result : uint8_t { INPUT, CELL, FORGET, OUTPUT, CANDIDATE, SQUASHED, HIDDEN };

  Arrays step(const NDArray& sums, const NDArray& lastCell) const {
    const Arrays z = ops::split(sums, 4, -1);
    requireShape("the cell state", lastCell, z[0].shape());
    const auto opened = [&](const NDArray& sum, const NDArray& state, int peephole) {
      return gate(peepholes ? sum + state * (*peepholes)[peephole] : sum);
    };
    const NDArray& forgetSum = z[candidateFirst ? 2 : 1];
    const NDArray in = opened(z[0], lastCell, 0), candidate = inner(z[candidateFirst ? 1 : 2]);
    const NDArray forget = opened(forgetBias == 0 ? forgetSum : forgetSum + forgetBias, lastCell, 1);
    const NDArray cell = clipped(forget * lastCell + in * candidate, cellClip);
    const NDArray out = opened(z[3], cell, 2), squashed = outer(cell);
    return {in, cell, forget, out, candidate, squashed, out * squashed};
  }

  Activation gate{2}, inner{0}, outer{0};
  double cellClip = 0;
  double forgetBias = 0;
  /// The sums are for the input gate, the forget gate, the candidate and the output gate. This swaps the middle two.
  bool candidateFirst = false;
  std::optional<NDArray> peepholes{};  ///< [3, units]
};

// The tArgs after cellClip are the alphas and betas of the activations that have them.
Lstm layerSettings(const Call& c) {
  const std::vector<double> parameters = c.reals("parameters");
  size_t next = 0;
  const auto take = [&] {
    if (next == parameters.size()) fail(Status::BAD_ARGUMENTS, "its activations need more tArgs than ", next + 1);
    return parameters[next++];
  };
  const auto activation = [&](const char* name) {
    Activation result{c.integerIn(name, 0, 10)};
    if ((result.code >= 3 && result.code <= 6) || result.code == 8) result.alpha = take();
    if (result.code == 3 || result.code == 6) result.beta = take();
    return result;
  };
  if (!(c.real("cellClip") >= 0)) fail(Status::BAD_PARAMS, "cellClip must not be negative");
  return {activation("gateAct"), activation("cellAct"), activation("outAct"), c.real("cellClip")};
}

// Hands out the inputs after x in turn. In a bidirectional layer each has a first axis for the direction.
struct LayerInputs {
  NDArray take() {
    const NDArray& input = call[next++];
    if (!direction) return input;
    if (input.sizeAt(0) != 2) fail(Status::BAD_SHAPE, "the first extent of ", input.shape(), " must be 2");
    return input[*direction];
  }
  std::optional<NDArray> takeIf(std::string_view flag) {
    return call.flag(flag) ? std::optional(take()) : std::nullopt;
  }

  const Call& call;
  std::optional<int> direction{};
  size_t next = 1;
};

// Returns the sums of the gates without the recurrent term, and that term's weights.
std::pair<NDArray, NDArray> takeWeights(LayerInputs& inputs, const NDArray& x) {
  const NDArray weights = inputs.take(), recurrent = requireRank("Wr", inputs.take(), 2);
  const int64_t width = 4 * recurrent.sizeAt(0);
  NDArray sums = x.matmul(requireShape("Wx", weights, {x.sizeAt(-1), width}));
  if (const auto bias = inputs.takeIf("hasBiases")) sums = sums + requireShape("b", *bias, {width});
  return {sums, requireShape("Wr", recurrent, {width / 4, width})};
}

OpResults layerCell(const Call& c) {
  Lstm lstm = layerSettings(c);
  LayerInputs inputs{c};
  const auto [sums, recurrent] = takeWeights(inputs, requireRank("x", c[0], 1, 2));
  const NDArray hidden = inputs.take(), cell = inputs.take();
  if (const auto given = inputs.takeIf("hasPeepholes"))
    lstm.peepholes = requireLength("Wp", *given, {3, recurrent.sizeAt(0)});
  const Arrays results = lstm.step(sums + requireShape("hI", hidden, cell.shape()).matmul(recurrent), cell);
  return {results[Lstm::HIDDEN], results[Lstm::CELL]};
}

enum Directions : uint8_t { FORWARD, BACKWARD, SUMMED, JOINED, STACKED };

// Returns the hidden states, the last one and the last cell state.
Arrays runDirection(const Call& c, const NDArray& x, std::optional<int> direction) {
  Lstm lstm = layerSettings(c);
  LayerInputs inputs{c, direction};
  const std::pair<NDArray, NDArray> weights = takeWeights(inputs, x);
  const int64_t units = weights.second.sizeAt(0);
  std::optional<NDArray> isActive = stepsWithin(c.flag("hasLengths") ? c.optional(inputs.next++) : std::nullopt, x);
  const bool isBackwardOnly = c.integer("directions") == BACKWARD;
  // A layer that only runs backward takes each example's last steps.
  if (isActive && isBackwardOnly) isActive = ops::reverse(*isActive, {0});
  const NDArray hidden = firstState(inputs.takeIf("hasH0"), x, units),
                cell = firstState(inputs.takeIf("hasC0"), x, units);
  if (const auto given = inputs.takeIf("hasPeepholes")) lstm.peepholes = requireLength("Wp", *given, {3, units});
  const Cell step = [&](const NDArray& input, const Arrays& state) {
    const Arrays results = lstm.step(input + state[0].matmul(weights.second), state[1]);
    return Arrays{results[Lstm::HIDDEN], results[Lstm::CELL]};
  };
  Recurrence run = unroll(weights.first, {hidden, cell}, step, isBackwardOnly || direction == 1, isActive);
  // An example without steps ends in zeros.
  for (NDArray& last : run.last) last = isActive ? ops::select(isActive->any({0}), last, 0) : last;
  return {run.sequences[0], run.last[0], run.last[1]};
}

// The formats are [time, batch, features], [batch, time, features], [batch, features, time], and the first again with
// results of [time, 2, batch, features].
OpResults layer(const Call& c) {
  const int64_t format = c.integerIn("format", 0, 3), directions = c.integerIn("directions", FORWARD, STACKED);
  if ((format == 3) != (directions == STACKED)) fail(Status::BAD_PARAMS, "format 3 and directions 4 go together");
  const NDArray x = moveAxis(asFloats(requireRank("x", c[0], 3)), format % 3, 0);
  Arrays all = runDirection(c, x, directions < SUMMED ? std::nullopt : std::optional(0));
  if (directions >= SUMMED) {
    const Arrays back = runDirection(c, x, 1);
    const Arrays both{all[0], back[0]};
    all[0] = directions == SUMMED   ? all[0] + back[0]
             : directions == JOINED ? ops::concat(both, 2)
                                    : ops::stack(both, 1);
    for (const int last : {1, 2}) all[last] = ops::stack({all[last], back[last]});
  }
  OpResults results;
  if (c.flag("returnAll")) results.push_back(moveAxis(all[0], 0, format % 3));
  if (c.flag("returnLastH")) results.push_back(all[1]);
  if (c.flag("returnLastC")) results.push_back(all[2]);
  if (results.empty()) fail(Status::BAD_PARAMS, "it must return something: set one of its last three bArgs");
  return results;
}

// A dOut follows the inputs for each result that the layer returns.
OpResults layerGradient(Call c) {
  const int count = int{c.flag("returnAll")} + int{c.flag("returnLastH")} + int{c.flag("returnLastC")};
  inRange("the number of results", count, 1, std::ssize(c.inputs) - 3);
  const Arrays dOuts(c.inputs.end() - count, c.inputs.end());
  c.inputs.resize(c.inputs.size() - count);
  return gradientsOf(layer, c, dOuts);
}

// The inputs from `first` on are W, Wci, Wcf, Wco and b. The state is what Lstm::step returns.
Cell blockCell(const Call& c, size_t first) {
  Lstm lstm{.cellClip = c.real("cellClip"), .forgetBias = c.real("forgetBias"), .candidateFirst = true};
  if (c.flag("peephole")) lstm.peepholes = ops::stack({c[first + 1], c[first + 2], c[first + 3]});
  return [=](const NDArray& x, const Arrays& state) {
    const NDArray sums = ops::concat({x, state.back()}, 1).matmul(requireRank("W", c[first], 2));
    return lstm.step(sums + alongAxis("b", c[first + 4], sums, 1), state[Lstm::CELL]);
  };
}

// The formats are [time, batch, features], [batch, features, time] and [batch, time, features].
OpResults block(const Call& c) {
  const int64_t time = (3 - c.integerIn("format", 0, 2)) % 3;
  Arrays results = unroll(moveAxis(c[1], time, 0), {c[2], c[2], c[3]}, blockCell(c, 4)).sequences;
  for (NDArray& result : results) result = moveAxis(result, 0, time);
  return results;
}

Cell projectedCell(const Call& c) {
  Lstm lstm{.cellClip = c.real("cellClip"), .forgetBias = c.real("forgetBias")};
  if (c.flag("peephole")) lstm.peepholes = requireLength("Wc", c[5], {3, c[2].sizeAt(1)});
  return [=](const NDArray& x, const Arrays& state) {
    const NDArray sums = requireRank("x", x, 2).matmul(c[3]) + requireRank("h0", state[0], 2).matmul(c[4]);
    const Arrays results = lstm.step(sums + alongAxis("b", c[7], sums, 1), state[1]);
    const NDArray& hidden = results[Lstm::HIDDEN];
    return Arrays{c.flag("projection") ? clipped(hidden.matmul(c[6]), c.real("projectionClip")) : hidden,
                  results[Lstm::CELL]};
  };
}

}  // namespace

void addLstms(Dialect& d) {
  const std::string weights = "x Wx Wr others... | t cellClip parameters... | i ",
                    activations = "gateAct cellAct outAct";
  const std::string ofLayer = weights + "format directions " + activations +
                              " | b hasBiases hasLengths hasH0 hasC0 hasPeepholes returnAll returnLastH returnLastC";
  d.add("lstmLayer", ofLayer + " | -> results...", layer);
  d.add("lstmLayer_bp", ofLayer + " | -> gradients...", layerGradient);
  const std::string ofCell = weights + activations + " | b hasBiases hasPeepholes";
  d.add("lstmLayerCell", ofCell + " | -> h c", layerCell);
  d.addGradient("lstmLayerCellBp", ofCell, layerCell);

  const std::string ofBlock = "x cLast yLast W Wci Wcf Wco b | t forgetBias cellClip | -> i c f o z h y | i peephole";
  d.add("lstmBlockCell", ofBlock, [](const Call& c) { return blockCell(c, 3)(c[0], {c[1], c[1], c[2]}); });
  d.add("lstmBlock", "maxLength " + ofBlock + " format", block);

  const std::string projected =
      "x h0 c0 Wx Wh Wc Wp b | t cellClip projectionClip forgetBias | i peephole projection | -> h c";
  d.add("lstmCell", projected, [](const Call& c) { return projectedCell(c)(c[0], {c[1], c[2]}); });
  d.add("lstm", projected, [](const Call& c) { return unroll(c[0], {c[1], c[2]}, projectedCell(c)).sequences; });
}

}  // namespace tandem::dialect
