// What custom_vjp needs: an op whose gradient rule is a Python function.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "ops/compiler/hostSteps.h"
#include "ops/schema/UnlistedOps.h"
#include "ops/transforms/threadTapes.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

struct Rule {
  void operator()(const Context& call, Backward& grads) const {
    std::vector<Array> inputs;
    std::vector<Array> dOuts;
    inputs.reserve(inputDevices.size());
    dOuts.reserve(outputDevices.size());
    for (const int device : inputDevices) inputs.push_back({call.input(static_cast<int>(inputs.size())), device});
    for (const int device : outputDevices) dOuts.push_back({grads.dOut(static_cast<int>(dOuts.size())), device});
    std::vector<std::optional<Array>> gradients;
    function.call([&](nb::handle held) { gradients = nb::cast<decltype(gradients)>(held(inputs, dOuts)); });
    gradients.resize(call.inputCount());
    for (int i = 0; const std::optional<Array>& gradient : gradients) grads.give(i++, gradient ? gradient->values : 0);
  }

  Callback function;
  std::vector<int> inputDevices{};
  std::vector<int> outputDevices{};
};

// Returns copies of the outputs, which tapes record as the results of an op on the inputs. The outputs are its last
// inputs, so that a trace can call it again.
std::vector<Array> withRule(const std::string& name, const std::vector<Array>& inputs, std::vector<Array> outputs,
                            const nb::object& function) {
  Rule rule{Callback(function)};
  std::vector<NDArray> values;
  int device = kCpu;
  for (const Array& input : inputs) {
    values.push_back(input.values);
    rule.inputDevices.push_back(input.device);
  }
  for (const Array& output : outputs) {
    values.push_back(output.values);
    rule.outputDevices.push_back(output.device);
    if (device == kCpu) device = output.device;
  }
  const auto op = internal::UnlistedOps::make({
      .name = name,
      .inputs = {{.name = "x", .types = TND_TYPE_SET(TND_ALL_AND_COMPLEX_TYPES), .arity = Arity::ANY}},
      .anyOutputCount = true,
      .composite =
          [first = static_cast<int>(inputs.size())](const Context& call) {
            OpResults copies;
            for (int i = first; i < call.inputCount(); ++i) copies.push_back(call.input(i).dup());
            return copies;
          },
      .gradient = {rule, Keep::INPUTS},
  });
  const Unlocked others;
  std::vector<NDArray> results = op->evaluate(values, {}, {}, {}, {}, {}, contextOf(device));
  for (size_t o = 0; o < results.size(); ++o) outputs[o].values = std::move(results[o]);
  return outputs;
}

}  // namespace

void bindCustomGradients(nb::module_& module) {
  module.def("with_rule", withRule);
  module.def("is_followed", [](const Array& array) { return internal::isFollowed(array.values); });
  module.def("records_ops", &internal::isRecordingOps);
}

}  // namespace tandem::python
