// The native half of tandem.compile: all that a replay needs. tandem/_compile.py has what a trace needs.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <thread>

#include "ops/compiler/TraceCache.h"
#include "ops/compiler/Tracer.h"
#include "ops/compiler/hostSteps.h"
#include "python/native/trees.h"

namespace tandem::python {
namespace {

using internal::Tracer;
using internal::Verdict;

// A form keeps the objects among the arguments alive.
constexpr size_t kMostForms = 64;

// Python may keep this after the trace has ended.
struct TracerHandle {
  Tracer* get() const {
    if (tracer != nullptr && thread != std::this_thread::get_id())
      throw nb::value_error("compile: a number of the function is used on another thread while it is traced");
    return tracer;
  }

  Tracer* tracer;
  std::thread::id thread = std::this_thread::get_id();
};

// Python objects stay on Python's side, where its collector can see them. A trace has only the key of its record.
struct Cache {
  internal::TraceCache traces;
  std::vector<std::weak_ptr<const int64_t>> keys;
  int64_t latest = 0;
};

// A binding is a function that fetches a value, the value that it gave, and a name for messages.
bool isAsItWas(nb::handle binding) {
  PyObject* before = PyTuple_GetItem(binding.ptr(), 1);
  const nb::object now = nb::steal(PyObject_CallNoArgs(PyTuple_GetItem(binding.ptr(), 0)));
  if (!now.is_valid()) PyErr_Clear();
  if (!now.is_valid() || now.ptr() == before || Py_TYPE(now.ptr()) != Py_TYPE(before)) return now.ptr() == before;
  if (PyFloat_CheckExact(before))
    return detail::bitCast<uint64_t>(PyFloat_AsDouble(before)) ==
           detail::bitCast<uint64_t>(PyFloat_AsDouble(now.ptr()));
  if (PyComplex_CheckExact(before)) return nb::repr(now).equal(nb::repr(before));
  return (PyLong_CheckExact(before) || PyUnicode_CheckExact(before) || PyBytes_CheckExact(before)) &&
         now.equal(nb::handle(before));
}

// Whether any object that equals this part of a form behaves as it does. 1 and 1.0 do not, nor two that hold those.
bool equalsOnlyItsLike(nb::handle part) {
  PyObject* object = part.ptr();
  const auto comparisonOf = [](PyTypeObject* type) { return PyType_GetSlot(type, Py_tp_richcompare); };
  if (PyTuple_CheckExact(object)) {
    const auto keys = nb::borrow<nb::tuple>(part);
    return std::all_of(keys.begin(), keys.end(), [](nb::handle key) { return PyUnicode_CheckExact(key.ptr()); });
  }
  return PyLong_CheckExact(object) || PyBool_Check(object) || PyUnicode_CheckExact(object) || part.is_none() ||
         comparisonOf(Py_TYPE(object)) == comparisonOf(&PyBaseObject_Type);
}

nb::object signatureOf(const nb::tuple& form) {
  nb::list others;
  for (const nb::handle part : form) {
    if (!equalsOnlyItsLike(part)) others.append(part);
  }
  if (others.empty()) return form;
  return nb::make_tuple(form, inPython("tandem._compile", "fingerprint")(nb::tuple(others)));
}

nb::object numberOf(const NDArray& scalar) {
  if (isFloat(scalar.dataType())) return nb::float_(scalar.e<double>());
  return scalar.dataType() == DataType::UINT64 ? nb::int_(scalar.e<uint64_t>()) : nb::int_(scalar.e<int64_t>());
}

class PythonCall final : public internal::TraceCache::Caller {
 public:
  PythonCall(Cache& cache, nb::handle owner, nb::dict records, nb::handle arguments)
      : cache_(cache), owner_(owner), records_(std::move(records)), given_(arguments, true), form_(given_.form()) {}

  nb::object call(const nb::dict& forms) {
    const LaunchContext::Scope scope(contextOf(given_.device ? *given_.device : LaunchContext::current().device()));
    Arrays results = cache_.traces.call(given_.arrays, {numberIn(forms)}, *this);
    if (eagerResult_.is_valid()) return eagerResult_;
    return treeOf(nb::borrow<nb::tuple>(record_[0]), [&](size_t leaf, std::optional<int> device) {
      return device ? objectOf(std::move(results[leaf]), *device) : numberOf(results[leaf]);
    });
  }

 private:
  int64_t numberIn(nb::dict forms) {
    const nb::object signature = signatureOf(form_);
    if (PyObject* known = PyDict_GetItemWithError(forms.ptr(), signature.ptr())) return PyLong_AsLongLong(known);
    if (PyErr_Occurred() != nullptr) {
      nb::python_error cause;
      nb::raise_from(cause, PyExc_TypeError,
                     "compile: an argument must be an array, a number, a list, tuple or dict, or else hashable");
    }
    if (forms.size() >= kMostForms) forms.clear();
    forms[signature] = ++cache_.latest;
    return cache_.latest;
  }

  Arrays run(const Arrays& arguments, Tracer* tracer) override {
    if (tracer == nullptr) {
      const nb::object both = treeOf(form_, [&](size_t leaf, std::optional<int>) { return given_.leaves[leaf]; });
      eagerResult_ = owner_.attr("_run")(both);
      return {};
    }
    const nb::object handle = nb::cast(TracerHandle{tracer});
    const std::shared_ptr<void> ending(nullptr, [&](void*) { nb::inst_ptr<TracerHandle>(handle)->tracer = nullptr; });
    const nb::object tracing = owner_.attr("_begin_trace")(handle);
    nb::object both = treeOf(form_, [&](size_t leaf, std::optional<int> device) {
      const nb::object array = objectOf(NDArray(arguments[leaf]), device.value_or(kCpu));
      return device ? array : tracing.attr("argument")(given_.leaves[leaf], array);
    });
    FlatTree results(tracing.attr("run")(std::exchange(both, {})), false);
    record_ = nb::tuple(tracing.attr("record")(results.form()));
    return std::move(results.arrays);
  }

  std::shared_ptr<const void> attachment() override {
    nb::dict kept;
    std::erase_if(cache_.keys, [&](const auto& known) {
      const auto key = known.lock();
      if (key != nullptr) kept[nb::int_(*key)] = records_[nb::int_(*key)];
      return key == nullptr;
    });
    auto key = std::make_shared<const int64_t>(++cache_.latest);
    cache_.keys.emplace_back(key);
    kept[nb::int_(*key)] = record_;
    // Dropping the others may run any code, so it is done when the records are whole again.
    const nb::list dropped = records_.values();
    records_.clear();
    records_.update(kept);
    return key;
  }

  // A record has the results' form, the bindings, and any function that derives numbers.
  Verdict judge(const std::shared_ptr<const void>& key, Arrays& inputs, std::string& why) override {
    record_ = nb::borrow<nb::tuple>(records_[nb::int_(*static_cast<const int64_t*>(key.get()))]);
    for (const nb::handle binding : nb::borrow<nb::list>(record_[1])) {
      if (isAsItWas(binding)) continue;
      why = nb::cast<std::string>(binding[2]) + " has changed";
      return Verdict::STALE;
    }
    if (record_[2].is_none()) return Verdict::SERVES;
    nb::list numbers;
    for (const nb::object& leaf : given_.leaves) {
      if (arrayIn(leaf) == nullptr) numbers.append(leaf);
    }
    const nb::object derived = record_[2](numbers);
    if (derived.is_none()) {
      why = "a number has changed, and the function decides something by it";
      return Verdict::DIFFERS;
    }
    inputs = given_.arrays;
    for (const nb::handle number : derived) inputs.push_back(operandOf(number).values);
    return Verdict::SERVES;
  }

  void whileReplaying(double work, const std::function<void()>& replay) override {
    try {
      const Unlocked others(work);
      replay();
    } catch (const Error& error) {
      // Indexing raises these, and a replay does not pass through it.
      const std::string_view message = error.what();
      if (error.status() > Status::BAD_PARAMS || !message.starts_with("index")) throw;
      if (message.starts_with("index:")) throw nb::index_error(error.what());
      PyErr_SetString(inPython("tandem._errors", "AssignmentError").ptr(), error.what());
      nb::raise_python_error();
    }
  }

  void collectGarbage() override { inPython("gc", "collect")(); }

  Cache& cache_;
  nb::handle owner_;
  nb::dict records_;
  FlatTree given_;
  nb::tuple form_;
  nb::tuple record_;
  nb::object eagerResult_;
};

void atEachCall(const nb::object& step, const std::vector<Array>& arrays, size_t firstWritten) {
  Arrays values;
  std::vector<int> devices;
  for (const Array& array : arrays) {
    values.push_back(array.values);
    devices.push_back(array.device);
  }
  const auto run = [callback = Callback(step), devices](const Arrays& given) {
    callback.call([&](nb::handle function) {
      nb::list objects;
      for (size_t i = 0; i < given.size(); ++i) objects.append(objectOf(NDArray(given[i]), devices[i]));
      function(objects);
    });
  };
  tandem::atEachCall(run, values, firstWritten);
}

nb::tuple drawAtEachCall(const nb::object& next) {
  const Draw draw = internal::drawAtEachCall([callback = Callback(next)] {
    Draw given{};
    callback.call([&](nb::handle function) {
      const nb::object pair = function();
      given = {integerOf(pair[0]), integerOf(pair[1])};
    });
    return given;
  });
  return nb::make_tuple(draw.seed, draw.counter);
}

}  // namespace

void varyNextArgument(const std::string& name, nb::handle number) {
  const nb::object handle = number.attr("tracer");
  if (Tracer* tracer = nb::cast<const TracerHandle&>(handle).get())
    tracer->varyArgument(name, operandOf(number).values);
}

void bindCompile(nb::module_& module) {
  nb::class_<TracerHandle>(module, "Tracer")
      .def_prop_ro("is_open", [](const TracerHandle& self) { return self.get() != nullptr; })
      .def("add_number",
           [](const TracerHandle& self, nb::handle number) {
             const NDArray scalar = operandOf(number).values;
             return Array{self.get() != nullptr ? self.get()->addInput(scalar) : scalar};
           })
      .def("move_with", [](const TracerHandle& self, const Array& base, const Array& view, const Array& number) {
        const auto moved =
            self.get() != nullptr ? self.get()->moveWith(base.values, view.values, number.values) : std::nullopt;
        return moved ? std::optional(Array{*moved, view.device}) : std::nullopt;
      });
  nb::class_<Cache>(module, "TraceCache")
      .def(nb::init())
      .def("call", [](Cache& self, nb::handle owner, const nb::dict& forms, const nb::dict& records,
                      nb::handle arguments) { return PythonCall(self, owner, records, arguments).call(forms); })
      .def("explain", [](Cache& self) {
        const Unlocked others;
        return self.traces.explain();
      });
  module.def("set_number_type",
             [](nb::handle type) { tracedNumberType = reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr()); });
  module.def("is_as_it_was", isAsItWas);
  module.def("is_tracing", &internal::isTracing);
  module.def("forbid_replay", [](const std::string& reason) { internal::forbidReplay(reason); });
  module.def("at_each_call", atEachCall);
  module.def("draw_at_each_call", drawAtEachCall);
}

}  // namespace tandem::python
