// The C interface to devices, threads and counters.
#include <tandem/array/counters.h>
#include <tandem/ops/threads.h>

#include <string_view>
#include <utility>

#include "array/PerThread.h"
#include "array/hostMemory.h"
#include "array/threadContext.h"
#include "native/LastingHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

using ContextHandles = LastingHandles<std::pair<int, uintptr_t>, LaunchContext, HandleKind::CONTEXT>;

LaunchContext contextOn(int32_t device, void* stream) {
  if (device != -1) return stream != nullptr ? LaunchContext::cuda(device, stream) : LaunchContext::cuda(device);
  if (stream != nullptr) fail(Status::BAD_PARAMS, "the CPU has no streams");
  return LaunchContext::cpu();
}

int64_t counterNamed(std::string_view name) {
  const Counters now = counters();
  const std::pair<std::string_view, int64_t> all[] = {{"uploads", now.uploads},
                                                      {"downloads", now.downloads},
                                                      {"uploaded_bytes", now.uploadedBytes},
                                                      {"downloaded_bytes", now.downloadedBytes},
                                                      {"waits", now.waits},
                                                      {"launches", now.launches},
                                                      {"host_fallbacks", now.hostFallbacks},
                                                      {"live_buffers", now.liveBuffers},
                                                      {"live_bytes", now.liveBytes},
                                                      {"live_handles", liveHandleCount()}};
  std::string names;
  for (const auto& [known, value] : all) {
    if (known == name) return value;
    names.append(names.empty() ? "" : ", ").append(known);
  }
  fail(Status::BAD_PARAMS, "there is no counter '", name, "': there are ", names);
}

}  // namespace

LaunchContext tandem::internal::contextOf(tnd_context handle) {
  return handle == 0 ? LaunchContext::current() : ContextHandles::instance().valueOf(handle, "a context");
}

tnd_context tandem::internal::handleOf(const LaunchContext& context) {
  return ContextHandles::instance().handleFor({context.device(), reinterpret_cast<uintptr_t>(context.stream())},
                                              context);
}

int32_t tnd_device_count(int32_t* count) {
  return guarded([&] { *required(count, "count") = LaunchContext::deviceCount(); });
}

int32_t tnd_device_info(int32_t device, const char** name, int64_t* free_bytes, int64_t* total_bytes) {
  return guarded([&] {
    auto& latest = perThread<LaunchContext::DeviceInfo>();
    latest = LaunchContext::deviceInfo(device);
    setIfWanted(name, latest.name.c_str());
    setIfWanted(free_bytes, latest.freeBytes);
    setIfWanted(total_bytes, latest.totalBytes);
  });
}

int32_t tnd_device_memory(int32_t device, int64_t* allocated, int64_t* peak, int64_t* reserved) {
  return guarded([&] {
    const LaunchContext::MemoryStats stats = LaunchContext::memoryStats(device);
    setIfWanted(allocated, stats.allocatedBytes);
    setIfWanted(peak, stats.peakBytes);
    setIfWanted(reserved, stats.reservedBytes);
  });
}

int32_t tnd_device_reset_peak(int32_t device) {
  return guarded([&] { LaunchContext::resetPeakMemory(device); });
}

int32_t tnd_device_release_cached(int32_t device) {
  return guarded([&] { LaunchContext::releaseCachedMemory(device); });
}

int32_t tnd_device_synchronize(int32_t device) {
  return guarded([&] { LaunchContext::synchronizeDevice(device); });
}

int32_t tnd_set_device(int32_t device) {
  return guarded([&] { setThreadContext(contextOn(device, nullptr)); });
}

int32_t tnd_context_get(int32_t device, void* stream, tnd_context* out) {
  return guarded([&] { *required(out, "out") = handleOf(contextOn(device, stream)); });
}

int32_t tnd_context_new_stream(int32_t device, tnd_context* out) {
  return guarded([&] { *required(out, "out") = handleOf(LaunchContext::newStream(device)); });
}

int32_t tnd_context_info(tnd_context context, int32_t* device, void** stream) {
  return guarded([&] {
    const LaunchContext found = contextOf(context);
    setIfWanted(device, found.device());
    setIfWanted(stream, found.stream());
  });
}

int32_t tnd_context_synchronize(tnd_context context) {
  return guarded([&] { contextOf(context).synchronize(); });
}

int32_t tnd_set_threads(int32_t threads) {
  return guarded([&] { setThreadCount(threads); });
}

int32_t tnd_get_threads(int32_t* threads) {
  return guarded([&] { *required(threads, "threads") = threadCount(); });
}

int32_t tnd_set_reclaimer(void (*reclaim)(void*), void* user) {
  return guarded([&] { reclaimer = {reclaim, user}; });
}

int32_t tnd_counter(const char* name, int64_t* value) {
  return guarded([&] { *required(value, "value") = counterNamed(required(name, "name")); });
}
