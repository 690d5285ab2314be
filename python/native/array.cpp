// An array's description, and its transpose.
#include <nanobind/stl/string.h>

#include "python/native/binding.h"

namespace tandem::python {
namespace {

nb::tuple tupleOf(List<int64_t> values) {
  auto items = nb::steal<nb::tuple>(PyTuple_New(std::ssize(values)));
  if (!items) nb::raise_python_error();
  for (Py_ssize_t at = 0; const int64_t value : values)
    PyTuple_SetItem(items.ptr(), at++, nb::int_(value).release().ptr());
  return items;
}

// The same bytes as another dtype. If that has another size, the array is contiguous and the result a vector.
Array reinterpreted(const Array& self, DataType type) {
  const NDArray& x = self.values;
  const int from = sizeOf(x.dataType());
  const int to = sizeOf(type);
  if (from != to && (!x.isContiguous() || x.offset() * from % to != 0))
    throw nb::value_error("the array is not contiguous and aligned");
  const NDArray view(
      x.dataBuffer(),
      from == to ? ShapeInfo::strided(type, x.shape(), x.strides()) : ShapeInfo(type, {x.lengthOf() * from / to}),
      x.offset() * from / to);
  return {x.isReadOnly() ? view.asReadOnly() : view, self.device};
}

PyObject* transposed(PyObject* self, void* /*closure*/) noexcept {
  return inSlot<PyObject*>(self, nullptr, [](const Array& array) {
    return objectOf(array.values.transpose(), array.device).release().ptr();
  });
}

PyObject* shapeOf(PyObject* self, void* /*closure*/) noexcept {
  return inSlot<PyObject*>(self, nullptr,
                           [](const Array& array) { return tupleOf(array.values.info().extents()).release().ptr(); });
}

}  // namespace

std::vector<PyType_Slot> attributeSlots() {
  static PyGetSetDef attributes[] = {{"T", transposed, nullptr, "A view with the axes in reverse order.", nullptr},
                                     {"shape", shapeOf, nullptr, nullptr, nullptr},
                                     {}};
  return {{Py_tp_getset, attributes}};
}

void bindArray(nb::class_<Array>& array) {
  array.def_prop_ro("dtype", [](const Array& self) { return self.values.dataType(); })
      .def_prop_ro("device", [](const Array& self) { return nameOfDevice(self.device); })
      .def_prop_ro("ndim", [](const Array& self) { return self.values.rankOf(); })
      .def_prop_ro("size", [](const Array& self) { return self.values.lengthOf(); })
      .def_prop_ro("read_only", [](const Array& self) { return self.values.isReadOnly(); })
      .def("_shares_buffer",
           [](const Array& self, const Array& other) { return self.values.dataBuffer() == other.values.dataBuffer(); })
      .def("_reinterpreted", reinterpreted)
      .def_prop_ro(
          "strides",
          [](const Array& self) {
            Shape strides = self.values.strides();
            for (int64_t& stride : strides) stride *= sizeOf(self.values.dataType());
            return tupleOf(strides);
          },
          "In bytes, as in NumPy.")
      .def("_reshaped",
           [](const Array& self, const nb::tuple& shape) {
             Shape extents;
             for (const nb::handle extent : shape) extents.push_back(integerOf(extent));
             const auto reshape = [&] {
               const LaunchContext::Scope scope(contextOf(self.device));
               const Unlocked others(self.values.isContiguous() ? 0 : static_cast<double>(self.values.lengthOf()));
               return self.values.reshape(extents);
             };
             return objectOf(reshape(), self.device);
           })
      .def(
          "copy",
          [](const Array& self) {
            const auto work = static_cast<double>(self.values.lengthOf());
            return objectOf(runOn(self.device, work, [&] { return self.values.dup('c'); }), self.device);
          },
          "A copy in C order.")
      .def("_is_contiguous", [](const Array& self) { return self.values.isContiguous(); })
      .def("_require_unfollowed", [](const Array& self) { Tape::requireUnfollowed(self.values, "convert"); })
      .def("__str__", [](const Array& self) { return self.values.toString(); });
}

}  // namespace tandem::python
