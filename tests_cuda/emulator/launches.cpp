// Launches, and the texts of their faults.
#include <string_view>

#include "array/threadContext.h"
#include "tests_cuda/emulator/Machine.h"
#include "tests_cuda/emulator/grid.h"

using namespace tandem::emulator;

namespace {

bool isValid(const cudaLaunchConfig_t& config) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  const uint64_t threads = uint64_t{block.x} * block.y * block.z;
  return threads >= 1 && threads <= 1024 && block.z <= 64 && grid.x - 1 < 0x7fffffffU && grid.y - 1 < 65535 &&
         grid.z - 1 < 65535;
}

// In the text of a launch, the kernel ends at the first comma that is in no brackets.
std::string_view kernelIn(std::string_view launch) {
  size_t end = 0;
  for (int depth = 0; end < launch.size() && (depth > 0 || launch[end] != ','); ++end)
    depth += launch[end] == '<' || launch[end] == '(' ? 1 : launch[end] == '>' || launch[end] == ')' ? -1 : 0;
  return launch.substr(0, end);
}

std::string describe(const char* launch) {
  // A formula is launched through a parameter that is just called `kernel`.
  std::string text =
      launch != nullptr && kernelIn(launch) != "kernel" ? "the kernel " + std::string(kernelIn(launch)) : "a kernel";
  if (const char* op = tandem::internal::runningOpName()) text.append(" of the op ").append(op);
  return text;
}

}  // namespace

inline namespace emulated {

cudaError_t allowDynamicSharedMemory(int bytes) {
  return call([&] {
    if (bytes < 0 || std::cmp_greater(bytes, kMostSharedBytes)) return cudaErrorInvalidValue;
    machine.maxDynamicSharedBytes = std::max<size_t>(machine.maxDynamicSharedBytes, bytes);
    return cudaSuccess;
  });
}

cudaError_t queueKernel(const cudaLaunchConfig_t& config, std::function<void()> thread, const char* name,
                        std::initializer_list<const volatile void*> pointers) {
  cudaStream_t stream = config.stream;
  return callOn(stream, [&] {
    if (!isValid(config)) return cudaErrorInvalidConfiguration;
    if (config.dynamicSmemBytes > machine.maxDynamicSharedBytes) return cudaErrorInvalidValue;
    if (stream->device != currentDevice) return cudaErrorInvalidResourceHandle;
    // Here a kernel could follow a pointer to host memory, and would then fail only on a GPU.
    for (int position = 0; const volatile void* argument : pointers) {
      const auto* pointer = const_cast<const void*>(argument);
      ++position;
      if (name == nullptr || pointer == nullptr || machine.isOnDevice(stream->device, pointer, 0) ||
          machine.pinned.holds(pointer, 0))
        continue;
      badPointerText = "argument " + std::to_string(position) + " of " + describe(name) + " is not in device memory";
      return cudaErrorInvalidDevicePointer;
    }
    if (machine.isDry) return cudaSuccess;
    return defer(stream,
                 [config, stream, thread = std::move(thread), isUsers = name != nullptr, kernel = describe(name)] {
                   if (machine.fault != cudaSuccess) return;
                   ++machine.usage.kernelsRun;
                   const char* fault = runGrid(config, thread, isUsers);
                   const bool staysInBounds = machine.pools[stream->device].memory.guardsAreIntact();
                   if (fault == nullptr && staysInBounds) return;
                   machine.fault = staysInBounds ? cudaErrorLaunchFailure : cudaErrorIllegalAddress;
                   machine.faultText = kernel + ' ' + (staysInBounds ? fault : "wrote out of bounds");
                 });
  });
}

}  // namespace emulated
