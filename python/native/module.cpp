// The module's start: errors, dtypes and the state of the process.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include "array/DeviceBackend.h"
#include "array/typeTable.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

PyTypeObject* arrayType = nullptr;

PyObject* exceptionOf(Status status) {
  switch (status) {
    case Status::BAD_ARGUMENTS:
    case Status::BAD_DATA_TYPE:
      return PyExc_TypeError;
    case Status::OUT_OF_MEMORY:
      return PyExc_MemoryError;
    case Status::NAN_RESULT:
      return PyExc_FloatingPointError;
    case Status::FILE_ERROR:
      return PyExc_OSError;
    case Status::KERNEL_FAILURE:
    case Status::DEVICE_ERROR:
      return PyExc_RuntimeError;
    default:
      return PyExc_ValueError;
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const CallbackFailure& failure) {
    try {
      std::rethrow_exception(failure.exception);
    } catch (...) {
      raiseCurrent();
    }
  } catch (const Error& error) {
    // A path in it may be any bytes.
    const std::string text = error.what();
    const nb::object message = nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
    if (!message) return;
    // With an errno, OSError makes the subclass for it.
    const nb::object arguments = error.errorNumber() != 0 ? nb::make_tuple(error.errorNumber(), message) : message;
    PyErr_SetObject(exceptionOf(error.status()), arguments.ptr());
  }
}

}  // namespace

// nanobind translates only what leaves one of its own functions, so one of those throws it again.
void raiseCurrent() noexcept {
  static thread_local std::exception_ptr thrown;
  static const nb::handle rethrow =
      nb::cpp_function([] { std::rethrow_exception(std::exchange(thrown, nullptr)); }).release();
  thrown = std::current_exception();
  PyObject_CallNoArgs(rethrow.ptr());
}

DataType dtypeOf(nb::handle object) {
  DataType type{};
  if (nb::try_cast(object, type, false)) return type;
  // Only a few names and types are dtypes, and nothing else is kept.
  static PyObject* const known = nb::dict().release().ptr();
  const bool isSpelling = PyUnicode_CheckExact(object.ptr()) || PyType_CheckExact(object.ptr());
  if (PyObject* found = isSpelling ? PyDict_GetItem(known, object.ptr()) : nullptr)
    return nb::cast<DataType>(nb::handle(found));
  const nb::object found = inPython("tandem", "dtype")(object);
  if (isSpelling) nb::borrow<nb::dict>(known)[object] = found;
  return nb::cast<DataType>(found);
}

Array* arrayIn(nb::handle object) {
  return Py_IS_TYPE(object.ptr(), arrayType) && nb::inst_ready(object) ? nb::inst_ptr<Array>(object) : nullptr;
}

nb::object objectOf(NDArray&& values, int device) {
  nb::object object = nb::inst_alloc(reinterpret_cast<PyObject*>(arrayType));
  new (nb::inst_ptr<Array>(object)) Array{std::move(values), device};
  nb::inst_mark_ready(object);
  return object;
}

}  // namespace tandem::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace tandem;
  using namespace tandem::python;
  using namespace nb::literals;
  // Other libraries may hold arrays until after the interpreter has ended.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);

  for (const nb::handle entry : inPython("sys", "path")) {
    std::filesystem::path folder;
    if (nb::try_cast(entry, folder) && folder.is_absolute()) internal::pythonPackageFolders().push_back(folder);
  }

  nb::enum_<DataType> types(module, "DType", "The type of an array's elements.");
  for (const internal::TypeRow& row : internal::kTypeTable) types.value(std::string(row.name).c_str(), row.type);
  types.def_prop_ro("itemsize", &sizeOf);
  module.def("promote_types", &promoteTypes);

  std::vector<PyType_Slot> slots;
  for (const auto& some : {attributeSlots(), bufferSlots(), indexingSlots(), numberSlots(), operatorSlots()})
    slots.insert(slots.end(), some.begin(), some.end());
  slots.push_back({0, nullptr});
  nb::class_<Array> array(module, "Array", "An N-dimensional array. Views share their memory.", nb::is_final(),
                          nb::is_weak_referenceable(), nb::type_slots(slots.data()));
  arrayType = reinterpret_cast<PyTypeObject*>(array.ptr());
  bindArray(array);
  bindIndexing(module);
  bindOps(module);
  bindLists(module, array);
  bindBuffers(module);
  bindDevices(module);
  bindDlpack(module);
  bindFiles(module);
  bindTape(module);
  bindCustomGradients(module);
  bindCompile(module);
  bindTransforms(module);
  bindProfiles(module);
  bindInterrupts();

  module.attr("version") = TANDEM_VERSION;
  module.def("print_options", [] {
    const PrintOptions now = printOptions();
    return nb::make_tuple(now.precision, now.threshold, now.edgeItems, now.lineWidth, now.suppress);
  });
  module.def("set_print_options",
             [](int64_t precision, int64_t threshold, int64_t edgeItems, int64_t lineWidth, bool suppress) {
               setPrintOptions({precision, threshold, edgeItems, lineWidth, suppress});
             });
  module.def("set_thread_count", &setThreadCount, "threads"_a, "Sets how many threads a CPU op may use.");
  module.def("thread_count", &threadCount, "How many threads a CPU op may use.");
  module.def("load_plugin", &OpRegistry::loadPlugin, "path"_a, "Registers the ops of a shared library.");
}
