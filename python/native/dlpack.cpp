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

bool isAligned(const DLTensor& tensor) {
  return tensor.bits < 16 || (reinterpret_cast<uintptr_t>(tensor.data) + tensor.byteOffset) % (tensor.bits / 8) == 0;
}

// The elements are read as rows of bytes.
NDArray alignedCopyOf(const DLManagedTensorVersioned& managed) {
  DLManagedTensorVersioned part = managed;
  part.deleter = nullptr;
  // Moved to an aligned address, it is checked and described, and never read.
  const int size = managed.tensor.bits / 8;
  part.tensor.byteOffset += size - (reinterpret_cast<uintptr_t>(part.tensor.data) + part.tensor.byteOffset) % size;
  const ShapeInfo info = io::fromDlpack(&part).info();
  Shape extents = info.extents();
  Shape strides = info.strides();
  for (int64_t& stride : strides) stride *= size;
  extents.push_back(size);
  strides.push_back(1);
  part.tensor = {
      managed.tensor.data, managed.tensor.deviceType, managed.tensor.device,    info.rank() + 1, DLTensor::UINT, 8, 1,
      extents.begin(),     strides.begin(),           managed.tensor.byteOffset};
  const LaunchContext::Scope scope(contextOf(managed.tensor.isOnDevice() ? managed.tensor.device : kCpu));
  return {io::fromDlpack(&part).dup('c').dataBuffer(), ShapeInfo(info.dataType(), info.extents())};
}

Array fromCapsule(nb::handle capsule, bool mayCopy) {
  auto* tensor = tensorIn<DLManagedTensorVersioned>(capsule.ptr());
  std::unique_ptr<DLManagedTensorVersioned> adapter;
  if (auto* old = tensorIn<DLManagedTensor>(capsule.ptr())) {
    adapter = adapted<DLManagedTensorVersioned>(old);
    adapter->major = 1;
    // The old form cannot say that its memory may be written, and JAX's may not.
    adapter->flags = DLManagedTensorVersioned::kReadOnly;
    tensor = adapter.get();
  }
  if (tensor == nullptr) throw nb::type_error("__dlpack__ gave no DLPack capsule, or one that was used");
  const int device = tensor->major == 1 && tensor->tensor.isOnDevice() ? tensor->tensor.device : kCpu;
  if (mayCopy && tensor->major == 1 && !isAligned(tensor->tensor)) return {alignedCopyOf(*tensor), device};
  Array array{io::fromDlpack(tensor), device};
  PyCapsule_SetName(capsule.ptr(), adapter.release() != nullptr ? "used_dltensor" : "used_dltensor_versioned");
  return array;
}

}  // namespace

void bindDlpack(nb::module_& module) {
  module.def("to_capsule", toCapsule, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("from_capsule", fromCapsule);
  module.def("address_in", [](nb::handle capsule) {
    const auto* managed = tensorIn<DLManagedTensorVersioned>(capsule.ptr());
    if (managed == nullptr) throw nb::type_error("it is no DLPack capsule, or one that was used");
    return reinterpret_cast<uintptr_t>(managed->tensor.data);
  });
}

}  // namespace tandem::python
