// The registry of kernels. A kernel is a function of a context and a struct of parameters from params/. The file that
// defines it for a back end registers it, so adding one edits no shared table and rebuilds no other kernel.
#pragma once

#include <tandem/array/LaunchContext.h>

#include "ops/helpers/KernelId.h"

namespace tandem::internal {

/// An entry of a registry. libtandem and the device's library each have a list of their own, as `first` is hidden.
class [[gnu::visibility("hidden")]] RegisteredKernel {
 public:
  template <class Params>
  RegisteredKernel(const std::type_info& name, void (*function)(const LaunchContext&, const Params&)) noexcept
      : name_(name), function_(reinterpret_cast<void (*)()>(function)), next_(first) {
    first = this;
  }

  /// Makes an entry that is in no list, for a user's formula.
  template <class Params>
  explicit RegisteredKernel(void (*function)(const LaunchContext&, const Params&)) noexcept
      : name_(typeid(Params)), function_(reinterpret_cast<void (*)()>(function)), next_(nullptr) {}

  /// Returns this library's kernel of that name, or null.
  static const RegisteredKernel* find(const std::type_info& name) {
    const RegisteredKernel* kernel = first;
    while (kernel != nullptr && kernel->name_ != name) kernel = kernel->next_;
    return kernel;
  }

  template <class Params>
  void run(const LaunchContext& context, const Params& params) const {
    reinterpret_cast<void (*)(const LaunchContext&, const Params&)>(function_)(context, params);
  }

 private:
  static inline const RegisteredKernel* first = nullptr;

  const std::type_info& name_;
  void (*function_)();
  const RegisteredKernel* next_;
};

/// Returns the kernel of the context's back end. Throws KERNEL_FAILURE if it has none of that name.
TND_API const void* findKernel(const LaunchContext& context, const KernelId& id);

/// Runs a kernel on the context's back end; a device only queues it. Its arrays must have been prepared there.
template <class Params>
void runKernel(const LaunchContext& context, const Params& params, const KernelId& id = kernelId<Params>) {
  const void* kernel =
      id.lookUp(context.isCpu() ? KernelId::kCpuSlot : KernelId::kDeviceSlot, [&] { return findKernel(context, id); });
  static_cast<const RegisteredKernel*>(kernel)->run(context, params);
}

}  // namespace tandem::internal

/// Registers `function` under the name of a type, which is usually that of its parameters.
#define TND_REGISTER_KERNEL(Name, function) \
  static const ::tandem::internal::RegisteredKernel kRegistered##Name(typeid(Name), function)

/// Returns a RegisteredKernel of a device's library, or null. DeviceBackend::kVersion covers this entry point too.
extern "C" TND_API const void* tnd_find_device_kernel(const std::type_info& name);
