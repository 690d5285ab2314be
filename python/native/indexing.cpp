// x[key] and x[key] = value. A key becomes a list of Index, and the library does the rest.
#include <boost/container/small_vector.hpp>

#include "array/typeTable.h"
#include "ops/compiler/hostSteps.h"
#include "ops/dispatch/smallSelections.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

class Key {
 public:
  Key(const Array& self, nb::handle key) : device_(self.device), work_(static_cast<double>(self.values.lengthOf())) {
    if (!PyTuple_Check(key.ptr())) {
      add(key);
      return;
    }
    for (const nb::handle part : nb::borrow<nb::tuple>(key)) add(part);
  }

  List<Index> indices() const { return std::span(indices_.data(), indices_.size()); }
  bool hasArrays() const { return hasArrays_; }
  bool hasEllipsis() const { return hasEllipsis_; }
  int device() const { return device_; }

  /// The work runs on the first device among the arrays that is not the CPU.
  void include(const Array& array) {
    if (device_ == kCpu && !array.values.isWeakScalar()) device_ = array.device;
    work_ += static_cast<double>(array.values.lengthOf());
  }

  template <class Action>
  auto run(const Action& action) const {
    return runOn(device_, work_, action);
  }

 private:
  void add(nb::handle part) {
    PyObject* object = part.ptr();
    if (PyLong_CheckExact(object)) {
      indices_.emplace_back(PyNumber_AsSsize_t(object, nullptr));
    } else if (PySlice_Check(object)) {
      Py_ssize_t start = 0;
      Py_ssize_t stop = 0;
      Py_ssize_t step = 0;
      if (PySlice_Unpack(object, &start, &stop, &step) != 0) nb::raise_python_error();
      indices_.emplace_back(start == 0 && stop == PY_SSIZE_T_MAX && step == 1 ? Slice{} : Slice{start, stop, step});
    } else if (part.is_none() || object == Py_Ellipsis) {
      indices_.push_back(part.is_none() ? Index::newAxis() : Index::ellipsis());
      hasEllipsis_ = hasEllipsis_ || object == Py_Ellipsis;
    } else if (const Array* array = arrayIn(part)) {
      if (internal::isInexact(array->values.dataType()))
        throw nb::index_error("an index must have integers or bools, not floats or complex numbers");
      indices_.emplace_back(array->values);
      include(*array);
      hasArrays_ = true;
    } else {
      add(inPython("tandem._creation", "as_index")(part));
    }
  }

  boost::container::small_vector<Index, 4> indices_;
  bool hasArrays_ = false;
  bool hasEllipsis_ = false;
  int device_;
  double work_;
};

bool isOfAnIndex(const Error& error) { return error.status() <= Status::BAD_PARAMS; }

// Returns false unless the key is a plain integer for each axis of an array on the CPU.
bool readCoordinates(const Array& array, PyObject* key, Shape& coordinates) {
  const bool isTuple = PyTuple_CheckExact(key);
  const Py_ssize_t count = isTuple ? PyTuple_Size(key) : 1;
  if (array.device != kCpu || count != array.values.rankOf()) return false;
  for (Py_ssize_t at = 0; at < count; ++at) {
    PyObject* part = isTuple ? PyTuple_GetItem(key, at) : key;
    if (!PyLong_CheckExact(part)) return false;
    coordinates.push_back(PyNumber_AsSsize_t(part, nullptr));
  }
  return true;
}

// Returns a view that moves with the traced numbers in a key, and the key to apply to that; or None if it has none.
nb::object withoutTracedNumbers(PyObject* self, PyObject* key) {
  if (!internal::isTracing()) return nb::none();
  return inPython("tandem._numbers", "moving_view")(nb::handle(self), nb::handle(key));
}

// One element is a copy, as NumPy's scalar is. With views, `x[0], x[1] = x[1], x[0]` would lose a value.
PyObject* get(PyObject* self, PyObject* given) noexcept {
  return inSlot<PyObject*>(self, nullptr, [&](const Array& array) {
    if (Shape coordinates; readCoordinates(array, given, coordinates)) {
      if (auto element = internal::tryGetElement(array.values, coordinates))
        return objectOf(std::move(*element), kCpu).release().ptr();
    }
    if (const nb::object moved = withoutTracedNumbers(self, given); !moved.is_none())
      return get(moved[0].ptr(), moved[1].ptr());
    const Key key(array, given);
    const auto select = [&] { return array.values.get(key.indices()); };
    try {
      NDArray selected = key.hasArrays() ? key.run(select) : select();
      if (selected.rankOf() == 0 && !key.hasArrays() && !key.hasEllipsis())
        selected = key.run([&] { return selected.dup(); });
      return objectOf(std::move(selected), key.device()).release().ptr();
    } catch (const Error& error) {
      if (!isOfAnIndex(error)) throw;
      throw nb::index_error(error.what());
    }
  });
}

// A list is made in the array's dtype, so that no integer is rounded on the way.
Array valuesFor(const Array& target, nb::handle value) {
  const DataType type = target.values.dataType();
  if (!PyList_Check(value.ptr()) && !PyTuple_Check(value.ptr())) return operandOf(value, internal::isInexact(type));
  return nb::cast<Array>(inPython("tandem._creation", "stored_as")(value, type));
}

void put(const Array& array, nb::handle given, nb::handle value, bool adds) {
  Key key(array, given);
  const Array values = adds ? operandOf(value) : valuesFor(array, value);
  key.include(values);
  try {
    key.run([&] {
      adds ? array.values.addAt(key.indices(), values.values) : array.values.put(key.indices(), values.values);
    });
  } catch (const Error& error) {
    if (!isOfAnIndex(error)) throw;
    PyErr_SetString(inPython("tandem._errors", "AssignmentError").ptr(), error.what());
    nb::raise_python_error();
  }
}

bool tryPutNumber(const Array& array, PyObject* key, PyObject* value) {
  Shape coordinates;
  if (!readCoordinates(array, key, coordinates)) return false;
  const auto put = [&]<class T>(T number) {
    return internal::tryPutNumber(array.values, coordinates, dataTypeOf<T>, &number);
  };
  if (PyFloat_CheckExact(value)) return put(PyFloat_AsDouble(value));
  int overflow = PyLong_CheckExact(value) ? 0 : 1;
  const int64_t number = overflow == 0 ? PyLong_AsLongLongAndOverflow(value, &overflow) : 0;
  return overflow == 0 && put(number);
}

int set(PyObject* self, PyObject* key, PyObject* value) noexcept {
  return inSlot(self, -1, [&](const Array& array) {
    if (value == nullptr) throw nb::value_error("the elements of an array cannot be deleted");
    if (tryPutNumber(array, key, value)) return 0;
    const nb::object moved = withoutTracedNumbers(self, key);
    moved.is_none() ? put(array, key, value, false) : put(nb::cast<Array>(moved[0]), moved[1], value, false);
    return 0;
  });
}

Py_ssize_t length(PyObject* self) noexcept {
  return inSlot<Py_ssize_t>(self, -1, [](const Array& array) {
    if (array.values.rankOf() == 0) throw nb::type_error("a 0-d array has no length");
    return array.values.sizeAt(0);
  });
}

// Python's iterator over a sequence calls this until it raises IndexError.
PyObject* slice(PyObject* self, Py_ssize_t position) noexcept {
  return inSlot<PyObject*>(self, nullptr, [&](const Array& array) -> PyObject* {
    if (array.values.rankOf() > 0 && position >= 0 && position < array.values.sizeAt(0))
      return get(self, nb::int_(position).ptr());
    PyErr_SetString(PyExc_IndexError, "the index is out of range");
    return nullptr;
  });
}

PyObject* iterate(PyObject* self) noexcept { return length(self) < 0 ? nullptr : PySeqIter_New(self); }

}  // namespace

std::vector<PyType_Slot> indexingSlots() {
  return {{Py_mp_subscript, reinterpret_cast<void*>(get)}, {Py_mp_ass_subscript, reinterpret_cast<void*>(set)},
          {Py_mp_length, reinterpret_cast<void*>(length)}, {Py_sq_length, reinterpret_cast<void*>(length)},
          {Py_sq_item, reinterpret_cast<void*>(slice)},    {Py_tp_iter, reinterpret_cast<void*>(iterate)}};
}

void bindIndexing(nb::module_& module) {
  module.def(
      "add_at", [](const Array& array, nb::handle key, nb::handle values) { put(array, key, values, true); }, nb::arg(),
      nb::arg().none(), nb::arg(), "Does x[key] += values, once for each time that an index occurs.");
}

}  // namespace tandem::python
