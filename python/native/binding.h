// What the parts of the module tandem._core share.
#pragma once

#include <nanobind/nanobind.h>
#include <tandem.h>
#include <unistd.h>

#include <cmath>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::python {

namespace nb = nanobind;

inline constexpr int kCpu = -1;

/// An NDArray belongs to no device, so this adds the one where ops on it run.
struct Array {
  NDArray values;
  int device = kCpu;
};

/// Null for any other object.
Array* arrayIn(nb::handle object);
nb::object objectOf(NDArray&& values, int device);

/// From "cpu", "cuda" or "cuda:N"; and from None, the default device.
int deviceNamed(nb::handle name);
std::string nameOfDevice(int device);
/// The stream that this thread has chosen on a CUDA device.
LaunchContext currentStream(int device);
inline LaunchContext contextOf(int device) { return device == kCpu ? LaunchContext::cpu() : currentStream(device); }

/// Notes that this thread has let go of Python's lock, or is about to take it again.
void countUnlocked(int change);

/// Lets other Python threads run while it lives, if there is enough work to pay for that. Ctrl-C then stops the work
/// between two ops.
class Unlocked {
 public:
  explicit Unlocked(double work = INFINITY) : state_(work > kWorthwhile ? PyEval_SaveThread() : nullptr) {
    if (state_ != nullptr) countUnlocked(1);
  }
  ~Unlocked() {
    if (state_ != nullptr) countUnlocked(-1);
    try {
      if (state_ != nullptr) PyEval_RestoreThread(state_);
    } catch (...) {
      // Python is exiting, and would end this daemon thread by unwinding through frames that need its lock.
      while (true) pause();
    }
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  static constexpr double kWorthwhile = 4096;

  PyThreadState* state_;
};

/// Runs an action's ops on a device, and lets other threads run meanwhile. Any call on a device may have to wait.
template <class Action>
auto runOn(int device, double work, const Action& action) {
  const LaunchContext::Scope scope(contextOf(device));
  const Unlocked others(device == kCpu ? work : INFINITY);
  return action();
}

/// Carries the exception of a Python callback through Tandem, which would turn any std::exception into an Error.
struct CallbackFailure {
  std::exception_ptr exception;
};

/// A Python function that Tandem keeps. Any thread may call it, or let go of it.
class Callback {
 public:
  explicit Callback(const nb::object& function)
      : function_(function.inc_ref().ptr(), [](PyObject* held) {
          if (!nb::is_alive()) return;
          const nb::gil_scoped_acquire lock;
          Py_DECREF(held);
        }) {}

  /// Calls `use(function)` with Python's lock.
  template <class Use>
  void call(const Use& use) const try {
    const nb::gil_scoped_acquire lock;
    use(nb::handle(function_.get()));
  } catch (const std::exception&) {
    throw CallbackFailure{std::current_exception()};
  }

 private:
  std::shared_ptr<PyObject> function_;
};

/// The class of what a compiled function gets for a number while it is traced.
inline PyTypeObject* tracedNumberType = nullptr;
inline bool isTracedNumber(nb::handle object) { return Py_IS_TYPE(object.ptr(), tracedNumberType); }
/// Says that the next op's argument of this name is such a number.
void varyNextArgument(const std::string& name, nb::handle number);

inline nb::object inPython(const char* module, const char* name) { return nb::module_::import_(module).attr(name); }

inline bool isNumber(PyObject* object) {
  return PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object);
}
/// A Python number as a weak scalar, or anything else as `asarray` takes it. An integer past 64 bits needs `asFloat`.
Array operandOf(nb::handle object, bool asFloat = false);
int64_t integerOf(nb::handle object);

/// From a DType, a Python type, a name or NumPy's dtype.
DataType dtypeOf(nb::handle object);

/// Sets Python's error from the exception that is being handled.
void raiseCurrent() noexcept;

/// Runs the body of a slot of the type Array, and returns `failure` if it throws.
template <class Result, class Body>
Result inSlot(PyObject* self, Result failure, const Body& body) noexcept {
  try {
    const Array* array = arrayIn(self);
    if (array == nullptr) throw nb::type_error("the array is not initialised");
    return body(*array);
  } catch (...) {
    raiseCurrent();
    return failure;
  }
}

/// The slots of the type Array, by file. Python calls a slot faster than a method.
std::vector<PyType_Slot> attributeSlots();
std::vector<PyType_Slot> bufferSlots();
std::vector<PyType_Slot> indexingSlots();
std::vector<PyType_Slot> numberSlots();
std::vector<PyType_Slot> operatorSlots();

/// Calls `write` with a path, or with a vector whose bytes then go to a file object. For None it returns the bytes.
nb::object writeWith(nb::handle path, const std::function<void(const io::Target&)>& write);

void bindIndexing(nb::module_& module);
void bindInterrupts();
void bindArray(nb::class_<Array>& array);
void bindOps(nb::module_& module);
void bindLists(nb::module_& module, nb::class_<Array>& array);
void bindBuffers(nb::module_& module);
void bindDevices(nb::module_& module);
void bindDlpack(nb::module_& module);
void bindFiles(nb::module_& module);
void bindTape(nb::module_& module);
void bindCustomGradients(nb::module_& module);
void bindCompile(nb::module_& module);
void bindTransforms(nb::module_& module);
void bindProfiles(nb::module_& module);

}  // namespace tandem::python
