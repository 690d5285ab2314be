// Python's numbers and nested lists, to arrays and back.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>

#include <algorithm>
#include <variant>
#include <vector>

#include "array/fail.h"
#include "array/typeTable.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

using enum DataType;
using Number = std::variant<bool, int64_t, uint64_t, double, std::complex<double>>;

[[noreturn]] void failRange(nb::handle number, DataType type) {
  throw std::overflow_error(internal::text(nb::repr(number).c_str(), " is out of range for ", type));
}

std::optional<Number> numberOf(nb::handle object, bool asFloat) {
  PyObject* pointer = object.ptr();
  if (PyFloat_Check(pointer)) return PyFloat_AsDouble(pointer);
  if (PyBool_Check(pointer)) return pointer == Py_True;
  if (PyComplex_Check(pointer)) return std::complex(PyComplex_RealAsDouble(pointer), PyComplex_ImagAsDouble(pointer));
  if (!PyLong_Check(pointer)) return {};
  int overflow = 0;
  if (const int64_t value = PyLong_AsLongLongAndOverflow(pointer, &overflow); overflow == 0) return value;
  if (uint64_t value = 0; nb::try_cast(object, value)) return value;
  if (!asFloat) failRange(object, overflow < 0 ? INT64 : UINT64);
  return static_cast<double>(nb::float_(object));
}

// These two take a list or a tuple, and run none of a subclass's code.
Py_ssize_t lengthOf(PyObject* sequence) {
  return PyList_Check(sequence) ? PyList_Size(sequence) : PyTuple_Size(sequence);
}

PyObject* entryOf(PyObject* sequence, Py_ssize_t index) {
  return PyList_Check(sequence) ? PyList_GetItem(sequence, index) : PyTuple_GetItem(sequence, index);
}

// The numbers of a nested list, in C order.
class Leaves {
 public:
  // False if something in it is no number, list or tuple.
  bool collect(nb::handle object, size_t depth) {
    PyObject* pointer = object.ptr();
    const bool isSequence = PyList_Check(pointer) || PyTuple_Check(pointer);
    if (!isSequence && !isNumber(pointer)) return false;
    const int64_t length = isSequence ? lengthOf(pointer) : 0;
    if (isSequence && depth == extents.size() && numbers.empty() && !isClosed_) {
      extents.push_back(length);
      isClosed_ = extents[depth] == 0;
    }
    if (isSequence ? depth >= extents.size() || extents[depth] != length : depth != extents.size())
      internal::fail(Status::BAD_SHAPE, "asarray: the lists at depth ", depth, " differ in length");
    if (!isSequence) numbers.push_back(nb::borrow(object));
    for (int64_t i = 0; isSequence && i < extents[depth]; ++i) {
      if (!collect(entryOf(pointer, i), depth + 1)) return false;
    }
    return true;
  }

  DataType type() const {
    const auto isFloat = [](nb::handle number) { return PyFloat_Check(number.ptr()) != 0; };
    const auto isBool = [](nb::handle number) { return PyBool_Check(number.ptr()) != 0; };
    const auto isComplex = [](nb::handle number) {
      return !PyFloat_CheckExact(number.ptr()) && !PyLong_Check(number.ptr()) && PyComplex_Check(number.ptr());
    };
    if (std::ranges::any_of(numbers, isComplex)) return COMPLEX128;
    if (numbers.empty() || std::ranges::any_of(numbers, isFloat)) return FLOAT64;
    return std::ranges::all_of(numbers, isBool) ? BOOL : INT64;
  }

  Shape extents;
  std::vector<nb::object> numbers;

 private:
  bool isClosed_ = false;
};

template <class T>
void store(const std::vector<nb::object>& numbers, T* elements) {
  constexpr bool kIsInteger = std::is_integral_v<T> && !std::is_same_v<T, bool>;
  for (const nb::object& number : numbers) {
    const auto converted = [&]<class From>(From value) -> T {
      if constexpr (kIsInteger && std::is_integral_v<From> && !std::is_same_v<From, bool>) {
        if (!std::in_range<T>(value)) failRange(number, dataTypeOf<T>);
      } else if constexpr (kIsInteger && std::is_floating_point_v<From>) {
        if (static_cast<long double>(convert<T>(value)) != std::trunc(value)) failRange(number, dataTypeOf<T>);
      }
      if constexpr (ComplexNumber<From> && !ComplexNumber<T> && !std::is_same_v<T, bool>) {
        internal::fail(Status::BAD_DATA_TYPE, "asarray: ", nb::repr(number).c_str(),
                       " would lose its imaginary part as ", dataTypeOf<T>);
      } else {
        return convert<T>(value);
      }
    };
    *elements++ = std::visit(converted, numberOf(number, !kIsInteger).value_or(false));
  }
}

template <class T>
void storeIn(const std::vector<nb::object>& numbers, const NDArray& array) {
  store(numbers, static_cast<T*>(array.dataBuffer()->map(true)));
  array.dataBuffer()->unmap();
}

std::optional<Array> fromLists(nb::handle object, nb::handle type, nb::handle device) {
  Leaves leaves;
  if (!leaves.collect(object, 0)) return {};
  const NDArray array = NDArrayFactory::empty(leaves.extents, type.is_none() ? leaves.type() : dtypeOf(type));
  TND_BUILD_SINGLE_SELECTOR(array.dataType(), storeIn, (leaves.numbers, array), TND_ALL_AND_COMPLEX_TYPES);
  return Array{array, deviceNamed(device)};
}

template <class T>
nb::object nested(List<int64_t> extents, typename std::vector<T>::const_iterator& next) {
  if (extents.empty()) return nb::cast(static_cast<T>(*next++));
  nb::list items;
  for (int64_t i = 0; i < extents[0]; ++i) items.append(nested<T>(extents.subspan(1), next));
  return items;
}

template <class T>
nb::object listsOf(const NDArray& array) {
  if (array.rankOf() == 0) return nb::cast(array.e<T>());
  const std::vector<T> elements = array.toVector<T>();
  auto next = elements.begin();
  return nested<T>(array.info().extents(), next);
}

nb::object toLists(const NDArray& array) {
  const DataType type = array.dataType();
  return (isFloat(type)     ? listsOf<double>
          : isComplex(type) ? listsOf<std::complex<double>>
          : type == BOOL    ? listsOf<bool>
          : type == UINT64  ? listsOf<uint64_t>
                            : listsOf<int64_t>)(array);
}

nb::object itemOf(const Array& array) {
  const NDArray& x = array.values;
  if (x.lengthOf() != 1)
    throw nb::type_error(internal::text("an array of shape ", x.shape(), " is not one number").c_str());
  return x.rankOf() == 0 ? toLists(x) : toLists(x.reshape({}));
}

PyObject* asFloat(PyObject* self) noexcept {
  return inSlot<PyObject*>(self, nullptr, [](const Array& array) {
    Tape::requireUnfollowed(array.values, "convert");
    return PyNumber_Float(itemOf(array).ptr());
  });
}

PyObject* asInteger(PyObject* self) noexcept {
  return inSlot<PyObject*>(self, nullptr, [](const Array& array) { return PyNumber_Long(itemOf(array).ptr()); });
}

PyObject* asIndex(PyObject* self) noexcept {
  return inSlot<PyObject*>(self, nullptr, [](const Array& array) {
    const NDArray& x = array.values;
    if (x.rankOf() == 0 && isInteger(x.dataType())) return toLists(x).release().ptr();
    throw nb::type_error(
        internal::text("only a 0-d array of integers is an index, not ", x.dataType(), ' ', x.shape()).c_str());
  });
}

int asBool(PyObject* self) noexcept {
  return inSlot(self, -1, [](const Array& array) {
    if (array.values.lengthOf() == 1) return array.values.e<bool>() ? 1 : 0;
    PyErr_SetString(
        inPython("tandem._errors", "AmbiguousTruthError").ptr(),
        internal::text("an array of shape ", array.values.shape(), " is not one number: use any() or all()").c_str());
    return -1;
  });
}

}  // namespace

std::vector<PyType_Slot> numberSlots() {
  return {{Py_nb_float, reinterpret_cast<void*>(asFloat)},
          {Py_nb_int, reinterpret_cast<void*>(asInteger)},
          {Py_nb_index, reinterpret_cast<void*>(asIndex)},
          {Py_nb_bool, reinterpret_cast<void*>(asBool)}};
}

Array operandOf(nb::handle object, bool asFloat) {
  if (const Array* array = arrayIn(object)) return *array;
  if (isTracedNumber(object)) return operandOf(object.attr("as_operand")(), asFloat);
  // NumPy's float64 and complex128 are subclasses of Python's numbers, and have dtypes.
  PyObject* pointer = object.ptr();
  const bool hasType = !PyFloat_CheckExact(pointer) && !PyLong_Check(pointer) && !PyComplex_CheckExact(pointer) &&
                       nb::hasattr(object, "dtype");
  if (const std::optional<Number> number = hasType ? std::nullopt : numberOf(object, asFloat))
    return {std::visit([](auto value) { return NDArray(value); }, *number)};
  return nb::cast<Array>(inPython("tandem", "asarray")(object));
}

int64_t integerOf(nb::handle object) {
  const nb::object number = nb::steal(PyNumber_Index(object.ptr()));
  if (!number) nb::raise_python_error();
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  if (overflow != 0) failRange(number, INT64);
  return value;
}

void bindLists(nb::module_& module, nb::class_<Array>& array) {
  module.def("from_lists", fromLists, nb::arg().none(), nb::arg().none(), nb::arg().none());
  array.def(
      "tolist", [](const Array& self) { return toLists(self.values); },
      "The elements as nested lists of Python's numbers.");
  array.def("item", itemOf, "The one element, as a Python number.");
}

}  // namespace tandem::python
