#include "ops/helpers/registry.h"

#include "array/DeviceBackend.h"
#include "array/fail.h"

namespace tandem::internal {

const void* findKernel(const LaunchContext& context, const std::type_info& name) {
  const void* kernel =
      context.isCpu()
          ? RegisteredKernel::find(name)
          : reinterpret_cast<decltype(&tnd_find_device_kernel)>(deviceBackendSymbol("tnd_find_device_kernel"))(name);
  if (kernel == nullptr)
    fail(Status::KERNEL_FAILURE, "no ", context.isCpu() ? "CPU" : "CUDA", " kernel is registered for ", name.name());
  return kernel;
}

}  // namespace tandem::internal
