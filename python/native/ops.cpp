// Calls of ops from Python.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "ops/schema/builtInOps.h"
#include "python/native/Call.h"

namespace tandem::python {
namespace {

// The op gets the numbers' present values, and a replay gives it new ones. Those that say which axes it works on become
// part of the signature instead, so that it can be fused.
void setTracedArguments(Call& call, const GivenArguments& given) {
  const auto varies = [&](size_t at) {
    const std::string& name = given.names[at].text;
    return isTracedNumber(given.values[at]) && name != "axis" && name != "axes" && name != "shape";
  };
  nb::list values;
  for (size_t at = 0; at < given.names.size(); ++at) {
    const nb::object value = given.values[at];
    values.append(varies(at) ? value.attr("value") : isTracedNumber(value) ? value.attr("fixed")() : value);
  }
  call.setArguments({given.op, given.positional, given.names, nb::tuple(values)});
  for (size_t at = 0; at < given.names.size(); ++at) {
    if (varies(at)) varyNextArgument(given.names[at].text, given.values[at]);
  }
}

nb::object run(const DeclarableOp& op, const nb::tuple& inputs, const GivenArguments& given, nb::handle out,
               nb::handle device) {
  Call call(op);
  call.addInputs(inputs);
  if (!device.is_none()) call.setDevice(deviceNamed(device));
  bool isTraced = false;
  for (const nb::handle value : given.values) isTraced |= isTracedNumber(value);
  if (isTraced) {
    setTracedArguments(call, given);
  } else if (!given.positional.is_none() || !given.names.empty()) {
    call.setArguments(given);
  }
  if (out.is_none()) return call.evaluate();
  call.execute(out);
  return nb::borrow(out);
}

nb::object callNamed(std::string_view name, const nb::tuple& inputs, nb::handle positional, const nb::dict& named,
                     nb::handle out, nb::handle device) {
  const DeclarableOp& op = OpRegistry::get(name);
  const std::vector<ArgumentName> names = namesIn(op.declaration(), named.keys());
  return run(op, inputs, {op.declaration(), positional, names, nb::tuple(named.values())}, out, device);
}

// Returns a function of an op's inputs, the values of these arguments, `out` and the device. It looks nothing up.
nb::object callerOf(std::string_view name, const nb::args& arguments) {
  const DeclarableOp& op = internal::builtInOp(name);
  return nb::cpp_function(
      [&op, names = namesIn(op.declaration(), arguments)](const nb::tuple& inputs, const nb::tuple& values,
                                                          nb::handle out, nb::handle device) {
        if (values.size() != names.size()) throw nb::type_error("there must be a value for each argument");
        return run(op, inputs, {op.declaration(), nb::none(), names, values}, out, device);
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
}

// Small arrays are the commonest, and cost less than decoding the arguments of `fill`.
template <int kValue>
nb::object filled(nb::handle shape, nb::handle type, nb::handle device) {
  Shape extents;
  if (PyLong_Check(shape.ptr()) || isTracedNumber(shape) || !nb::isinstance<nb::iterable>(shape) ||
      (arrayIn(shape) != nullptr && arrayIn(shape)->values.rankOf() == 0)) {
    extents.push_back(integerOf(shape));
  } else {
    for (const nb::handle extent : shape) extents.push_back(integerOf(extent));
  }
  const int where = deviceNamed(device);
  const DataType dtype = type.is_none() ? DataType::FLOAT64 : dtypeOf(type);
  double length = 1;
  for (const int64_t extent : extents) length *= static_cast<double>(extent);
  if (where == kCpu && length >= 0 && length <= 1024)
    return objectOf(kValue == 0 ? NDArrayFactory::zeros(extents, dtype) : NDArrayFactory::ones(extents, dtype), kCpu);
  return objectOf(runOn(where, INFINITY, [&] { return ops::fill(extents, kValue, dtype); }), where);
}

}  // namespace

void bindOps(nb::module_& module) {
  using namespace nb::literals;
  module.def("call", callNamed, "name"_a, "inputs"_a, "positional"_a, "named"_a, "out"_a.none(), "device"_a.none());
  module.def("caller_of", callerOf);
  module.def("zeros", filled<0>, "shape"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
             "An array of zeros, by default in float64.");
  module.def("ones", filled<1>, "shape"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
             "An array of ones, by default in float64.");
}

}  // namespace tandem::python
