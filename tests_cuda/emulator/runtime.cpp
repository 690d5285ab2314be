// The runtime's calls for errors, devices, streams and events.
#include <algorithm>
#include <string_view>
#include <utility>

#include "tests_cuda/emulator/Machine.h"
#include "tests_cuda/emulator/grid.h"

using namespace tandem::emulator;

namespace {

constexpr int kDevices = kCards.size();

struct ErrorText {
  cudaError_t error;
  const char* name;
  const char* text;
};

#define TND_ERROR(error, text) \
  ErrorText { error, #error, text }
constexpr ErrorText kErrors[] = {
    TND_ERROR(cudaSuccess, "no error"),
    TND_ERROR(cudaErrorInvalidValue, "invalid argument"),
    TND_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    TND_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    TND_ERROR(cudaErrorInvalidDevicePointer, "invalid device pointer"),
    TND_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    TND_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    TND_ERROR(cudaErrorNotReady, "device not ready"),
    TND_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    TND_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    TND_ERROR(cudaErrorNotSupported, "operation not supported"),
    TND_ERROR(cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing"),
    TND_ERROR(cudaErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture"),
    TND_ERROR(cudaErrorStreamCaptureIsolation, "a wait crosses the boundary of a capture"),
};

ErrorText textOf(cudaError_t error) {
  const ErrorText* found = std::ranges::find(kErrors, error, &ErrorText::error);
  return found != std::end(kErrors) ? *found : ErrorText{error, "unknown error", "unknown error"};
}

cudaDeviceProp propertiesOf(const Card& card) {
  return {.name = "Tandem's CUDA emulator",
          .totalGlobalMem = DeviceMemory::kCapacity,
          .sharedMemPerBlock = kUsualSharedBytes,
          .sharedMemPerBlockOptin = kMostSharedBytes,
          .warpSize = warpSize,
          .maxThreadsPerBlock = 1024,
          .maxThreadsPerMultiProcessor = 2048,
          .maxThreadsDim = {1024, 1024, 64},
          .maxGridSize = {0x7fffffff, 65535, 65535},
          .major = 9,
          .minor = 0,
          .multiProcessorCount = card.multiprocessors};
}

int attributeOf(const Card& card, cudaDeviceAttr attribute) {
  const cudaDeviceProp properties = propertiesOf(card);
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
      return properties.maxThreadsPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return static_cast<int>(properties.sharedMemPerBlock);
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return static_cast<int>(properties.sharedMemPerBlockOptin);
    case cudaDevAttrWarpSize:
      return properties.warpSize;
    case cudaDevAttrMultiProcessorCount:
      return properties.multiProcessorCount;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return properties.maxThreadsPerMultiProcessor;
    case cudaDevAttrComputeCapabilityMajor:
      return properties.major;
    case cudaDevAttrComputeCapabilityMinor:
      return properties.minor;
    case cudaDevAttrMemoryPoolsSupported:
      break;
  }
  return card.hasPools ? 1 : 0;
}

template <class Action>
cudaError_t callFor(int device, const Action& action) {
  return call([&] {
    if (device < 0 || device >= kDevices) return cudaErrorInvalidDevice;
    action(kCards[device]);
    return cudaSuccess;
  });
}

// A device's pool stands for its context.
int currentContext(void** context) {
  *context = &machine.pools[currentDevice];
  return 0;
}

int recordInContext(void* context, cudaEvent_t event) {
  return call([&] {
    if (!machine.captures.empty()) return spoilCaptures();
    *event = {};
    const auto follow = [&](const std::shared_ptr<CUstream_st>& stream) {
      if (&machine.pools[stream->device] == context) event->points.emplace_back(stream, stream->queued());
    };
    std::ranges::for_each(machine.destroyedStreams, follow);
    for (const auto& [handle, stream] : machine.streams) follow(stream);
    return cudaSuccess;
  });
}

}  // namespace

inline namespace emulated {

const char* cudaGetErrorString(cudaError_t error) {
  const std::scoped_lock lock(machine.mutex);
  if (error != cudaSuccess && error == machine.fault) return machine.faultText.c_str();
  if (error == cudaErrorInvalidDevicePointer && !badPointerText.empty()) return badPointerText.c_str();
  return textOf(error).text;
}

const char* cudaGetErrorName(cudaError_t error) { return textOf(error).name; }

cudaError_t cudaGetLastError() { return std::exchange(lastError, cudaSuccess); }

cudaError_t cudaPeekAtLastError() { return lastError; }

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
  return callFor(device, [&](const Card& /*card*/) { currentDevice = device; });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return callFor(device, [&](const Card& card) { *value = attributeOf(card, attribute); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return callFor(device, [&](const Card& card) { *properties = propertiesOf(card); });
}

cudaError_t cudaDeviceSynchronize() {
  return call([] {
    if (!machine.captures.empty()) return spoilCaptures();
    ++machine.usage.deviceWaits;
    finishDevice(currentDevice);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccess, int device, int peer) {
  return callFor(device, [&](const Card& /*card*/) { *canAccess = peer != device ? 1 : 0; });
}

void* emulatedDriverFunction(const char* name) {
  if (std::string_view(name) == "cuCtxGetCurrent") return reinterpret_cast<void*>(&currentContext);
  return std::string_view(name) == "cuCtxRecordEvent" ? reinterpret_cast<void*>(&recordInContext) : nullptr;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call([&] { (*stream = createStream())->isBlocking = (flags & cudaStreamNonBlocking) == 0; });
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

// Work gets done only while something waits, so the queries wait too.
cudaError_t cudaStreamQuery(cudaStream_t stream) { return cudaStreamSynchronize(stream); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return cudaEventSynchronize(event); }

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

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call([&] { (*event = new CUevent_st)->isTimed = (flags & cudaEventDisableTiming) == 0; });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return callOn(stream, [&] {
    if (event->isTimed) {
      event->time = std::make_shared<std::chrono::steady_clock::time_point>();
      defer(stream, [time = event->time] { *time = std::chrono::steady_clock::now(); });
    }
    event->points = {{machine.streams.at(stream), stream->queued()}};
    event->capture = stream->capture != nullptr ? stream->capture->id : 0;
    return stream->device == currentDevice ? cudaSuccess : cudaErrorInvalidResourceHandle;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&] {
    if (start->time == nullptr || end->time == nullptr) return cudaErrorInvalidResourceHandle;
    if (!start->isDone() || !end->isDone()) return cudaErrorNotReady;
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    return cudaSuccess;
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

}  // namespace emulated
