// DLPack's capsules. A consumer renames one when it takes the tensor.
#include <nanobind/stl/optional.h>

#include <memory>

#include "io/dlpackTypes.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

template <class Managed>
constexpr const char* kName = std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";

template <class Managed>
Managed* tensorIn(PyObject* capsule) {
  return PyCapsule_IsValid(capsule, kName<Managed>) != 0
             ? static_cast<Managed*>(PyCapsule_GetPointer(capsule, kName<Managed>))
             : nullptr;
}

template <class Managed>
nb::object capsuleOf(Managed* tensor) {
  PyObject* capsule = PyCapsule_New(tensor, kName<Managed>, [](PyObject* dying) {
    const nb::error_scope pending;
    if (auto* untaken = tensorIn<Managed>(dying)) untaken->deleter(untaken);
  });
  if (capsule != nullptr) return nb::steal(capsule);
  tensor->deleter(tensor);
  nb::raise_python_error();
}

// A tensor of one form that stands for one of the other.
template <class Outer, class Inner>
std::unique_ptr<Outer> adapted(Inner* inner) {
  auto outer = std::make_unique<Outer>();
  outer->tensor = inner->tensor;
  outer->manager = inner;
  outer->deleter = [](Outer* self) {
    auto* managed = static_cast<Inner*>(self->manager);
    if (managed->deleter != nullptr) managed->deleter(managed);
    delete self;
  };
  return outer;
}

nb::object toCapsule(const Array& array, std::optional<uintptr_t> stream, bool isVersioned, bool isCopy) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the protocol passes a stream as an integer
  void* handle = reinterpret_cast<void*>(stream.value_or(0));
  const LaunchContext consumer = stream ? LaunchContext::cuda(array.device, handle) : contextOf(array.device);
  DLManagedTensorVersioned* tensor = io::toDlpack(array.values, consumer);
  if (isCopy) tensor->flags |= DLManagedTensorVersioned::kCopied;
  return isVersioned ? capsuleOf(tensor) : capsuleOf(adapted<DLManagedTensor>(tensor).release());
}

Array fromCapsule(nb::handle capsule) {
  auto* tensor = tensorIn<DLManagedTensorVersioned>(capsule.ptr());
  std::unique_ptr<DLManagedTensorVersioned> adapter;
  if (auto* old = tensorIn<DLManagedTensor>(capsule.ptr())) {
    adapter = adapted<DLManagedTensorVersioned>(old);
    adapter->major = 1;
    tensor = adapter.get();
  }
  if (tensor == nullptr) throw nb::type_error("__dlpack__ gave no DLPack capsule, or one that was used");
  const int device = tensor->major == 1 && tensor->tensor.isOnDevice() ? tensor->tensor.device : kCpu;
  Array array{io::fromDlpack(tensor), device};
  PyCapsule_SetName(capsule.ptr(), adapter.release() != nullptr ? "used_dltensor" : "used_dltensor_versioned");
  return array;
}

}  // namespace

void bindDlpack(nb::module_& module) {
  module.def("to_capsule", toCapsule, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("from_capsule", fromCapsule);
  module.def("stream_of", [](int device) { return reinterpret_cast<uintptr_t>(LaunchContext::cuda(device).stream()); });
}

}  // namespace tandem::python
