// Recurrent layers, with PyTorch's order of the gates. The inputs of all the steps are projected in one product.
#include <tandem/ops/activations.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/matrices.h>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"

namespace tandem::internal {
namespace {

struct Recurrent {
  bool reverse = false;
};

// The inputs are x, the states, the two weights and the two biases.
struct Cell {
  int states;
  int gates;
  // Updates the states from the two projections, of which the first state's is the second.
  void (*step)(std::vector<NDArray>& states, const NDArray& ofInput, const NDArray& ofState);
};

NDArray gateOf(const NDArray& all, int gate, const NDArray& state) {
  return narrowed(all, all.rankOf() - 1, gate * state.sizeAt(-1), state.sizeAt(-1));
}

void lstmStep(std::vector<NDArray>& states, const NDArray& ofInput, const NDArray& ofState) {
  const NDArray sums = ofInput + ofState;
  const NDArray opened = ops::sigmoid(sums);
  NDArray& cell = states[1];
  cell = gateOf(opened, 1, cell) * cell + gateOf(opened, 0, cell) * ops::tanh(gateOf(sums, 2, cell));
  states[0] = gateOf(opened, 3, cell) * ops::tanh(cell);
}

void gruStep(std::vector<NDArray>& states, const NDArray& ofInput, const NDArray& ofState) {
  NDArray& hidden = states[0];
  const NDArray opened = ops::sigmoid(ofInput + ofState);
  const NDArray fresh = ops::tanh(gateOf(ofInput, 2, hidden) + gateOf(opened, 0, hidden) * gateOf(ofState, 2, hidden));
  hidden = fresh + gateOf(opened, 1, hidden) * (hidden - fresh);
}

void declareSequence(Context& call, const Cell& cell, const std::vector<OpInput>& declared) {
  const NDArray& x = call.input(0);
  if (x.rankOf() != 2 && x.rankOf() != 3)
    fail(Status::BAD_RANK, "x must be [steps, batch, features] or [steps, features], but has shape ", x.shape());
  const NDArray& hiddenWeight = call.input(cell.states + 2);
  const int64_t units = hiddenWeight.rankOf() > 0 ? hiddenWeight.sizeAt(-1) : 0;
  const int64_t rows = checkedMulAdd(units, cell.gates, 0, "the units");
  const Shape outputs = withExtent(x.shape(), x.rankOf() - 1, units);
  const Shape state = replaceDims(outputs, 0, 1, {});
  for (int i = 1; i < call.inputCount(); ++i) {
    const int after = i - cell.states;
    const Shape wanted = after <= 0 ? state : after > 2 ? Shape{rows} : Shape{rows, after == 1 ? x.sizeAt(-1) : units};
    if (call.input(i).shape() != wanted) {
      fail(Status::BAD_SHAPE, "for x ", x.shape(), " and ", units, " units, ", declared[i].name, " must have shape ",
           wanted, ", not ", call.input(i).shape());
    }
  }
  call.declareOutput(outputs, call.promotedType(), 'c');
  for (int i = 0; i < cell.states; ++i) call.declareOutput(state, call.promotedType(), 'c');
}

OpResults runSequence(const Context& call, const Cell& cell) {
  const auto inputAt = [&](int i) {
    return i < call.inputCount() ? std::optional(widened(call.input(i))) : std::nullopt;
  };
  std::vector<NDArray> states(cell.states);
  for (int i = 0; i < cell.states; ++i) states[i] = widened(call.input(i + 1));
  const NDArray projected =
      ops::linear(widened(call.input(0)), widened(call.input(cell.states + 1)), inputAt(cell.states + 3));
  const NDArray hiddenWeight = widened(call.input(cell.states + 2));
  const std::optional<NDArray> hiddenBias = inputAt(cell.states + 4);
  const int64_t steps = projected.sizeAt(0);
  std::vector<NDArray> outputs(steps);
  for (int64_t done = 0; done < steps; ++done) {
    const int64_t step = call.args<Recurrent>().reverse ? steps - 1 - done : done;
    cell.step(states, projected[step], ops::linear(states[0], hiddenWeight, hiddenBias));
    outputs[step] = states[0];
  }
  OpResults results = steps > 0 ? asType(ops::stack(outputs), call.promotedType()) : call.newOutput(0);
  for (const NDArray& state : states) results.push_back(state.cast(call.promotedType()));
  return results;
}

OpDeclaration recurrentOp(const char* name, const char* doc, const Cell& cell) {
  std::vector<OpInput> inputs{{"x", kFloats},
                              {"hidden", kFloats},
                              {"inputWeight", kFloats},
                              {"hiddenWeight", kFloats},
                              {"inputBias", kFloats, Arity::OPTIONAL},
                              {"hiddenBias", kFloats, Arity::OPTIONAL}};
  std::vector<std::string> outputs{"outputs", "lastHidden"};
  if (cell.states > 1) {
    inputs.insert(inputs.begin() + 2, {"cell", kFloats});
    outputs.emplace_back("lastCell");
  }
  return {
      .name = name,
      .doc = text(doc,
                  " x is [steps, batch, features], where the batch axis may be left out. The weights and biases are "
                  "those of one layer and direction of PyTorch's. With reverse, it runs from the last step."),
      .accuracy = {8, 8, "That is for each step, in ulps of 1 plus the sizes of the cell and of a gate's terms."},
      .inputs = inputs,
      .outputs = outputs,
      .bArgs = {argument("reverse", &Recurrent::reverse).byNameOnly()},
      .promotion = Promotion::COMMON,
      .shape = [=](Context& call) { declareSequence(call, cell, inputs); },
      .composite = [=](const Context& call) { return runSequence(call, cell); },
  };
}

}  // namespace

void declareRecurrent(Declarations& family) {
  family.push_back(recurrentOp("lstm", "The hidden states of an LSTM layer at each step, and its last two states.",
                               {2, 4, lstmStep}));
  family.push_back(
      recurrentOp("gru", "The hidden states of a GRU layer at each step, and the last of them.", {1, 3, gruStep}));
}

}  // namespace tandem::internal
