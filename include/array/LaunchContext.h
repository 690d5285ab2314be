#pragma once

#include <cstdint>
#include <string>

#include "platform.h"

namespace tandem {

/// Where ops run: on the CPU, or on a stream of a CUDA device.
class TND_API LaunchContext {
 public:
  class Scope;
  struct DeviceInfo {
    std::string name;
    int64_t freeBytes;
    int64_t totalBytes;
  };

  static LaunchContext cpu() { return {-1, nullptr}; }
  /// A device's default stream, which is non-blocking. Throws, with the reason, if the device is missing.
  static LaunchContext cuda(int device = 0);
  /// A `cudaStream_t` of the caller's, which must outlive the calls made on it.
  static LaunchContext cuda(int device, void* stream);
  /// The innermost Scope of this thread; outside any, what TANDEM_DEVICE says, or else the CPU.
  static LaunchContext current();
  /// Usable CUDA devices: 0 when there is no back end, driver or card.
  static int deviceCount();
  static DeviceInfo deviceInfo(int device);

  bool isCpu() const { return device_ < 0; }
  /// -1 for the CPU.
  int device() const { return device_; }
  /// The `cudaStream_t`; null for the CPU.
  void* stream() const { return stream_; }
  /// Waits for all the work queued on the stream.
  void synchronize() const;

  friend bool operator==(const LaunchContext&, const LaunchContext&) = default;

 private:
  LaunchContext(int device, void* stream) : device_(device), stream_(stream) {}

  int device_;
  void* stream_;
};

/// Makes a context the calling thread's current one until the scope ends.
class TND_API LaunchContext::Scope {
 public:
  explicit Scope(const LaunchContext& context);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  LaunchContext context_;
  const LaunchContext* outer_;
};

}  // namespace tandem
