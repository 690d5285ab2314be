// Devices: their names, streams and memory. The module tandem.cuda is built on these.
#include <nanobind/stl/string.h>

#include <charconv>
#include <cstring>
#include <map>

#include "array/fail.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

thread_local std::map<int, LaunchContext> chosenStreams;

uintptr_t handleOf(const LaunchContext& context) { return reinterpret_cast<uintptr_t>(context.stream()); }

LaunchContext streamAt(int device, uintptr_t handle) {
  return LaunchContext::cuda(device, reinterpret_cast<void*>(handle));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

LaunchContext currentStream(int device) {
  const auto chosen = chosenStreams.find(device);
  return chosen != chosenStreams.end() ? chosen->second : LaunchContext::cuda(device);
}

int deviceNamed(nb::handle name) {
  if (name.is_none()) return LaunchContext::current().device();
  const std::string text = nb::cast<std::string>(nb::str(name));
  if (text == "cpu") return kCpu;
  int device = text == "cuda" ? 0 : -1;
  const char* end = text.data() + text.size();
  if (text.starts_with("cuda:") && std::from_chars(text.data() + std::strlen("cuda:"), end, device).ptr != end)
    device = -1;
  if (device < 0) internal::fail(Status::BAD_PARAMS, "a device is 'cpu', 'cuda' or 'cuda:N', not '", text, "'");
  return LaunchContext::cuda(device).device();
}

std::string nameOfDevice(int device) { return device == kCpu ? "cpu" : "cuda:" + std::to_string(device); }

void bindDevices(nb::module_& module) {
  using namespace nb::literals;
  using Waits = nb::call_guard<Unlocked>;
  module.def("device_name", [](nb::handle name) { return nameOfDevice(deviceNamed(name)); }, "device"_a.none());
  module.def("device_count", &LaunchContext::deviceCount);
  module.def(
      "synchronize",
      [](nb::handle name) {
        const int device = deviceNamed(name);
        const Unlocked others;
        if (device != kCpu) LaunchContext::synchronizeDevice(device);
      },
      "device"_a = nb::none(), "Waits for the work that is queued on all the streams of a device.");

  module.def("stream_of", [](int device) { return handleOf(currentStream(device)); });
  module.def("default_stream", [](int device) { return handleOf(LaunchContext::cuda(device)); });
  module.def("new_stream", [](int device) { return handleOf(LaunchContext::newStream(device)); });
  module.def("set_stream",
             [](int device, uintptr_t handle) { chosenStreams.insert_or_assign(device, streamAt(device, handle)); });
  module.def(
      "synchronize_stream", [](int device, uintptr_t handle) { streamAt(device, handle).synchronize(); }, Waits());

  module.def("memory_info", [](int device) {
    const LaunchContext::DeviceInfo info = LaunchContext::deviceInfo(device);
    return nb::make_tuple(info.freeBytes, info.totalBytes);
  });
  module.def("memory_stats", [](int device) {
    const LaunchContext::MemoryStats stats = LaunchContext::memoryStats(device);
    return nb::make_tuple(stats.allocatedBytes, stats.peakBytes, stats.reservedBytes);
  });
  module.def("reset_peak_memory", &LaunchContext::resetPeakMemory);
  module.def("release_cached_memory", &LaunchContext::releaseCachedMemory, Waits());
}

}  // namespace tandem::python
