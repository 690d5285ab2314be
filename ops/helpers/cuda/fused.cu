// Fused loops on a device: one generated kernel for each.
#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "array/cuda/runtime.h"
#include "array/fail.h"
#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/cuda/RuntimeKernel.h"
#include "ops/helpers/cuda/fusedSource.h"
#include "ops/helpers/registry.h"

#ifndef TND_CUDA_EMULATOR
#include <cuda.h>
#endif

namespace tandem::internal::cuda {
namespace {

// A kernel's parameters have at most 4 KiB.
constexpr size_t kMostWords = 512;

class DeviceFusedKernel final : public FusedKernel {
 public:
  DeviceFusedKernel(const FusedLoop& loop, const FusedSource& source, int device)
      : kernel_(RuntimeKernel::of(source.code, device)), items_(source.items), scalarCount_(loop.scalars.size()) {
    for (const auto* operands : {&loop.inputs, &loop.outputs}) {
      for (const FusedLoop::Operand& operand : *operands)
        alignments_.push_back(operand.strides[0] == 1 ? std::min(source.lanes * sizeOf(loop.types[operand.value]), 16)
                                                      : 1);
    }
  }

  void run(const LaunchContext& context, Arguments arguments,
           const std::function<void(InputSource&)>& /*reduce*/) const override {
    std::vector<uint64_t> words;
    words.reserve(alignments_.size() + scalarCount_ + 1);
    bool isAligned = true;
    for (size_t i = 0; i < alignments_.size(); ++i) {
      words.push_back(reinterpret_cast<uintptr_t>(arguments.data[i]));
      isAligned &= words.back() % alignments_[i] == 0;
    }
    words.insert(words.end(), arguments.scalars, arguments.scalars + scalarCount_);
    words.push_back(isAligned ? 1 : 0);
    kernel_->launch(context, blocksFor(context, ceilDiv(items_, kBlockThreads)), words);
  }

 private:
  std::shared_ptr<const RuntimeKernel> kernel_;
  int64_t items_;
  size_t scalarCount_;
  std::vector<int> alignments_;
};

void fuseOnDevice(const LaunchContext& context, const FuseParams& params) {
  const FusedLoop& loop = params.loop;
  if (loop.inputs.size() + loop.outputs.size() + loop.scalars.size() >= kMostWords)
    fail(Status::DEVICE_ERROR, "a fused loop has more operands than a kernel can take");
  params.kernel = std::make_unique<DeviceFusedKernel>(loop, FusedSource(loop), context.device());
}

#ifndef TND_CUDA_EMULATOR
// The runtime has loaded the driver, so nothing links to that.
template <class Function, class... Arguments>
CUresult callDriver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  auto* const function = driver != nullptr ? reinterpret_cast<Function*>(dlsym(driver, name)) : nullptr;
  return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
}
#define TND_DRIVER(function, ...) callDriver<decltype(function)>(#function, __VA_ARGS__)

class LoadedKernel final : public RuntimeKernel {
 public:
  LoadedKernel(const std::string& image, int device) : device_(device) {
    const DeviceScope scope(device);
    check(cudaFree(nullptr), "start the device");
    CUresult result = TND_DRIVER(cuModuleLoadData, &module_, image.data());
    if (result == CUDA_SUCCESS) result = TND_DRIVER(cuModuleGetFunction, &function_, module_, "fused");
    if (result != CUDA_SUCCESS)
      fail(Status::DEVICE_ERROR, "the driver cannot load a compiled kernel: error ", int{result});
  }

  // Launches of it may still be queued.
  ~LoadedKernel() override {
    try {
      const DeviceScope scope(device_);
      if (cudaDeviceSynchronize() == cudaSuccess) TND_DRIVER(cuModuleUnload, module_);
    } catch (const Error&) {
      // The process is ending, or the device is lost.
    }
  }

  void launch(const LaunchContext& context, unsigned blocks, List<uint64_t> words) const override {
    static auto* const launchKernel = reinterpret_cast<decltype(&cuLaunchKernel)>(
        dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), "cuLaunchKernel"));
    void* parameters[] = {const_cast<uint64_t*>(words.data())};
    if (const CUresult result =
            launchKernel(function_, blocks, 1, 1, kBlockThreads, 1, 1, 0, streamOf(context), parameters, nullptr);
        result != CUDA_SUCCESS)
      fail(Status::KERNEL_FAILURE, "cannot launch a compiled kernel: error ", int{result});
    detail::countLaunch();
  }

 private:
  int device_;
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
};
#endif

}  // namespace

#ifndef TND_CUDA_EMULATOR
std::shared_ptr<const RuntimeKernel> loadRuntimeKernel(const std::string& source, int device) {
  int major = 0;
  int minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), "query the device");
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), "query the device");
  return std::make_shared<LoadedKernel>(machineCodeOf(source, 10 * major + minor), device);
}
#endif

// Unloading a kernel waits for the device, so those that no function has any more are dropped only when there are many.
std::shared_ptr<const RuntimeKernel> RuntimeKernel::of(const std::string& source, int device) {
  constexpr size_t kMostKept = 1024;
  static std::mutex mutex;
  static auto* const loaded = new std::map<std::pair<int, std::string>, std::shared_ptr<const RuntimeKernel>>;
  const std::scoped_lock lock(mutex);
  if (const auto found = loaded->find({device, source}); found != loaded->end()) return found->second;
  if (loaded->size() >= kMostKept)
    std::erase_if(*loaded, [](const auto& entry) { return entry.second.use_count() == 1; });
  return loaded->emplace(std::pair(device, source), loadRuntimeKernel(source, device)).first->second;
}

TND_REGISTER_KERNEL(FuseParams, fuseOnDevice);

}  // namespace tandem::internal::cuda
