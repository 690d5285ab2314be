#pragma once

#include <tandem/array/LaunchContext.h>
#include <tandem/array/List.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem::internal {

/// Work that has a stream of its own on each device, so that it holds up no stream that runs kernels.
enum class Service : uint8_t { UPLOADS, DOWNLOADS, RELEASES };

/// What libtandem needs of a device back end. The interface is private: a back end is built with the library, and
/// kVersion changes with any change here. Calls are thread-safe, and failures throw Error.
class DeviceBackend {
 public:
  static constexpr int kVersion = 10;

  /// "cuda" or "emulator": what a user's kernels must have been built for.
  virtual std::string_view kind() = 0;
  virtual int deviceCount() = 0;
  virtual int multiprocessorCount(int device) = 0;
  virtual LaunchContext::DeviceInfo deviceInfo(int device) = 0;
  virtual int64_t totalBytes(int device) = 0;
  virtual LaunchContext::MemoryStats memoryStats(int device) = 0;
  virtual void resetPeakMemory(int device) = 0;
  /// Waits for the device, and gives the pool's unused memory back to the driver.
  virtual void trimMemory(int device) = 0;

  virtual void* defaultStream(int device) = 0;
  virtual void* serviceStream(int device, Service service) = 0;
  /// The next of a fixed set of streams for users.
  virtual void* pooledStream(int device) = 0;
  /// Whether the stream is one of the above, which last as long as the process.
  virtual bool ownsStream(const LaunchContext& context) = 0;
  /// Unlike a stream's handle, this is never given to another stream.
  virtual uint64_t streamId(const LaunchContext& context) = 0;
  /// Calls `launches` with the context's device as the thread's current one.
  virtual void runOn(const LaunchContext& context, const std::function<void()>& launches) = 0;

  /// Tells apart the captures of CUDA graphs, and is 0 for a stream that is in none. While a stream is captured, its
  /// allocations and uploads are done at once, and what it frees stays with the graph.
  virtual uint64_t captureId(const LaunchContext& context) = 0;
  /// Has releaseDestroyedGraphs() call `release`, once the graph that the stream is capturing can run no more.
  virtual void keepWithGraph(const LaunchContext& context, std::function<void()> release) = 0;
  virtual void releaseDestroyedGraphs() = 0;

  /// Memory that is usable from this point of the stream on. It calls evictCopies() before it fails.
  virtual void* allocate(const LaunchContext& context, int64_t bytes) = 0;
  /// Frees memory once the stream reaches this point.
  virtual void release(const LaunchContext& context, void* memory) = 0;
  /// Queues a copy to the device. `host` may be changed or freed as soon as this returns.
  virtual void upload(const LaunchContext& context, void* device, const void* host, int64_t bytes) = 0;
  struct Run {
    int64_t onDevice;
    int32_t onHost;
    int32_t bytes;
  };
  /// The same for many short runs of bytes, whose places count from `device` and from the start of `host`.
  virtual void uploadRuns(const LaunchContext& context, void* device, List<Run> runs, List<std::byte> host) = 0;
  /// Queues a copy to the host and waits for it.
  virtual void download(const LaunchContext& context, void* host, const void* device, int64_t bytes) = 0;
  /// Queues a copy from another device to the context's.
  virtual void copyFromPeer(const LaunchContext& context, void* to, int peer, const void* from, int64_t bytes) = 0;

  /// A new event at this point of the stream.
  virtual void* recordEvent(const LaunchContext& context, bool isTimed) = 0;
  /// A new event that follows the work queued so far on all the device's streams. With a driver from before CUDA 12.5,
  /// the host waits for that work.
  virtual void* recordDeviceEvent(int device) = 0;
  /// Waits for two timed events of a device, and returns the time from the first to the second.
  virtual double secondsBetween(int device, void* first, void* second) = 0;
  /// Makes later work on the stream wait for the event. The host does not wait.
  virtual void waitForEvent(const LaunchContext& context, void* event) = 0;
  /// Makes the host wait for the event.
  virtual void synchronizeEvent(int device, void* event) = 0;
  virtual void destroyEvent(void* event) noexcept = 0;
  virtual void synchronize(const LaunchContext& context) = 0;
  /// Waits for all the device's streams.
  virtual void synchronizeDevice(int device) = 0;

 protected:
  ~DeviceBackend() = default;
};

/// The back end, loaded on first use. It is what TANDEM_CUDA_BACKEND names, or the emulator if the program has loaded
/// that, or else libtandem_cuda.so beside libtandem.so. Throws DEVICE_ERROR, with the reason, if there is none.
DeviceBackend& deviceBackend();
/// Another entry point of the same library, for the layers above this one.
void* deviceBackendSymbol(const char* name);

inline bool isDefaultStream(const LaunchContext& context) {
  return context.stream() == deviceBackend().defaultStream(context.device());
}

inline LaunchContext serviceContext(int device, Service service) {
  return LaunchContext::cuda(device, deviceBackend().serviceStream(device, service));
}

/// Frees a device's copies of buffers whose values are also on the host, from the least recently used on, until it has
/// freed `bytes` or there are no more. Returns what it freed.
TND_API int64_t evictCopies(int device, int64_t bytes);

/// Does DeviceBackend::download, and counts it.
TND_API void downloadBytes(const LaunchContext& context, void* host, const void* device, int64_t bytes);

/// Whether work on the context goes into a CUDA graph.
inline bool isCapturing(const LaunchContext& context) {
  return !context.isCpu() && !isDefaultStream(context) && deviceBackend().captureId(context) != 0;
}

/// The folders where pip may have put NVIDIA's libraries. The Python module fills it in as it is imported.
TND_API std::vector<std::string>& pythonPackageFolders();

}  // namespace tandem::internal

/// The entry point of a back end's library. It returns null if `version` is not its own kVersion, and throws Error if
/// it cannot start. The object lives as long as the process.
extern "C" TND_API tandem::internal::DeviceBackend* tnd_device_backend(int version);
