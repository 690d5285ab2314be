// Calls of ops: by name, and as operators.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>

#include "array/fail.h"
#include "ops/builtInOps.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

template <class T>
using Vector = boost::container::small_vector<T, 3>;

template <class T>
List<T> listOf(const Vector<T>& values) {
  return std::span(values.data(), values.size());
}

bool isSequence(nb::handle object) { return PyTuple_Check(object.ptr()) || PyList_Check(object.ptr()); }

template <class T>
T argumentOf(nb::handle object, const std::string& name) {
  if constexpr (std::is_same_v<T, int64_t>) {
    return integerOf(object);
  } else if constexpr (std::is_same_v<T, bool>) {
    return static_cast<bool>(nb::bool_(object));
  } else {
    if (const Array* array = arrayIn(object)) Tape::requireUnfollowed(array->values, "take a number from");
    T value{};
    if (!nb::try_cast(object, value, !std::is_enum_v<T>))
      internal::fail(Status::BAD_ARGUMENTS, name, " cannot be ", nb::repr(object).c_str());
    return value;
  }
}

// A sequence among the values stands for its items, and None for an argument that is left out.
template <class T>
Vector<T> argumentsOf(const std::vector<OpArgument<T>>& entries, nb::handle values) {
  Vector<T> result;
  if (PyTuple_Check(values.ptr()) && nb::len(nb::borrow<nb::tuple>(values)) == 0) return result;
  const OpArgument<T>* missing = nullptr;
  size_t position = 0;
  const auto add = [&](nb::handle value) {
    const OpArgument<T>* entry = entries.empty() ? nullptr : &entries[std::min(position++, entries.size() - 1)];
    const std::optional<T> preset = entry != nullptr ? entry->defaultValue : std::nullopt;
    const std::string name = entry != nullptr ? entry->name : "an argument";
    const std::optional<T> given = value.is_none() ? preset : argumentOf<T>(value, name);
    if (missing != nullptr && given != preset) internal::fail(Status::BAD_ARGUMENTS, name, " needs ", missing->name);
    if (missing == nullptr && given) result.push_back(*given);
    if (missing == nullptr && !given) missing = entry;
  };
  for (const nb::handle value : values) {
    if (!isSequence(value)) {
      add(value);
      continue;
    }
    for (const nb::handle item : value) add(item);
  }
  return result;
}

class Call {
 public:
  explicit Call(const DeclarableOp& op) : op_(op) {}

  /// An integer past 64 bits is taken as a float if `beside` is an array of floats.
  void addInput(nb::handle object, nb::handle beside) {
    if (const Array* array = arrayIn(object)) return add(*array);
    const Array* other = arrayIn(beside);
    add(operandOf(object, other != nullptr && isFloat(other->values.dataType())));
  }

  void setArguments(nb::handle t, nb::handle i, nb::handle b, nb::handle d, nb::handle s) {
    const OpDeclaration& op = op_.declaration();
    t_ = argumentsOf(op.tArgs, t);
    i_ = argumentsOf(op.iArgs, i);
    b_ = argumentsOf(op.bArgs, b);
    d_ = argumentsOf(op.dArgs, d);
    s_ = argumentsOf(op.sArgs, s);
    // Arguments can make an output large, as a shape does.
    for (const int64_t value : i_) work_ *= std::max(std::abs(static_cast<double>(value)), 1.0);
    if (inputs_.empty() && !t_.empty()) work_ = INFINITY;
  }

  /// A double cannot tell integers apart from 2^53 on. So if a tArg is that large, and the op also takes its tArgs as
  /// inputs, they become those. This gives the tArgs that are left.
  nb::object withLargeNumbersAsInputs(nb::handle t, nb::handle d) {
    const OpDeclaration& op = op_.declaration();
    const size_t count = op.tArgs.size();
    if (count == 0 || op.inputs.size() != inputs_.size() + count || op.inputs.back().name != op.tArgs.back().name ||
        nb::len(t) != count)
      return nb::borrow(t);
    // A float would give `fill` its own dtype.
    const bool hasType = op.dArgs.empty() || (nb::len(d) > 0 && !d[0].is_none());
    bool isLarge = false;
    for (const nb::handle value : t) {
      if (PyLong_Check(value.ptr()) || (hasType && PyFloat_Check(value.ptr())))
        isLarge |= std::abs(static_cast<double>(nb::float_(value))) >= 0x1p53;
    }
    if (!isLarge) return nb::borrow(t);
    for (const nb::handle value : t) add(operandOf(value, true));
    return nb::tuple();
  }

  void setDevice(int device) { device_ = device; }

  nb::object evaluate() {
    const int device = device_ ? *device_ : LaunchContext::current().device();
    std::vector<NDArray> results = unlocked(device, [&](const LaunchContext& context) {
      return op_.evaluate(listOf(inputs_), listOf(t_), listOf(i_), listOf(b_), listOf(d_), listOf(s_), context);
    });
    if (results.size() == 1 && !op_.declaration().anyOutputCount) return objectOf(std::move(results[0]), device);
    nb::list arrays;
    for (NDArray& result : results) arrays.append(objectOf(std::move(result), device));
    return nb::tuple(arrays);
  }

  void execute(nb::handle out) {
    Vector<NDArray> outputs;
    const auto addOutput = [&](nb::handle object) {
      const Array* array = arrayIn(object);
      if (array == nullptr) throw nb::type_error("out must be an array, or a sequence of them");
      outputs.push_back(array->values);
      work_ = std::max(work_, static_cast<double>(array->values.lengthOf()));
      if (device_.value_or(kCpu) == kCpu) device_ = array->device;
    };
    if (isSequence(out)) {
      for (const nb::handle object : out) addOutput(object);
    } else {
      addOutput(out);
    }
    unlocked(device_.value_or(kCpu), [&](const LaunchContext& context) {
      op_.execute(listOf(inputs_), listOf(outputs), listOf(t_), listOf(i_), listOf(b_), listOf(d_), listOf(s_),
                  context);
    });
  }

 private:
  // The call runs on the first device among its arrays that is not the CPU.
  void add(const Array& input) {
    const NDArray& values = input.values;
    if (!values.isWeakScalar() && device_.value_or(kCpu) == kCpu) device_ = input.device;
    if (inputs_.empty() || !std::ranges::equal(values.info().extents(), inputs_.back().info().extents()))
      work_ *= static_cast<double>(std::max<int64_t>(values.lengthOf(), 1));
    inputs_.push_back(values);
  }

  // Any call on a device may have to wait.
  template <class Action>
  std::invoke_result_t<Action, LaunchContext> unlocked(int device, const Action& action) const {
    const Unlocked others(device == kCpu ? work_ : INFINITY);
    return action(contextOf(device));
  }

  const DeclarableOp& op_;
  Vector<NDArray> inputs_;
  Vector<double> t_;
  Vector<int64_t> i_;
  Vector<bool> b_;
  Vector<DataType> d_;
  Vector<std::string> s_;
  std::optional<int> device_;
  // A bound on the elements that it touches.
  double work_ = 1;
};

nb::object callNamed(std::string_view name, const nb::tuple& inputs, nb::handle t, nb::handle i, nb::handle b,
                     nb::handle d, nb::handle s, nb::handle out, nb::handle device) {
  Call call(OpRegistry::get(name));
  size_t count = inputs.size();
  while (count > 0 && inputs[count - 1].is_none()) --count;
  for (size_t k = 0; k < count; ++k) call.addInput(inputs[k], inputs[k == 0 ? count - 1 : 0]);
  call.setArguments(call.withLargeNumbersAsInputs(t, d), i, b, d, s);
  if (!device.is_none()) call.setDevice(deviceNamed(device));
  if (out.is_none()) return call.evaluate();
  call.execute(out);
  return nb::borrow(out);
}

enum class Form : uint8_t { PLAIN, REFLECTED, IN_PLACE };

void bindOperator(nb::class_<Array>& array, const std::string& method, const char* name, Form form) {
  const auto apply = [op = &internal::builtInOp(name), form](nb::handle self, nb::handle other) -> nb::object {
    PyObject* object = other.ptr();
    if (arrayIn(other) == nullptr && !PyFloat_Check(object) && !PyLong_Check(object) && !isSequence(other) &&
        PyObject_CheckBuffer(object) == 0 && !nb::hasattr(other, "__dlpack__"))
      return nb::borrow(Py_NotImplemented);
    Call call(*op);
    call.addInput(form == Form::REFLECTED ? other : self, self);
    call.addInput(form == Form::REFLECTED ? self : other, self);
    if (form != Form::IN_PLACE) return call.evaluate();
    call.execute(self);
    return nb::borrow(self);
  };
  array.def(("__" + method + "__").c_str(), apply, nb::arg().none());
}

}  // namespace

void bindOps(nb::module_& module, nb::class_<Array>& array) {
  using namespace nb::literals;
  module.def("call", callNamed, "name"_a, "inputs"_a, "t"_a, "i"_a, "b"_a, "d"_a, "s"_a, "out"_a.none(),
             "device"_a.none());

  using Names = std::initializer_list<std::pair<std::string, const char*>>;
  for (const auto& [method, op] : Names{{"add", "add"},
                                        {"sub", "subtract"},
                                        {"mul", "multiply"},
                                        {"truediv", "divide"},
                                        {"mod", "floormod"},
                                        {"pow", "pow"},
                                        {"matmul", "matmul"},
                                        {"and", "bitwise_and"},
                                        {"or", "bitwise_or"},
                                        {"xor", "bitwise_xor"},
                                        {"lshift", "bitwise_left_shift"},
                                        {"rshift", "bitwise_right_shift"}}) {
    bindOperator(array, method, op, Form::PLAIN);
    bindOperator(array, "r" + method, op, Form::REFLECTED);
    bindOperator(array, "i" + method, op, Form::IN_PLACE);
  }
  for (const auto& [method, op] : Names{{"eq", "equals"},
                                        {"ne", "not_equals"},
                                        {"lt", "less"},
                                        {"le", "less_equal"},
                                        {"gt", "greater"},
                                        {"ge", "greater_equal"}})
    bindOperator(array, method, op, Form::PLAIN);
  array.attr("__hash__") = nb::none();
  for (const auto& [method, name] :
       Names{{"__neg__", "negative"}, {"__pos__", "positive"}, {"__abs__", "abs"}, {"__invert__", "bitwise_invert"}}) {
    array.def(method.c_str(), [op = &internal::builtInOp(name)](nb::handle self) {
      Call call(*op);
      call.addInput(self, self);
      return call.evaluate();
    });
  }
}

}  // namespace tandem::python
