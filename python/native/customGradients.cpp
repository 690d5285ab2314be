// What custom_vjp needs: an op whose gradient rule is a Python function.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>

#include "ops/schema/UnlistedOps.h"
#include "ops/transforms/threadTapes.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

struct Rule {
  // A tape may let go of it on any thread.
  ~Rule() {
    if (!nb::is_alive()) {
      function.release();
      return;
    }
    const nb::gil_scoped_acquire lock;
    function.reset();
  }

  void operator()(const Context& call, Backward& grads) const {
    std::vector<Array> inputs;
    std::vector<Array> dOuts;
    inputs.reserve(inputDevices.size());
    dOuts.reserve(outputDevices.size());
    for (const int device : inputDevices) inputs.push_back({call.input(static_cast<int>(inputs.size())), device});
    for (const int device : outputDevices) dOuts.push_back({grads.dOut(static_cast<int>(dOuts.size())), device});
    std::vector<std::optional<Array>> gradients;
    try {
      const nb::gil_scoped_acquire lock;
      gradients = nb::cast<decltype(gradients)>(function(inputs, dOuts));
    } catch (const std::exception&) {
      throw CallbackFailure{std::current_exception()};
    }
    for (int i = 0; const std::optional<Array>& gradient : gradients) grads.give(i++, gradient ? gradient->values : 0);
  }

  nb::object function;
  std::vector<int> inputDevices;
  std::vector<int> outputDevices;
};

// Returns copies of the outputs, which tapes record as the results of an op on the inputs.
std::vector<Array> withRule(const std::string& name, const std::vector<Array>& inputs, std::vector<Array> outputs,
                            nb::object function) {
  const auto rule = std::make_shared<Rule>();
  rule->function = std::move(function);
  std::vector<NDArray> values;
  int device = kCpu;
  for (const Array& input : inputs) {
    values.push_back(input.values);
    rule->inputDevices.push_back(input.device);
  }
  for (const Array& output : outputs) {
    rule->outputDevices.push_back(output.device);
    if (device == kCpu) device = output.device;
  }
  const auto op = internal::UnlistedOps::make({
      .name = name,
      .inputs = {{.name = "x", .arity = Arity::ANY}},
      .anyOutputCount = true,
      // It runs only during the call below.
      .composite =
          [&outputs](const Context& /*call*/) {
            OpResults copies;
            for (const Array& output : outputs) copies.push_back(output.values.dup());
            return copies;
          },
      .gradient = {[rule](const Context& call, Backward& grads) { (*rule)(call, grads); }, Keep::INPUTS},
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
}

}  // namespace tandem::python
