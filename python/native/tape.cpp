// Tapes and their pauses, as context managers.
#include <nanobind/stl/vector.h>

#include <memory>

#include "python/native/binding.h"

namespace tandem::python {
namespace {

// What lives inside a with block. It is shared, as another thread may leave the block during a call.
template <class Held>
struct Block {
  std::shared_ptr<Held> get() const {
    if (!held) throw nb::value_error("a tape is used inside its with block");
    return held;
  }

  std::shared_ptr<Held> held;
};

template <class Held>
nb::class_<Block<Held>> bindBlock(nb::module_& module, const char* name, const char* doc) {
  nb::class_<Block<Held>> block(module, name, doc);
  block.def(nb::init<>())
      .def("__enter__",
           [](Block<Held>& self) {
             self.held = std::make_shared<Held>();
             return nb::find(self);
           })
      .def("__exit__", [](Block<Held>& self, const nb::args& /*exception*/) { self.held.reset(); });
  return block;
}

std::vector<Array> gradient(const Block<Tape>& self, const Array& target, const std::vector<Array>& sources,
                            nb::handle seed) {
  const std::shared_ptr<Tape> tape = self.get();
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
          "watch", [](const Block<Tape>& self, const Array& array) { self.get()->watch(array.values); }, "array"_a,
          "Watches an array of floats, and every view of its elements.")
      .def("gradient", gradient, "target"_a, "sources"_a, "seed"_a = nb::none(),
           "The gradient for each source. A seed weights a target of several elements. It ends the tape.");
  bindBlock<Tape::Pause>(module, "Pause", "Inside its with block, the tapes that were open record nothing.");
}

}  // namespace tandem::python
