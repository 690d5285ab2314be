#include "python/native/Call.h"

#include "array/typeTable.h"

#include <algorithm>
#include <cmath>

#include "ops/dispatch/callWith.h"

namespace tandem::python {

void Call::addInput(nb::handle object, nb::handle beside) {
  if (const Array* array = arrayIn(object)) return add(*array);
  const Array* other = arrayIn(beside);
  add(keep(operandOf(object, other != nullptr && internal::isInexact(other->values.dataType()))));
}

void Call::addInputs(const nb::tuple& inputs) {
  const std::vector<OpInput>& declared = op_.declaration().inputs;
  size_t count = inputs.size();
  while (count > 0 && inputs[count - 1].is_none()) --count;
  for (size_t k = 0; k < count; ++k) {
    const nb::handle input = inputs[k];
    if (input.is_none() && k < declared.size() && declared[k].arity == Arity::OPTIONAL) {
      // It can be left out before a required one, as the count then tells them apart.
      if (declared.back().arity == Arity::ONE) continue;
      if (count <= declared.size())
        throw nb::type_error(
            (op_.name() + ": takes " + declared[count - 1].name + " only with " + declared[k].name).c_str());
    }
    addInput(input, inputs[k == 0 ? count - 1 : 0]);
  }
}

void Call::setArguments(const GivenArguments& given) {
  const std::vector<nb::object> large = given.largeNumbersForInputs(inputs_.size());
  for (const nb::object& value : large) add(keep(operandOf(value, true)));
  given.convert(arguments_.emplace(), /*withTArgs=*/large.empty());
  // Arguments can make an output large, as a shape does.
  const internal::Arguments view = arguments_->view();
  for (const int64_t value : view.i.values) work_ *= std::max(std::abs(static_cast<double>(value)), 1.0);
  if (inputs_.empty() && !view.t.values.empty()) work_ = INFINITY;
}

// Any call on a device may have to wait.
template <class Action>
auto Call::unlocked(int device, const Action& action) const {
  const Unlocked others(device == kCpu ? work_ : INFINITY);
  return action(contextOf(device));
}

nb::object Call::evaluate() {
  const int device = device_ ? *device_ : LaunchContext::current().device();
  if (op_.declaration().outputs.size() == 1 && !op_.declaration().anyOutputCount) {
    const auto one = [&](const LaunchContext& context) {
      return internal::evaluateOne(op_, listOf(inputs_), arguments(), context);
    };
    return objectOf(unlocked(device, one), device);
  }
  std::vector<NDArray> results = unlocked(device, [&](const LaunchContext& context) {
    return internal::evaluateWith(op_, listOf(inputs_), arguments(), context);
  });
  nb::list arrays;
  for (NDArray& result : results) arrays.append(objectOf(std::move(result), device));
  return nb::tuple(arrays);
}

void Call::execute(nb::handle out) {
  // Another thread may change a list meanwhile.
  const nb::tuple objects = isSequence(out) ? nb::tuple(out) : nb::make_tuple(out);
  Vector<const NDArray*> outputs;
  for (const nb::handle object : objects) {
    const Array* array = arrayIn(object);
    if (array == nullptr) throw nb::type_error("out must be an array, or a sequence of them");
    outputs.push_back(&array->values);
    work_ = std::max(work_, static_cast<double>(array->values.lengthOf()));
    if (device_.value_or(kCpu) == kCpu) device_ = array->device;
  }
  unlocked(device_.value_or(kCpu), [&](const LaunchContext& context) {
    internal::executeWith(op_, listOf(inputs_), listOf(outputs), arguments(), context);
  });
}

// The call runs on the first device among its arrays that is not the CPU.
void Call::add(const Array& input) {
  const NDArray& values = input.values;
  if (!values.isWeakScalar() && device_.value_or(kCpu) == kCpu) device_ = input.device;
  if (inputs_.empty() || !std::ranges::equal(values.info().extents(), inputs_.back()->info().extents()))
    work_ *= static_cast<double>(std::max<int64_t>(values.lengthOf(), 1));
  inputs_.push_back(&values);
}

const Array& Call::keep(Array&& array) {
  return converted_ ? moreConverted_.emplace_front(std::move(array)) : converted_.emplace(std::move(array));
}

}  // namespace tandem::python
