// Ops whose shape function, computation and gradient rule are a program's callbacks.
#include <tandem/ops/OpRegistry.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "native/LastingHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

constexpr int32_t kMaxArrays = 1024;

template <class Get>
std::vector<NDArray> arraysFrom(int count, const Get& get) {
  std::vector<NDArray> arrays;
  arrays.reserve(count);
  for (int i = 0; i < count; ++i) arrays.push_back(get(i));
  return arrays;
}

// A call as C sees it.
class CallInC {
 public:
  CallInC(const Context& call, bool hasOutputs)
      : inputs_(arraysFrom(call.inputCount(), [&](int i) { return call.input(i); })),
        outputs_(arraysFrom(hasOutputs ? call.outputCount() : 0, [&](int o) { return call.output(o); })),
        bools_(call.bArgs().begin(), call.bArgs().end()) {
    for (const DataType type : call.dArgs()) types_.push_back(static_cast<int32_t>(type));
    for (const std::string& value : call.sArgs()) texts_.push_back(value.c_str());
    const auto countOf = [](const auto& values) { return static_cast<int32_t>(values.size()); };
    view = {
        inputs_.data(),
        outputs_.data(),
        call.inputCount(),
        hasOutputs ? call.outputCount() : 0,
        {call.iArgs().data(), call.tArgs().data(), bools_.data(), types_.data(), texts_.data(), countOf(call.iArgs()),
         countOf(call.tArgs()), countOf(bools_), countOf(types_), countOf(texts_), handleOf(call.launchContext())}};
  }

  /// Returns whether the handle is one of those that the call has lent.
  bool lends(tnd_array handle) const { return inputs_.contains(handle) || outputs_.contains(handle); }

  tnd_call view{};

 private:
  NewHandles inputs_;
  NewHandles outputs_;
  std::vector<uint8_t> bools_;
  std::vector<int32_t> types_;
  std::vector<const char*> texts_;
};

void declareOutputs(const tnd_op_callbacks& op, Context& call) {
  CallInC inC(call, false);
  inC.view.output_count = op.output_count;
  const auto words = std::make_unique<int64_t[][TND_MAX_SHAPE_INFO_WORDS]>(op.output_count);
  runCallback("its shape callback", [&] { return op.shape(op.user, &inC.view, words.get()); });
  for (int o = 0; o < op.output_count; ++o) {
    const int count = shape::shapeInfoLength(static_cast<int>(std::clamp<int64_t>(words[o][0], 0, kMaxRank)));
    const ShapeInfo info = parsed(words[o], count);
    call.declareOutput(info.extents(), info.dataType(), static_cast<char>(words[o][count - 1]));
  }
}

void writeOutputs(const tnd_op_callbacks& op, const Context& call) {
  CallInC inC(call, true);
  // The callback may store in the slots, and they must not lose the handles to release.
  std::vector<tnd_array> slots(inC.view.outputs, inC.view.outputs + op.output_count);
  const tnd_array* const lent = std::exchange(inC.view.outputs, slots.data());
  runCallback("its callback", [&] { return op.compute(op.user, &inC.view); });
  if (!std::equal(slots.begin(), slots.end(), lent))
    fail(Status::KERNEL_FAILURE, "it has a shape callback, so it must write its outputs and not replace them");
}

OpResults makeOutputs(const tnd_op_callbacks& op, const Context& call) {
  CallInC inC(call, false);
  ResultSlots results(op.output_count, [&](tnd_array handle) { return inC.lends(handle); });
  inC.view.outputs = results.handles.data();
  inC.view.output_count = op.output_count;
  runCallback("its callback", [&] { return op.compute(op.user, &inC.view); });
  return arraysOf(results.handles.data(), op.output_count, "its callback's output");
}

void giveGradients(const tnd_op_callbacks& op, const Context& call, Backward& grads) {
  const CallInC inC(call, true);
  const NewHandles dOuts(arraysFrom(op.output_count, [&](int o) { return grads.dOut(o); }));
  std::vector<uint8_t> needed(op.input_count);
  for (int i = 0; i < op.input_count; ++i) needed[i] = grads.needs(i) ? 1 : 0;
  ResultSlots given(op.input_count, [&](tnd_array handle) { return inC.lends(handle) || dOuts.contains(handle); });
  runCallback("its gradient callback",
              [&] { return op.gradient(op.user, &inC.view, dOuts.data(), needed.data(), given.handles.data()); });
  for (int i = 0; i < op.input_count; ++i) {
    if (given.handles[i] != 0) grads.give(i, *Pin(given.handles[i], "the gradient of input", i));
  }
}

OpDeclaration declarationOf(const tnd_op_callbacks& op) {
  required(op.compute, "compute");
  if (op.input_count < 0 || op.output_count < 1 || std::max(op.input_count, op.output_count) > kMaxArrays) {
    fail(Status::BAD_ARGUMENTS, "an op has up to ", kMaxArrays, " inputs and from 1 to as many outputs, not ",
         op.input_count, " and ", op.output_count);
  }
  OpDeclaration declared{.name = required(op.name, "name"),
                         .outputs = {},
                         .tArgs = {{"t", {}, Arity::ANY}},
                         .iArgs = {{"i", {}, Arity::ANY}},
                         .bArgs = {{"b", {}, Arity::ANY}},
                         .dArgs = {{"d", {}, Arity::ANY}},
                         .sArgs = {{"s", {}, Arity::ANY}}};
  for (int i = 0; i < op.input_count; ++i) declared.inputs.push_back({text('x', i)});
  for (int o = 0; o < op.output_count; ++o) declared.outputs.push_back(text('z', o));
  if (op.shape != nullptr) {
    declared.shape = [op](Context& call) { declareOutputs(op, call); };
    declared.kernel = [op](const Context& call) { writeOutputs(op, call); };
  } else {
    declared.composite = [op](const Context& call) { return makeOutputs(op, call); };
  }
  if (op.gradient != nullptr)
    declared.gradient = {[op](const Context& call, Backward& grads) { giveGradients(op, call, grads); }};
  return declared;
}

}  // namespace

int32_t tnd_op_register(const tnd_op_callbacks* callbacks, tnd_op* out) {
  const int32_t status = guarded([&] { OpRegistry::add(declarationOf(*required(callbacks, "callbacks"))); });
  return status != TND_OK || out == nullptr ? status : tnd_op_find(callbacks->name, out);
}
