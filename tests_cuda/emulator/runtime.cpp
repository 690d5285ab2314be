// The runtime's calls, but for those of graphs.
#include <utility>

#include "tests_cuda/emulator/Machine.h"
#include "tests_cuda/emulator/grid.h"

using namespace tandem::emulator;

namespace {

constexpr int kDevices = kCards.size();

cudaError_t allocate(void** memory, size_t bytes, DeviceMemory& from) {
  if (!allowsUnsafeCalls()) return spoilCaptures();
  *memory = machine.allocationsLeft-- > 0 ? from.allocate(bytes) : nullptr;
  return *memory != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

DeviceMemory& memoryOf(cudaStream_t stream) { return machine.pools[stream->device].memory; }

bool isValid(const cudaLaunchConfig_t& config) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  const uint64_t threads = uint64_t{block.x} * block.y * block.z;
  return threads >= 1 && threads <= 1024 && block.z <= 64 && grid.x - 1 < 0x7fffffffU && grid.y - 1 < 65535 &&
         grid.z - 1 < 65535 && config.dynamicSmemBytes == 0;
}

}  // namespace

/// For tests: lets only so many more allocations succeed. Gives what was left of the last limit, below 0 after a
/// failure.
extern "C" __attribute__((visibility("default"))) int64_t emulator_limit_allocations(int64_t count) {
  const std::scoped_lock lock(machine.mutex);
  return std::exchange(machine.allocationsLeft, count);
}

inline namespace emulated {

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess:
      return "no error";
    case cudaErrorInvalidValue:
      return "invalid argument";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorInvalidDevice:
      return "invalid device ordinal";
    case cudaErrorInvalidResourceHandle:
      return "invalid resource handle";
    case cudaErrorNotSupported:
      return "operation not supported";
    case cudaErrorStreamCaptureUnsupported:
      return "operation not permitted when stream is capturing";
    case cudaErrorStreamCaptureInvalidated:
      return "operation failed due to a previous error during capture";
    case cudaErrorStreamCaptureIsolation:
      return "a wait crosses the boundary of a capture";
    case cudaErrorIllegalAddress:
      return "a kernel wrote out of bounds";
    case cudaErrorLaunchFailure:
      return "a kernel's threads did not all reach a barrier or a shuffle";
    default:
      return "unknown error";
  }
}

cudaError_t cudaGetLastError() { return std::exchange(lastError, cudaSuccess); }

cudaError_t cudaDriverGetVersion(int* version) {
  return call([&] { *version = CUDART_VERSION; });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return call([&] { *count = kDevices; });
}

cudaError_t cudaGetDevice(int* device) {
  return call([&] { *device = currentDevice; });
}

cudaError_t cudaSetDevice(int device) {
  return call([&] {
    if (device < 0 || device >= kDevices) return cudaErrorInvalidDevice;
    currentDevice = device;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const Card card = kCards.at(device);
  return call(
      [&] { *value = attribute == cudaDevAttrMultiProcessorCount ? card.multiprocessors : int{card.hasPools}; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  return call([&] { *properties = {"Tandem's CUDA emulator"}; });
}

cudaError_t cudaDeviceSynchronize() {
  return call([] {
    if (!machine.captures.empty()) return spoilCaptures();
    for (const auto& stream : std::exchange(machine.destroyedStreams, {})) stream->runUntil(stream->queued());
    for (const auto& [handle, stream] : machine.streams) {
      if (stream->device == currentDevice) stream->runUntil(stream->queued());
    }
    return cudaSuccess;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&] { *stream = createStream(); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return callOn(stream, [&] {
    machine.destroyedStreams.push_back(machine.streams.extract(stream).mapped());
    return cudaSuccess;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return callOn(stream, [&] {
    if (stream->capture != nullptr) return spoilCaptures();
    *id = stream->id;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return callOn(stream, [&] {
    if (stream->capture != nullptr || !allowsUnsafeCalls()) return spoilCaptures();
    stream->runUntil(stream->queued());
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return callOn(stream, [&] {
    if (event->capture == 0 && stream->capture == nullptr) return defer(stream, [point = *event] { point.wait(); });
    // A stream that waits for an event of a capture joins that.
    for (cudaGraph_t capture : machine.captures) {
      if (capture->id == event->capture && stream->capture == nullptr) stream->capture = capture;
    }
    return stream->capture != nullptr && stream->capture->id == event->capture
               ? cudaSuccess
               : spoilCaptures(cudaErrorStreamCaptureIsolation);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&] { *event = new CUevent_st; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return callOn(stream, [&] {
    *event = {machine.streams.at(stream), stream->queued(), stream->capture != nullptr ? stream->capture->id : 0};
    return stream->device == currentDevice ? cudaSuccess : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] {
    if (event->capture != 0 || !allowsUnsafeCalls()) return spoilCaptures();
    event->wait();
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { delete event; });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  *total = DeviceMemory::kCapacity;
  return call([&] { *available = machine.pools[currentDevice].memory.available(); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call([&] {
    *pool = &machine.pools.at(properties->location.id);
    return kCards.at(properties->location.id).hasPools ? cudaSuccess : cudaErrorNotSupported;
  });
}

// The emulated pool keeps nothing, so it has nothing to configure or to trim.
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/, void* /*value*/) {
  return call([] {});
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*kept*/) {
  return call([] {});
}

cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return callOn(stream,
                [&] { return stream->capture != nullptr ? spoilCaptures() : allocate(memory, bytes, pool->memory); });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return callOn(stream, [&] {
    if (!kCards[stream->device].hasPools) return cudaErrorNotSupported;
    if (stream->capture != nullptr || !allowsUnsafeCalls()) return spoilCaptures();
    if (!memoryOf(stream).isAllocation(memory) || !machine.beingFreed.insert(memory).second)
      return cudaErrorInvalidValue;
    return defer(stream, [=] {
      memoryOf(stream).release(memory);
      machine.beingFreed.erase(memory);
    });
  });
}

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  return call([&] { return allocate(memory, bytes, machine.pools[currentDevice].memory); });
}

// It waits for nothing, as CUDA does not promise to.
cudaError_t cudaFree(void* memory) {
  return call([&] {
    if (!allowsUnsafeCalls()) return spoilCaptures();
    if (!machine.pools[currentDevice].memory.isAllocation(memory)) return cudaErrorInvalidValue;
    machine.pools[currentDevice].memory.release(memory);
    return cudaSuccess;
  });
}

cudaError_t cudaMallocHost(void** memory, size_t bytes) {
  return call([&] { *memory = machine.pinned.emplace_back(bytes).data(); });
}

// Both sides are read and written only when the stream gets there, which is the most that CUDA allows itself.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return callOn(stream, [&] {
    if (!memoryOf(stream).holds(kind == cudaMemcpyHostToDevice ? to : from, bytes)) return cudaErrorInvalidValue;
    return defer(stream, [=] {
      if (machine.fault == cudaSuccess) std::memcpy(to, from, bytes);
    });
  });
}

bool isDeviceMemory(cudaStream_t stream, const void* memory, size_t bytes) {
  const std::scoped_lock lock(machine.mutex);
  return machine.streams.contains(stream) && memoryOf(stream).holds(memory, bytes);
}

cudaError_t queueKernel(const cudaLaunchConfig_t& config, std::function<void()> thread) {
  cudaStream_t stream = config.stream;
  return callOn(stream, [&] {
    if (!isValid(config)) return cudaErrorInvalidConfiguration;
    if (stream->device != currentDevice) return cudaErrorInvalidResourceHandle;
    return defer(stream, [config, stream, thread = std::move(thread)] {
      if (machine.fault != cudaSuccess) return;
      if (!runGrid(config, thread)) machine.fault = cudaErrorLaunchFailure;
      if (!memoryOf(stream).guardsAreIntact()) machine.fault = cudaErrorIllegalAddress;
    });
  });
}

}  // namespace emulated
