// An array's description, and basic indexing.
#include <nanobind/stl/string.h>

#include <boost/container/small_vector.hpp>

#include "python/native/binding.h"

namespace tandem::python {
namespace {

nb::tuple tupleOf(List<int64_t> values) {
  nb::list items;
  for (const int64_t value : values) items.append(value);
  return nb::tuple(items);
}

std::optional<Index> basicIndexOf(nb::handle key) {
  if (PyLong_CheckExact(key.ptr())) return Index(PyNumber_AsSsize_t(key.ptr(), nullptr));
  if (key.is_none()) return Index::newAxis();
  if (key.ptr() == Py_Ellipsis) return Index::ellipsis();
  if (!PySlice_Check(key.ptr())) return {};
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  if (PySlice_Unpack(key.ptr(), &start, &stop, &step) != 0) nb::raise_python_error();
  return Slice{start, stop, step};
}

// Nothing for a key that has arrays in it.
std::optional<Array> viewAt(const Array& self, nb::handle key) {
  boost::container::small_vector<Index, 4> indices;
  for (const nb::handle part : PyTuple_Check(key.ptr()) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key)) {
    const std::optional<Index> index = basicIndexOf(part);
    if (!index) return {};
    indices.push_back(*index);
  }
  try {
    return Array{self.values.slice(std::span(indices.data(), indices.size())), self.device};
  } catch (const Error& error) {
    throw nb::index_error(error.what());
  }
}

nb::object get(const Array& self, nb::handle key) {
  std::optional<Array> view = viewAt(self, key);
  return view ? objectOf(std::move(view->values), self.device)
              : inPython("tandem._indexing", "get")(nb::find(self), key);
}

void set(const Array& self, nb::handle key, nb::handle value) {
  const std::optional<Array> view = viewAt(self, key);
  if (!view) {
    inPython("tandem._indexing", "put")(nb::find(self), key, value);
    return;
  }
  const Array source = operandOf(value, isFloat(self.values.dataType()));
  const LaunchContext::Scope scope(contextOf(self.device));
  const Unlocked unlocked(static_cast<double>(view->values.lengthOf()));
  view->values.assign(source.values);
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

// A vector of the array's whole buffer, and the array's offset and strides in it.
nb::tuple memoryOf(const Array& self) {
  const NDArray& x = self.values;
  const ShapeInfo whole(x.dataType(), {x.dataBuffer()->bytes() / sizeOf(x.dataType())});
  return nb::make_tuple(objectOf(x.view(whole, 0), self.device), x.offset(), tupleOf(x.info().strides()));
}

}  // namespace

void bindArray(nb::class_<Array>& array) {
  using namespace nb::literals;
  array.def_prop_ro("dtype", [](const Array& self) { return self.values.dataType(); })
      .def_prop_ro("device", [](const Array& self) { return nameOfDevice(self.device); })
      .def_prop_ro("ndim", [](const Array& self) { return self.values.rankOf(); })
      .def_prop_ro("size", [](const Array& self) { return self.values.lengthOf(); })
      .def_prop_ro("shape", [](const Array& self) { return tupleOf(self.values.info().extents()); })
      .def_prop_ro("read_only", [](const Array& self) { return self.values.isReadOnly(); })
      .def("_shares_buffer",
           [](const Array& self, const Array& other) { return self.values.dataBuffer() == other.values.dataBuffer(); })
      .def("_reinterpreted", reinterpreted)
      .def("_memory", memoryOf)
      .def("_require_unfollowed", [](const Array& self) { Tape::requireUnfollowed(self.values, "convert"); })
      .def("__str__", [](const Array& self) { return self.values.toString(); })
      .def("__getitem__", get, "key"_a.none())
      .def("__setitem__", set, "key"_a.none(), "value"_a);
}

}  // namespace tandem::python
