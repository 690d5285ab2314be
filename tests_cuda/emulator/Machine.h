// The state behind the runtime's calls. A stream defers its work until something waits for it, and then does no more
// than was waited for, so a missing wait gives a wrong result. One lock covers everything, running kernels included.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests_cuda/emulator/DeviceMemory.h"
#include "tests_cuda/emulator/controls.h"
#include "tests_cuda/emulator/grid.h"

/// A graph is its work in the order of capture, which respects every dependency.
struct CUgraph_st {
  unsigned long long id;
  std::vector<std::function<void()>> work{};
  std::vector<std::shared_ptr<void>> userObjects{};
  bool isValid = true;
};

struct CUstream_st {
  int device;
  unsigned long long id;
  std::deque<std::function<void()>> queue{};
  uint64_t done = 0;
  /// The graph that takes the stream's work, while that is being captured.
  cudaGraph_t capture = nullptr;
  /// It takes turns with the legacy default stream.
  bool isBlocking = false;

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
  /// The work that it follows: so many items of each stream.
  std::vector<std::pair<std::shared_ptr<CUstream_st>, uint64_t>> points;
  /// The id of the capture that it was recorded in, or 0.
  unsigned long long capture = 0;
  bool isTimed = false;
  /// When the stream got there.
  std::shared_ptr<std::chrono::steady_clock::time_point> time{};

  void wait() const {
    for (const auto& [stream, count] : points) stream->runUntil(count);
  }
  bool isDone() const {
    return std::ranges::all_of(points, [](const auto& point) { return point.first->done >= point.second; });
  }
};

struct CUmemPoolHandle_st {
  tandem::emulator::DeviceMemory memory;
};

namespace tandem::emulator {

struct Card {
  int multiprocessors;
  bool hasPools;
};

/// Device 0 is so small that small arrays already make kernels stride over their grids. Device 1 is a large virtual
/// GPU.
inline constexpr std::array kCards{Card{2, true}, Card{132, false}};

struct Machine {
  std::mutex mutex;
  std::array<CUmemPoolHandle_st, kCards.size()> pools;
  std::map<cudaStream_t, std::shared_ptr<CUstream_st>> streams;
  std::vector<std::shared_ptr<CUstream_st>> destroyedStreams;
  std::array<cudaStream_t, kCards.size()> legacyStreams{};
  std::set<void*> beingFreed;
  std::set<cudaGraph_t> captures;
  DeviceMemory pinned;
  // The first byte and the size of each variable that has been used as device memory.
  std::map<const std::byte*, size_t> symbols;
  size_t maxDynamicSharedBytes = kUsualSharedBytes;
  unsigned long long nextId = 1;
  int64_t allocationsLeft = INT64_MAX;
  // Kernels are launched and not run, and new memory is not touched.
  bool isDry = false;
  Usage usage{};
  // As on a GPU, a kernel's fault makes every later call fail.
  cudaError_t fault = cudaSuccess;
  std::string faultText;

  /// Whether the range lies inside one allocation of the device, or one variable.
  bool isOnDevice(int device, const void* memory, size_t bytes) const {
    const auto* first = static_cast<const std::byte*>(memory);
    const auto after = symbols.upper_bound(first);
    return pools[device].memory.holds(memory, bytes) ||
           (after != symbols.begin() && first + bytes <= std::prev(after)->first + std::prev(after)->second);
  }
};

inline Machine& machine = *new Machine;
inline thread_local int currentDevice = 0;
inline thread_local cudaError_t lastError = cudaSuccess;
/// What cudaGetErrorString says of the thread's last cudaErrorInvalidDevicePointer.
inline thread_local std::string badPointerText;
inline thread_local cudaStreamCaptureMode captureMode = cudaStreamCaptureModeGlobal;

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

inline cudaStream_t createStream() {
  const auto created = std::make_shared<CUstream_st>(CUstream_st{currentDevice, machine.nextId++});
  return machine.streams.emplace(created.get(), created).first->first;
}

// CUDA's handles 0 and 1 stand for the legacy default stream of the current device. It is replaced before the action
// runs.
template <class Action>
cudaError_t callOn(cudaStream_t& stream, const Action& action) {
  return call([&] {
    if (reinterpret_cast<uintptr_t>(stream) <= 1) {
      cudaStream_t& legacy = machine.legacyStreams[currentDevice];
      stream = legacy = legacy != nullptr ? legacy : createStream();
    }
    return machine.streams.contains(stream) ? action() : cudaErrorInvalidResourceHandle;
  });
}

inline cudaError_t defer(cudaStream_t stream, std::function<void()> work) {
  // A stream that nothing waits for must not hold memory for ever.
  constexpr size_t kMaxDeferred = 1024;
  if (stream->capture != nullptr) {
    stream->capture->work.push_back(std::move(work));
    return stream->capture->isValid ? cudaSuccess : cudaErrorStreamCaptureInvalidated;
  }
  // The legacy stream and the blocking ones wait for each other's earlier work.
  if (cudaStream_t legacy = machine.legacyStreams[stream->device]; stream == legacy) {
    for (const auto& [handle, other] : machine.streams) {
      if (other->isBlocking && other->device == stream->device) other->runUntil(other->queued());
    }
  } else if (stream->isBlocking && legacy != nullptr) {
    legacy->runUntil(legacy->queued());
  }
  stream->queue.push_back(std::move(work));
  if (stream->queue.size() > kMaxDeferred) stream->runUntil(stream->done + 1);
  return cudaSuccess;
}

inline void finishDevice(int device) {
  for (const auto& stream : std::exchange(machine.destroyedStreams, {})) stream->runUntil(stream->queued());
  for (const auto& [handle, stream] : machine.streams) {
    if (stream->device == device) stream->runUntil(stream->queued());
  }
}

/// A call that a capture forbids also spoils it.
inline cudaError_t spoilCaptures(cudaError_t error = cudaErrorStreamCaptureUnsupported) {
  for (cudaGraph_t capture : machine.captures) capture->isValid = false;
  return error;
}

/// Whether this thread may allocate, free and wait, which during any capture it may only in the relaxed mode.
inline bool allowsUnsafeCalls() { return machine.captures.empty() || captureMode == cudaStreamCaptureModeRelaxed; }

}  // namespace tandem::emulator
