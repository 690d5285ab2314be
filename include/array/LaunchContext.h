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
  /// Tandem's own use of a device's memory.
  struct MemoryStats {
    int64_t allocatedBytes;  ///< In arrays and temporaries.
    int64_t peakBytes;       ///< The most that there has been of those, since the start or resetPeakMemory().
    int64_t reservedBytes;   ///< Those, and what the memory pool keeps for later.
  };

  /// Returns the context of the CPU.
  static LaunchContext cpu() { return {-1, nullptr}; }
  /// Returns Tandem's own non-blocking stream on a device. Throws DEVICE_ERROR, with the reason, if the device is
  /// missing.
  static LaunchContext cuda(int device = 0);
  /// The same for a `cudaStream_t` of the caller's, which must outlive the calls made on it.
  static LaunchContext cuda(int device, void* stream);
  /// Returns another non-blocking stream on a device. There are 32, which are handed out in turn and never destroyed.
  static LaunchContext newStream(int device = 0);
  /// Returns this thread's innermost Scope. Outside any it returns what TANDEM_DEVICE names, or else the CPU, and
  /// throws DEVICE_ERROR if that device is missing.
  static LaunchContext current();
  /// Returns the number of usable CUDA devices, which is 0 when there is no back end, driver or card.
  static int deviceCount();
  /// Returns a device's name and memory. Throws DEVICE_ERROR if it is missing.
  static DeviceInfo deviceInfo(int device);
  /// Returns how much of a device's memory Tandem has. This and the next three throw DEVICE_ERROR if it is missing.
  static MemoryStats memoryStats(int device);
  /// Starts the peak again from what is allocated now.
  static void resetPeakMemory(int device);
  /// Waits for the device, and gives back what the pool keeps and the copies of arrays that the host also holds.
  static void releaseCachedMemory(int device);
  /// Waits for the work queued on all of a device's streams.
  static void synchronizeDevice(int device);

  /// Returns whether ops run on the CPU.
  bool isCpu() const { return device_ < 0; }
  /// Returns the device's number, or -1 for the CPU.
  int device() const { return device_; }
  /// Returns the `cudaStream_t`, or null for the CPU.
  void* stream() const { return stream_; }
  /// Waits for all the work queued on the stream. Throws DEVICE_ERROR if any of it failed.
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

namespace detail {
/// Returns `wanted` blocks, or for a kernel that strides over its work, enough to fill the device several times.
TND_API unsigned blocksFor(const LaunchContext& context, int64_t wanted);
}  // namespace detail

}  // namespace tandem
