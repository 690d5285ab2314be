#include <dlfcn.h>

#include <mutex>
#include <vector>

#include "array/cuda/Uploader.h"
#include "array/cuda/runtime.h"
#include "array/fail.h"

namespace tandem::internal::cuda {
namespace {

int countDevices() {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) fail(Status::DEVICE_ERROR, "CUDA is unavailable: no NVIDIA driver (libcuda.so.1) is installed");
  if (driver / 1000 < CUDART_VERSION / 1000) {
    fail(Status::DEVICE_ERROR, "CUDA is unavailable: the NVIDIA driver supports CUDA ", driver / 1000,
         ", but this back end needs ", CUDART_VERSION / 1000);
  }
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a CUDA device");
  return count;
}

// A function of the driver, which the runtime has loaded; null if there is no driver.
template <class Function>
Function* driverFunction(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  return driver != nullptr ? reinterpret_cast<Function*>(dlsym(driver, name)) : nullptr;
}

// What the library keeps for one device, from its first use to the end of the process.
struct Device {
  std::once_flag started;
  cudaStream_t stream = nullptr;
  cudaMemPool_t pool = nullptr;
  int multiprocessors = 0;
  Uploader uploader;

  void start(int number) {
    const DeviceScope scope(number);
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, number), "query the device");
    // The pool is our own, so that its settings do not touch other users of the device. It keeps up to half the card.
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = number;
    check(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
    size_t available = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "query the device's memory");
    uint64_t kept = total / 2;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "configure the memory pool");
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  }
};

class CudaBackend final : public DeviceBackend {
 public:
  static CudaBackend& instance() {
    static auto* const backend = new CudaBackend;
    return *backend;
  }

  Device& device(int number) {
    std::call_once(devices_[number].started, &Device::start, &devices_[number], number);
    return devices_[number];
  }

  int deviceCount() override { return static_cast<int>(devices_.size()); }

  LaunchContext::DeviceInfo deviceInfo(int number) override {
    const DeviceScope scope(number);
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, number), "query the device");
    size_t available = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "query the device's memory");
    return {properties.name, static_cast<int64_t>(available), static_cast<int64_t>(total)};
  }

  void* defaultStream(int number) override { return device(number).stream; }

  uint64_t streamId(const LaunchContext& context) override {
    const DeviceScope scope(context.device());
    unsigned long long id = 0;
    check(cudaStreamGetId(streamOf(context), &id), "identify the stream");
    return id;
  }

  void runOn(const LaunchContext& context, const std::function<void()>& launches) override {
    const DeviceScope scope(context.device());
    launches();
  }

  void* allocate(const LaunchContext& context, int64_t bytes) override {
    const DeviceScope scope(context.device());
    cudaMemPool_t pool = device(context.device()).pool;
    void* memory = nullptr;
    cudaError_t result = cudaMallocFromPoolAsync(&memory, bytes, pool, streamOf(context));
    if (result == cudaErrorMemoryAllocation) {
      // Frees that are still queued, on any stream, may make room.
      cudaGetLastError();
      check(cudaDeviceSynchronize(), "wait for the device");
      check(cudaMemPoolTrimTo(pool, 0), "trim the memory pool");
      result = cudaMallocFromPoolAsync(&memory, bytes, pool, streamOf(context));
    }
    if (result != cudaSuccess) check(result, text("allocate ", bytes, " bytes on cuda:", context.device()).c_str());
    return memory;
  }

  void release(const LaunchContext& context, void* memory) override {
    const DeviceScope scope(context.device());
    check(cudaFreeAsync(memory, streamOf(context)), "free device memory");
  }

  void upload(const LaunchContext& context, void* to, const void* host, int64_t bytes) override {
    const DeviceScope scope(context.device());
    device(context.device()).uploader.upload(streamOf(context), to, host, bytes);
  }

  void download(const LaunchContext& context, void* host, const void* from, int64_t bytes) override {
    const DeviceScope scope(context.device());
    check(cudaMemcpyAsync(host, from, bytes, cudaMemcpyDeviceToHost, streamOf(context)), "copy to the host");
    synchronize(context);
  }

  void* recordEvent(const LaunchContext& context) override {
    const DeviceScope scope(context.device());
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    const cudaError_t result = cudaEventRecord(event, streamOf(context));
    if (result != cudaSuccess) cudaEventDestroy(event);
    check(result, "record an event");
    return event;
  }

  void waitForEvent(const LaunchContext& context, void* event) override {
    const DeviceScope scope(context.device());
    check(cudaStreamWaitEvent(streamOf(context), static_cast<cudaEvent_t>(event), 0), "order two streams");
  }

  void destroyEvent(void* event) noexcept override { cudaEventDestroy(static_cast<cudaEvent_t>(event)); }

  void synchronize(const LaunchContext& context) override {
    const DeviceScope scope(context.device());
    check(cudaStreamSynchronize(streamOf(context)), "finish the work on a stream");
  }

  void synchronizeDevice(int index) override {
    const DeviceScope scope(index);
    check(cudaDeviceSynchronize(), "wait for the device");
  }

 private:
  CudaBackend() : devices_(countDevices()) {}

  std::vector<Device> devices_;
};

}  // namespace

void check(cudaError_t result, const char* action, Status status) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // Reported here, it must not be found again by a later call.
  fail(result == cudaErrorMemoryAllocation ? Status::OUT_OF_MEMORY : status, "cannot ", action, ": ",
       cudaGetErrorString(result));
}

DeviceScope::DeviceScope(int device) : device_(device) {
  check(cudaGetDevice(&outer_), "find the current device");
  if (outer_ == device) return;
  static const auto getContext = driverFunction<int(void**)>("cuCtxGetCurrent");
  void* context = nullptr;
  outerHadContext_ = getContext == nullptr || getContext(&context) != 0 || context != nullptr;
  check(cudaSetDevice(device), "select the device");
}

// A thread that never chose a device is said to be on device 0, and selecting that one would start a context on it.
DeviceScope::~DeviceScope() {
  if (outer_ == device_) return;
  static const auto setContext = driverFunction<int(void*)>("cuCtxSetCurrent");
  if (outerHadContext_ || setContext == nullptr) {
    cudaSetDevice(outer_);
  } else {
    setContext(nullptr);
  }
}

DeviceBackend& backend() { return CudaBackend::instance(); }

int multiprocessorCount(const LaunchContext& context) {
  return CudaBackend::instance().device(context.device()).multiprocessors;
}

}  // namespace tandem::internal::cuda

tandem::internal::DeviceBackend* tnd_device_backend(int version) {
  return version == tandem::internal::DeviceBackend::kVersion ? &tandem::internal::cuda::backend() : nullptr;
}
