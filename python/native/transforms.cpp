// The transforms of functions from lists of arrays to lists of arrays. tandem/_transforms.py adds the trees.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "python/native/binding.h"

namespace tandem::python {
namespace {

using Objects = std::vector<Array>;

// The arrays of one transform are all on the first device that it meets which is not the CPU.
class Conversion {
 public:
  Arrays valuesOf(const Objects& arrays) {
    Arrays values;
    values.reserve(arrays.size());
    for (const Array& array : arrays) {
      values.push_back(array.values);
      if (device_ == kCpu && !array.values.isWeakScalar()) device_ = array.device;
    }
    return values;
  }

  Objects objectsOf(const Arrays& values) const {
    Objects arrays;
    arrays.reserve(values.size());
    for (const NDArray& array : values) arrays.push_back({array, device_});
    return arrays;
  }

  ArrayFunction functionOf(const nb::object& function) {
    return [this, callback = Callback(function)](const Arrays& given) {
      Arrays results;
      callback.call([&](nb::handle held) { results = valuesOf(nb::cast<Objects>(held(objectsOf(given)))); });
      return results;
    };
  }

  template <class Action>
  auto run(const Action& action) const {
    return runOn(device_, INFINITY, action);
  }

 private:
  int device_ = kCpu;
};

template <Arrays (*kTransform)(const ArrayFunction&, List<NDArray>)>
Objects applied(const nb::object& function, const Objects& arrays) {
  Conversion conversion;
  const Arrays values = conversion.valuesOf(arrays);
  const ArrayFunction body = conversion.functionOf(function);
  return conversion.objectsOf(conversion.run([&] { return kTransform(body, values); }));
}

Objects scanned(const nb::object& function, const Objects& init, const Objects& xs, int64_t length, bool reverse) {
  Conversion conversion;
  const Arrays carried = conversion.valuesOf(init);
  const Arrays sliced = conversion.valuesOf(xs);
  const ArrayFunction body = conversion.functionOf(function);
  return conversion.objectsOf(conversion.run([&] { return scan(body, carried, sliced, length, reverse); }));
}

std::pair<Objects, Objects> pushedForward(const nb::object& function, const Objects& at, const Objects& tangents) {
  Conversion conversion;
  const Arrays points = conversion.valuesOf(at);
  const Arrays directions = conversion.valuesOf(tangents);
  const ArrayFunction body = conversion.functionOf(function);
  const auto [results, derivatives] = conversion.run([&] { return jvp(body, points, directions); });
  return {conversion.objectsOf(results), conversion.objectsOf(derivatives)};
}

std::pair<Objects, nb::object> pulledBack(const nb::object& function, const Objects& at) {
  Conversion conversion;
  const Arrays points = conversion.valuesOf(at);
  const ArrayFunction body = conversion.functionOf(function);
  const auto both = conversion.run([&] { return vjp(body, points); });
  const auto pullback = [conversion, pull = both.second](const Objects& gradients) {
    Conversion own = conversion;
    const Arrays given = own.valuesOf(gradients);
    return own.objectsOf(own.run([&] { return pull(given); }));
  };
  return {conversion.objectsOf(both.first), nb::cpp_function(pullback)};
}

}  // namespace

void bindTransforms(nb::module_& module) {
  module.def("scan", scanned);
  module.def("vmap", applied<vmap>);
  module.def("jacobian", applied<jacobian>);
  module.def("jvp", pushedForward);
  module.def("vjp", pulledBack);
  module.def("operand", [](nb::handle object) { return operandOf(object); });
}

}  // namespace tandem::python
