// The runtime's calls for memory and copies.
#include <cstring>
#include <utility>

#include "tests_cuda/emulator/Machine.h"

using namespace tandem::emulator;

namespace {

cudaError_t allocate(void** memory, size_t bytes, DeviceMemory& from) {
  if (!allowsUnsafeCalls()) return spoilCaptures();
  *memory = machine.allocationsLeft-- > 0 ? from.allocate(bytes, machine.isDry) : nullptr;
  if (*memory == nullptr) return cudaErrorMemoryAllocation;
  ++machine.usage.allocations;
  machine.usage.allocatedBytes += static_cast<int64_t>(bytes);
  return cudaSuccess;
}

DeviceMemory& memoryOf(cudaStream_t stream) { return machine.pools[stream->device].memory; }

// It waits for the device, as cudaFree and cudaFreeHost do on hardware.
cudaError_t release(void* memory, DeviceMemory& from) {
  return call([&] {
    if (memory == nullptr) return cudaSuccess;
    if (!allowsUnsafeCalls()) return spoilCaptures();
    if (!from.isAllocation(memory) || machine.beingFreed.contains(memory)) return cudaErrorInvalidValue;
    finishDevice(currentDevice);
    from.release(memory);
    return cudaSuccess;
  });
}

}  // namespace

inline namespace emulated {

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

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/, void* value) {
  return call([&] { *static_cast<uint64_t*>(value) = 0; });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t /*pool*/, const cudaMemAccessDesc* /*accesses*/, size_t /*count*/) {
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

cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t stream) {
  return callOn(stream, [&] {
    if (!kCards[stream->device].hasPools) return cudaErrorNotSupported;
    return stream->capture != nullptr ? spoilCaptures() : allocate(memory, bytes, memoryOf(stream));
  });
}

// The host can reach all of the emulator's memory.
cudaError_t cudaMallocManaged(void** memory, size_t bytes, unsigned /*flags*/) { return cudaMalloc(memory, bytes); }

cudaError_t cudaFree(void* memory) { return release(memory, machine.pools[currentDevice].memory); }

cudaError_t cudaMallocHost(void** memory, size_t bytes) {
  return call([&] {
    *memory = machine.pinned.allocate(bytes);
    return *memory != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
  });
}

cudaError_t cudaHostAlloc(void** memory, size_t bytes, unsigned /*flags*/) { return cudaMallocHost(memory, bytes); }

cudaError_t cudaFreeHost(void* memory) { return release(memory, machine.pinned); }

// Pageable memory is staged at once. All else is read and written only when the stream gets there, which is the most
// that CUDA allows itself.
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return callOn(stream, [&] {
    const bool isFromDevice = machine.isOnDevice(stream->device, from, bytes);
    const bool mustBeFromDevice = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    const bool mustBeToDevice = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    if (bytes == 0) return cudaSuccess;
    if ((mustBeFromDevice && !isFromDevice) || (mustBeToDevice && !machine.isOnDevice(stream->device, to, bytes)))
      return cudaErrorInvalidValue;
    std::vector<char> staged;
    if (!isFromDevice && !machine.pinned.holds(from, bytes) && stream->capture == nullptr)
      staged.assign(static_cast<const char*>(from), static_cast<const char*>(from) + bytes);
    return defer(stream, [=, staged = std::move(staged)] {
      if (machine.fault == cudaSuccess) std::memmove(to, staged.empty() ? from : staged.data(), bytes);
    });
  });
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  const cudaError_t result = cudaMemcpyAsync(to, from, bytes, kind);
  return result != cudaSuccess || kind == cudaMemcpyDeviceToDevice ? result : cudaStreamSynchronize(nullptr);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                                cudaStream_t stream) {
  return callOn(stream, [&] {
    if (!machine.isOnDevice(toDevice, to, bytes) || !machine.isOnDevice(fromDevice, from, bytes))
      return cudaErrorInvalidValue;
    return defer(stream, [=] { std::memmove(to, from, bytes); });
  });
}

cudaError_t cudaMemsetAsync(void* memory, int byte, size_t bytes, cudaStream_t stream) {
  return callOn(stream, [&] {
    if (bytes > 0 && !machine.isOnDevice(stream->device, memory, bytes)) return cudaErrorInvalidValue;
    return defer(stream, [=] { std::fill_n(static_cast<char*>(memory), bytes, static_cast<char>(byte)); });
  });
}

cudaError_t cudaMemset(void* memory, int byte, size_t bytes) { return cudaMemsetAsync(memory, byte, bytes); }

bool isDeviceMemory(cudaStream_t stream, const void* memory, size_t bytes) {
  const std::scoped_lock lock(machine.mutex);
  return machine.streams.contains(stream) && memoryOf(stream).holds(memory, bytes);
}

void* addSymbol(const void* symbol, size_t bytes, size_t offset) {
  const std::scoped_lock lock(machine.mutex);
  return const_cast<std::byte*>(machine.symbols.emplace(static_cast<const std::byte*>(symbol), bytes).first->first) +
         offset;
}

}  // namespace emulated
