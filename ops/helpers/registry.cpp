#include "ops/helpers/registry.h"

#include "array/DeviceBackend.h"
#include "array/fail.h"

namespace tandem::internal {

const void* findKernel(const LaunchContext& context, const KernelId& id) {
  if (id.own() != nullptr && !context.isCpu()) {
    const std::string_view kind = deviceBackend().kind();
    if (const void* kernel = id.own()(kind)) return kernel;
    fail(Status::DEVICE_ERROR,
         kind == "cuda" ? "its formula was built for the emulator, and this is a real device"
                        : "its formula was built by nvcc, and this device is the emulator",
         ": ", kind == "cuda" ? "remove" : "add", " EMULATED in tandem_add_kernels");
  }
  const std::type_info& name = id.name();
  const void* kernel =
      context.isCpu()
          ? RegisteredKernel::find(name)
          : reinterpret_cast<decltype(&tnd_find_device_kernel)>(deviceBackendSymbol("tnd_find_device_kernel"))(name);
  if (kernel == nullptr)
    fail(Status::KERNEL_FAILURE, "no ", context.isCpu() ? "CPU" : "CUDA", " kernel is registered for ", name.name());
  return kernel;
}

}  // namespace tandem::internal
