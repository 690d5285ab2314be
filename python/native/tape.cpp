// Tapes and their pauses, as context managers.
#include <nanobind/stl/vector.h>

#include <memory>

#include "python/native/Block.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

std::shared_ptr<Tape> tapeOf(const Block<Tape>& block) {
  if (!block.held) throw nb::value_error("a tape is used inside its with block");
  return block.held;
}

std::vector<Array> gradient(const Block<Tape>& self, const Array& target, const std::vector<Array>& sources,
                            nb::handle seed) {
  const std::shared_ptr<Tape> tape = tapeOf(self);
  const std::optional<NDArray> weights = seed.is_none() ? std::nullopt : std::optional(operandOf(seed).values);
  std::vector<NDArray> arrays;
  arrays.reserve(sources.size());
  for (const Array& source : sources) arrays.push_back(source.values);
  const LaunchContext::Scope scope(contextOf(target.device));
  const Unlocked others;
  std::vector<Array> gradients;
  for (NDArray& result : tape->gradient(target.values, arrays, weights))
    gradients.push_back({std::move(result), sources[gradients.size()].device});
  return gradients;
}

}  // namespace

void bindTape(nb::module_& module) {
  using namespace nb::literals;
  bindBlock<Tape>(module, "Tape", "Records the ops that its thread runs on watched arrays, inside its with block.")
      .def(
          "watch", [](const Block<Tape>& self, const Array& array) { tapeOf(self)->watch(array.values); }, "array"_a,
          "Watches an array of floats, and every view of its elements.")
      .def(
          "gradient",
          [](const Block<Tape>& self, const Array& target, const Array& source, nb::handle seed) {
            return gradient(self, target, {source}, seed)[0];
          },
          "target"_a, "sources"_a, "seed"_a = nb::none(), "The gradient for one source.")
      .def("gradient", gradient, "target"_a, "sources"_a, "seed"_a = nb::none(),
           "The gradient for each source. A seed weights a target of several elements. It ends the tape.");
  bindBlock<Tape::Pause>(module, "Pause", "Inside its with block, the tapes that were open record nothing.");
}

}  // namespace tandem::python
