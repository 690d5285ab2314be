#include <tandem/array/LaunchContext.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string_view>
#include <utility>

#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "array/tally.h"
#include "array/threadContext.h"

namespace tandem {

using internal::deviceBackend;
using internal::fail;

namespace {

thread_local const LaunchContext* scoped = nullptr;
constinit thread_local std::optional<LaunchContext> chosen;

void checkDevice(int device) {
  const int count = deviceBackend().deviceCount();
  if (device < 0 || device >= count) fail(Status::DEVICE_ERROR, "there is no CUDA device ", device, ": found ", count);
}

LaunchContext fromEnvironment() {
  const char* setting = std::getenv("TANDEM_DEVICE");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name.empty() || name == "cpu") return LaunchContext::cpu();
  if (name == "cuda") return LaunchContext::cuda();
  if (name.starts_with("cuda:")) {
    int device = 0;
    const auto [end, error] = std::from_chars(name.begin() + 5, name.end(), device);
    if (error == std::errc() && end == name.end()) return LaunchContext::cuda(device);
  }
  fail(Status::DEVICE_ERROR, "TANDEM_DEVICE must be cpu, cuda or cuda:N, not '", name, "'");
}

}  // namespace

void internal::setThreadContext(const LaunchContext& context) { chosen = context; }

const char*& internal::runningOpName() {
  static constinit thread_local const char* name = nullptr;
  return name;
}

LaunchContext LaunchContext::cuda(int device) {
  checkDevice(device);
  return {device, deviceBackend().defaultStream(device)};
}

LaunchContext LaunchContext::cuda(int device, void* stream) {
  checkDevice(device);
  return {device, stream};
}

LaunchContext LaunchContext::newStream(int device) {
  checkDevice(device);
  return {device, deviceBackend().pooledStream(device)};
}

LaunchContext LaunchContext::current() {
  if (const LaunchContext* context = scoped) return *context;
  if (chosen) return *chosen;
  static const LaunchContext processDefault = fromEnvironment();
  return processDefault;
}

int LaunchContext::deviceCount() {
  try {
    return deviceBackend().deviceCount();
  } catch (const Error&) {
    return 0;
  }
}

LaunchContext::DeviceInfo LaunchContext::deviceInfo(int device) {
  checkDevice(device);
  return deviceBackend().deviceInfo(device);
}

LaunchContext::MemoryStats LaunchContext::memoryStats(int device) {
  checkDevice(device);
  return deviceBackend().memoryStats(device);
}

void LaunchContext::resetPeakMemory(int device) {
  checkDevice(device);
  deviceBackend().resetPeakMemory(device);
}

void LaunchContext::releaseCachedMemory(int device) {
  checkDevice(device);
  deviceBackend().releaseDestroyedGraphs();
  internal::evictCopies(device, INT64_MAX);
  internal::tally.addWait();
  deviceBackend().trimMemory(device);
}

void LaunchContext::synchronizeDevice(int device) {
  checkDevice(device);
  internal::tally.addWait();
  deviceBackend().synchronizeDevice(device);
}

void LaunchContext::synchronize() const {
  if (isCpu()) return;
  internal::tally.addWait();
  deviceBackend().synchronize(*this);
}

unsigned detail::blocksFor(const LaunchContext& context, int64_t wanted) {
  if (context.isCpu()) fail(Status::DEVICE_ERROR, "a kernel needs a CUDA context, but the current one is the CPU");
  return static_cast<unsigned>(std::min(wanted, int64_t{64} * deviceBackend().multiprocessorCount(context.device())));
}

LaunchContext::Scope::Scope(const LaunchContext& context)
    : context_(context), outer_(std::exchange(scoped, &context_)) {}

LaunchContext::Scope::~Scope() { scoped = outer_; }

}  // namespace tandem
