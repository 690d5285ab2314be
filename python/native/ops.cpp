// Calls of ops: by name, and as operators.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>

#include <cmath>

#include "array/fail.h"
#include "ops/dispatch/callWith.h"
#include "ops/schema/builtInOps.h"
#include "python/native/arguments.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

class Call {
 public:
  explicit Call(const DeclarableOp& op) : op_(op) {}

  /// An integer past 64 bits is taken as a float if `beside` is an array of floats.
  void addInput(nb::handle object, nb::handle beside) {
    if (const Array* array = arrayIn(object)) return add(*array);
    const Array* other = arrayIn(beside);
    add(operandOf(object, other != nullptr && isFloat(other->values.dataType())));
  }

  void setArguments(const GivenArguments& given) {
    const std::vector<nb::object> large = given.largeNumbersForInputs(inputs_.size());
    for (const nb::object& value : large) add(operandOf(value, true));
    arguments_ = given.convert(/*withTArgs=*/large.empty());
    // Arguments can make an output large, as a shape does.
    const internal::Arguments view = arguments_->view();
    for (const int64_t value : view.i.values) work_ *= std::max(std::abs(static_cast<double>(value)), 1.0);
    if (inputs_.empty() && !view.t.values.empty()) work_ = INFINITY;
  }

  void setDevice(int device) { device_ = device; }

  nb::object evaluate() {
    const int device = device_ ? *device_ : LaunchContext::current().device();
    std::vector<NDArray> results = unlocked(device, [&](const LaunchContext& context) {
      return internal::evaluateWith(op_, listOf(inputs_), arguments(), context);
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
      internal::executeWith(op_, listOf(inputs_), listOf(outputs), arguments(), context);
    });
  }

 private:
  internal::Arguments arguments() const { return arguments_ ? arguments_->view() : internal::kNoArguments; }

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
  std::optional<internal::OwnedArguments> arguments_;
  std::optional<int> device_;
  // A bound on the elements that it touches.
  double work_ = 1;
};

nb::object callNamed(std::string_view name, const nb::tuple& inputs, nb::handle positional, nb::handle named,
                     nb::handle out, nb::handle device) {
  const DeclarableOp& op = OpRegistry::get(name);
  const std::vector<OpInput>& declared = op.declaration().inputs;
  Call call(op);
  size_t count = inputs.size();
  while (count > 0 && inputs[count - 1].is_none()) --count;
  for (size_t k = 0; k < count; ++k) {
    // An optional input can be left out before a required one, as the count then tells them apart.
    const bool mayOmit =
        k < declared.size() && declared[k].arity == Arity::OPTIONAL && declared.back().arity == Arity::ONE;
    if (!mayOmit && inputs[k].is_none() && count <= declared.size() && declared[k].arity == Arity::OPTIONAL)
      throw nb::type_error(
          (op.name() + ": takes " + declared[count - 1].name + " only with " + declared[k].name).c_str());
    if (!mayOmit || !inputs[k].is_none()) call.addInput(inputs[k], inputs[k == 0 ? count - 1 : 0]);
  }
  if (!positional.is_none() || !named.is_none()) call.setArguments({op.declaration(), positional, named});
  if (!device.is_none()) call.setDevice(deviceNamed(device));
  if (out.is_none()) return call.evaluate();
  call.execute(out);
  return nb::borrow(out);
}

enum class Form : uint8_t { PLAIN, REFLECTED, IN_PLACE };

void bindOperator(nb::class_<Array>& array, const std::string& method, const char* name, Form form) {
  const auto apply = [op = &internal::builtInOp(name), form](nb::handle self, nb::handle other) -> nb::object {
    PyObject* object = other.ptr();
    const Array* left = arrayIn(self);
    const Array* right = arrayIn(other);
    // Small arrays on the CPU need none of the conversions, and keep Python's lock.
    const auto isSmall = [](const Array* x) {
      return x != nullptr && x->device == kCpu && x->values.lengthOf() <= 64 && !x->values.isWeakScalar();
    };
    if (form == Form::PLAIN && isSmall(left) && isSmall(right))
      return objectOf(internal::evaluateOperator(*op, {&left->values, &right->values}, LaunchContext::cpu()), kCpu);
    if (right == nullptr && !PyFloat_Check(object) && !PyLong_Check(object) && !isSequence(other) &&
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
  module.def("call", callNamed, "name"_a, "inputs"_a, "positional"_a.none(), "named"_a.none(), "out"_a.none(),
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
