// The runtime's calls. A stream defers its work until something waits for it, and then does no more than was waited
// for, so a missing wait gives a wrong result. One lock covers everything, running kernels included.
#include <cuda_runtime.h>

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "tests_cuda/emulator/DeviceMemory.h"
#include "tests_cuda/emulator/grid.h"

struct CUstream_st {
  int device;
  unsigned long long id;
  std::deque<std::function<void()>> queue{};
  uint64_t done = 0;

  uint64_t queued() const { return done + queue.size(); }

  // Waits cannot form a cycle, as each is for work that was queued before it.
  void runUntil(uint64_t count) {
    while (done < count) {
      queue.front()();
      queue.pop_front();
      ++done;
    }
  }
};

struct CUevent_st {
  std::shared_ptr<CUstream_st> stream;
  uint64_t count = 0;

  void wait() const {
    if (stream) stream->runUntil(count);
  }
};

struct CUmemPoolHandle_st {
  tandem::emulator::DeviceMemory memory;
};

namespace {

constexpr int kDevices = 2;
// Few, so that small arrays already make kernels stride over their grids.
constexpr int kMultiprocessors = 2;
// A stream that nothing waits for must not hold memory for ever.
constexpr size_t kMaxDeferred = 1024;

struct Machine {
  std::mutex mutex;
  std::array<CUmemPoolHandle_st, kDevices> pools;
  std::map<cudaStream_t, std::shared_ptr<CUstream_st>> streams;
  std::vector<std::shared_ptr<CUstream_st>> destroyedStreams;
  std::array<cudaStream_t, kDevices> legacyStreams{};
  std::set<void*> beingFreed;
  std::deque<std::vector<std::byte>> pinned;
  unsigned long long nextStreamId = 1;
  int64_t allocationsLeft = INT64_MAX;
  // As on a GPU, a kernel's fault makes every later call fail.
  cudaError_t fault = cudaSuccess;
};

Machine& machine = *new Machine;
thread_local int currentDevice = 0;
thread_local cudaError_t lastError = cudaSuccess;

template <class Action>
cudaError_t call(const Action& action) {
  const std::scoped_lock lock(machine.mutex);
  cudaError_t result = machine.fault;
  if (result == cudaSuccess) {
    if constexpr (std::is_void_v<decltype(action())>) {
      action();
    } else {
      result = action();
    }
  }
  if (machine.fault != cudaSuccess) result = machine.fault;
  if (result != cudaSuccess) lastError = result;
  return result;
}

cudaStream_t createStream() {
  const auto created = std::make_shared<CUstream_st>(CUstream_st{currentDevice, machine.nextStreamId++});
  return machine.streams.emplace(created.get(), created).first->first;
}

// CUDA's handle 1 stands for the legacy default stream of the current device. It is replaced before the action runs.
template <class Action>
cudaError_t callOn(cudaStream_t& stream, const Action& action) {
  return call([&] {
    if (reinterpret_cast<uintptr_t>(stream) == 1) {
      cudaStream_t& legacy = machine.legacyStreams[currentDevice];
      stream = legacy = legacy != nullptr ? legacy : createStream();
    }
    return machine.streams.contains(stream) ? action() : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t defer(cudaStream_t stream, std::function<void()> work) {
  stream->queue.push_back(std::move(work));
  if (stream->queue.size() > kMaxDeferred) stream->runUntil(stream->done + 1);
  return cudaSuccess;
}

tandem::emulator::DeviceMemory& memoryOf(cudaStream_t stream) { return machine.pools[stream->device].memory; }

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
    case cudaErrorIllegalAddress:
      return "a kernel wrote out of bounds";
    case cudaErrorLaunchFailure:
      return "a kernel's threads did not all reach a barrier or a shuffle";
  }
  return "unknown error";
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

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*device*/) {
  return call([&] { *value = kMultiprocessors; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  return call([&] { *properties = {"Tandem's CUDA emulator"}; });
}

cudaError_t cudaDeviceSynchronize() {
  return call([] {
    for (const auto& stream : std::exchange(machine.destroyedStreams, {})) stream->runUntil(stream->queued());
    for (const auto& [handle, stream] : machine.streams) {
      if (stream->device == currentDevice) stream->runUntil(stream->queued());
    }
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
    *id = stream->id;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return callOn(stream, [&] {
    stream->runUntil(stream->queued());
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return callOn(stream, [&] { return defer(stream, [point = *event] { point.wait(); }); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&] { *event = new CUevent_st; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return callOn(stream, [&] {
    *event = {machine.streams.at(stream), stream->queued()};
    return stream->device == currentDevice ? cudaSuccess : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] { event->wait(); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { delete event; });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  *total = tandem::emulator::DeviceMemory::kCapacity;
  return call([&] { *available = machine.pools[currentDevice].memory.available(); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call([&] { *pool = &machine.pools.at(properties->location.id); });
}

// The emulated pool keeps nothing, so it has nothing to configure or to trim.
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/, void* /*value*/) {
  return call([] {});
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*kept*/) {
  return call([] {});
}

cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return callOn(stream, [&] {
    *memory = machine.allocationsLeft-- > 0 ? pool->memory.allocate(bytes) : nullptr;
    return *memory != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
  });
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  return callOn(stream, [&] {
    if (!memoryOf(stream).isAllocation(memory) || !machine.beingFreed.insert(memory).second)
      return cudaErrorInvalidValue;
    return defer(stream, [=] {
      memoryOf(stream).release(memory);
      machine.beingFreed.erase(memory);
    });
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
      if (!tandem::emulator::runGrid(config, thread)) machine.fault = cudaErrorLaunchFailure;
      if (!memoryOf(stream).guardsAreIntact()) machine.fault = cudaErrorIllegalAddress;
    });
  });
}

}  // namespace emulated
