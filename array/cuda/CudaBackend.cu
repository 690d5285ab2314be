#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "array/cuda/Allocator.h"
#include "array/cuda/GraphResources.h"
#include "array/cuda/PinnedRing.h"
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
#ifdef TND_CUDA_EMULATOR
  return reinterpret_cast<Function*>(emulatedDriverFunction(name));
#else
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  return driver != nullptr ? reinterpret_cast<Function*>(dlsym(driver, name)) : nullptr;
#endif
}

cudaStream_t createStream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return stream;
}

// What the library keeps for one device, from its first use to the end of the process.
struct Device {
  explicit Device(int number) : allocator(number) {
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, number), "query the device");
    size_t available = 0;
    check(cudaMemGetInfo(&available, &totalBytes), "query the device's memory");
    std::ranges::generate(services, createStream);
  }

  cudaStream_t stream = createStream();
  std::array<cudaStream_t, 3> services{};
  // Each is created when it is first handed out.
  std::array<std::atomic<cudaStream_t>, 32> pooled{};
  size_t nextPooled = 0;
  int multiprocessors = 0;
  size_t totalBytes = 0;
  Allocator allocator;
  PinnedRing uploads;
  PinnedRing downloads;
};

class CudaBackend final : public DeviceBackend {
 public:
  static CudaBackend& instance() {
    static auto* const backend = new CudaBackend;
    return *backend;
  }

  Device& device(int number) {
    if (Device* started = devices_[number].load(std::memory_order_acquire)) return *started;
    const std::scoped_lock lock(starting_);
    const DeviceScope scope(number);
    if (devices_[number] == nullptr) devices_[number] = new Device(number);
    return *devices_[number];
  }

#ifdef TND_CUDA_EMULATOR
  std::string_view kind() override { return "emulator"; }
#else
  std::string_view kind() override { return "cuda"; }
#endif
  int deviceCount() override { return static_cast<int>(devices_.size()); }
  int multiprocessorCount(int number) override { return device(number).multiprocessors; }

  LaunchContext::DeviceInfo deviceInfo(int number) override {
    const DeviceScope scope(number);
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, number), "query the device");
    size_t available = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "query the device's memory");
    return {properties.name, static_cast<int64_t>(available), static_cast<int64_t>(total)};
  }

  int64_t totalBytes(int number) override { return static_cast<int64_t>(device(number).totalBytes); }

  LaunchContext::MemoryStats memoryStats(int number) override {
    const DeviceScope scope(number);
    return device(number).allocator.stats();
  }

  void resetPeakMemory(int number) override { device(number).allocator.resetPeak(); }

  void trimMemory(int number) override {
    // Starting a device that has not been used would take memory.
    if (devices_[number] == nullptr) return;
    const DeviceScope scope(number);
    device(number).allocator.trim();
  }

  void* defaultStream(int number) override { return device(number).stream; }
  void* serviceStream(int number, Service service) override {
    return device(number).services[static_cast<int>(service)];
  }

  void* pooledStream(int number) override {
    Device& on = device(number);
    const std::scoped_lock lock(starting_);
    const DeviceScope scope(number);
    std::atomic<cudaStream_t>& stream = on.pooled[on.nextPooled++ % on.pooled.size()];
    if (stream == nullptr) stream = createStream();
    return stream;
  }

  bool ownsStream(const LaunchContext& context) override {
    const Device& on = device(context.device());
    const auto matches = [&](cudaStream_t stream) { return stream != nullptr && stream == streamOf(context); };
    return matches(on.stream) || std::ranges::any_of(on.services, matches) || std::ranges::any_of(on.pooled, matches);
  }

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

  uint64_t captureId(const LaunchContext& context) override {
    const DeviceScope scope(context.device());
    cudaStreamCaptureStatus status{};
    unsigned long long id = 0;
    check(cudaStreamGetCaptureInfo(streamOf(context), &status, &id), "query the stream's capture");
    if (status == cudaStreamCaptureStatusInvalidated)
      fail(Status::DEVICE_ERROR, "the stream's capture of a CUDA graph has failed: end it with cudaStreamEndCapture");
    return status == cudaStreamCaptureStatusActive ? id + 1 : 0;
  }

  void keepWithGraph(const LaunchContext& context, std::function<void()> release) override {
    const DeviceScope scope(context.device());
    graphResources_.keep(streamOf(context), std::move(release));
  }

  void releaseDestroyedGraphs() override { graphResources_.releaseDestroyed(); }

  void* allocate(const LaunchContext& context, int64_t bytes) override {
    void* memory = nullptr;
    while (memory == nullptr) {
      try {
        outsideGraphs(context, [&](Device& on, cudaStream_t stream) { memory = on.allocator.allocate(stream, bytes); });
      } catch (const Error& error) {
        const bool mayFit = error.status() == Status::OUT_OF_MEMORY && bytes <= totalBytes(context.device());
        if (!mayFit || evictCopies(context.device(), bytes) == 0) throw;
      }
    }
    return memory;
  }

  void release(const LaunchContext& context, void* memory) override {
    const DeviceScope scope(context.device());
    if (!isCaptured(context)) return device(context.device()).allocator.release(streamOf(context), memory);
    keepWithGraph(context, [this, memory, number = context.device()] { release(LaunchContext::cuda(number), memory); });
  }

  void upload(const LaunchContext& context, void* to, const void* host, int64_t bytes) override {
    outsideGraphs(context, [&](Device& on, cudaStream_t stream) { on.uploads.upload(stream, to, host, bytes); });
  }

  void uploadRuns(const LaunchContext& context, void* to, List<Run> runs, List<std::byte> host) override {
    outsideGraphs(context, [&](Device& /*on*/, cudaStream_t stream) {
      cuda::uploadRuns(LaunchContext::cuda(context.device(), stream), to, runs, host);
    });
  }

  void download(const LaunchContext& context, void* host, const void* from, int64_t bytes) override {
    const DeviceScope scope(context.device());
    // The driver has pinned memory of its own for a short copy.
    const bool isShort = bytes <= 64 << 10;
    if (isShort)
      check(cudaMemcpyAsync(host, from, bytes, cudaMemcpyDeviceToHost, streamOf(context)), "copy to the host");
    // The ring is not held while kernels run, as other threads' results may be ready.
    synchronize(context);
    if (isShort) return;
    Device& on = device(context.device());
    on.downloads.download(on.services[static_cast<int>(Service::DOWNLOADS)], host, from, bytes);
  }

  void copyFromPeer(const LaunchContext& context, void* to, int peer, const void* from, int64_t bytes) override {
    device(peer).allocator.shareWith(context.device());
    const DeviceScope scope(context.device());
    check(cudaMemcpyPeerAsync(to, context.device(), from, peer, bytes, streamOf(context)), "copy between devices");
  }

  void* recordEvent(const LaunchContext& context, bool isTimed) override {
    const DeviceScope scope(context.device());
    return newEvent(isTimed, [&](cudaEvent_t event) { return cudaEventRecord(event, streamOf(context)); });
  }

  void* recordDeviceEvent(int number) override {
    static const auto getContext = driverFunction<int(void**)>("cuCtxGetCurrent");
    static const auto record = driverFunction<int(void*, cudaEvent_t)>("cuCtxRecordEvent");
    const DeviceScope scope(number);
    return newEvent(false, [&](cudaEvent_t event) {
      void* context = nullptr;
      if (record != nullptr && getContext(&context) == 0 && record(context, event) == 0) return cudaSuccess;
      // An event that was never recorded holds nothing up.
      return cudaDeviceSynchronize();
    });
  }

  double secondsBetween(int number, void* first, void* second) override {
    const DeviceScope scope(number);
    synchronizeEvent(number, first);
    synchronizeEvent(number, second);
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, static_cast<cudaEvent_t>(first), static_cast<cudaEvent_t>(second)),
          "time two events");
    return milliseconds / 1e3;
  }

  void waitForEvent(const LaunchContext& context, void* event) override {
    const DeviceScope scope(context.device());
    check(cudaStreamWaitEvent(streamOf(context), static_cast<cudaEvent_t>(event), 0), "order two streams");
  }

  void synchronizeEvent(int number, void* event) override {
    const DeviceScope scope(number);
    check(cudaEventSynchronize(static_cast<cudaEvent_t>(event)), "wait for an event");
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

  template <class Record>
  static cudaEvent_t newEvent(bool isTimed, const Record& record) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, isTimed ? cudaEventDefault : cudaEventDisableTiming), "create an event");
    const cudaError_t result = record(event);
    if (result != cudaSuccess) cudaEventDestroy(event);
    check(result, "record an event");
    return event;
  }

  bool isCaptured(const LaunchContext& context) {
    if (streamOf(context) == device(context.device()).stream) return false;
    cudaStreamCaptureStatus status{};
    check(cudaStreamGetCaptureInfo(streamOf(context), &status), "query the stream's capture");
    return status != cudaStreamCaptureStatusNone;
  }

  // For work that is done once, and not at each launch of a graph: during a capture it is finished on our own stream.
  template <class Work>
  void outsideGraphs(const LaunchContext& context, const Work& work) {
    const DeviceScope scope(context.device());
    Device& on = device(context.device());
    if (!isCaptured(context)) return work(on, streamOf(context));
    work(on, on.stream);
    check(cudaStreamSynchronize(on.stream), "finish the work on a stream");
  }

  std::vector<std::atomic<Device*>> devices_;
  std::mutex starting_;
  GraphResources graphResources_;
};

}  // namespace

DeviceScope::DeviceScope(int device) : device_(device) {
  check(cudaGetDevice(&outer_), "find the current device");
  if (outer_ != device) {
    static const auto getContext = driverFunction<int(void**)>("cuCtxGetCurrent");
    void* context = nullptr;
    outerHadContext_ = getContext == nullptr || getContext(&context) != 0 || context != nullptr;
    check(cudaSetDevice(device), "select the device");
  }
  cudaThreadExchangeStreamCaptureMode(&captureMode_);
}

// A thread that never chose a device is said to be on device 0, and selecting that one would start a context on it.
DeviceScope::~DeviceScope() {
  cudaThreadExchangeStreamCaptureMode(&captureMode_);
  if (outer_ == device_) return;
  static const auto setContext = driverFunction<int(void*)>("cuCtxSetCurrent");
  if (outerHadContext_ || setContext == nullptr) {
    cudaSetDevice(outer_);
  } else {
    setContext(nullptr);
  }
}

DeviceBackend& backend() { return CudaBackend::instance(); }

}  // namespace tandem::internal::cuda

tandem::internal::DeviceBackend* tnd_device_backend(int version) {
  return version == tandem::internal::DeviceBackend::kVersion ? &tandem::internal::cuda::backend() : nullptr;
}
