#pragma once

#include <memory>

#include "python/native/binding.h"

namespace tandem::python {

/// What lives inside a with block. It is shared, as another thread may leave the block during a call.
template <class Held>
struct Block {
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

}  // namespace tandem::python
