#pragma once

#include <tandem/array/DataBuffer.h>
#include <tandem/array/LaunchContext.h>
#include <tandem/array/List.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "array/Fence.h"

namespace tandem::internal {

enum class Access : uint8_t {
  READ,
  UPDATE,     ///< Writes part of the buffer, so the rest must be current.
  OVERWRITE,  ///< Writes all of it, so nothing is transferred.
};

/// The state of a DataBuffer that a device has used: its special copies, which copies are current, and the queued work
/// that touches each. A CPU context stands for the primary copy. All calls are thread-safe.
class DeviceCopies {
 public:
  explicit DeviceCopies(DataBuffer& buffer);
  ~DeviceCopies();
  DeviceCopies(const DeviceCopies&) = delete;
  DeviceCopies& operator=(const DeviceCopies&) = delete;

  static DeviceCopies& of(DataBuffer& buffer) { return buffer.deviceCopies(); }
  /// As DataBuffer::wrap, for memory on a device that is ready for the context's stream.
  static std::shared_ptr<DataBuffer> wrap(const LaunchContext& context, std::byte* memory, int64_t bytes, bool readOnly,
                                          std::function<void()> release);

  bool isCurrent(int device);

  /// Gives the first byte of the context's copy, ready for its stream, and exposes it until the matching endExposure().
  std::byte* expose(const LaunchContext& context);
  /// Waits for the device, as others' work on the memory may be queued on streams that we do not know.
  void endExposure();
  /// Null unless the buffer is exposed on a device.
  static const std::byte* exposedAddress(const DataBuffer& buffer);

  /// Allocates the context's copy, brings it up to date and orders the stream after conflicting work.
  void prepare(const LaunchContext& context, Access access);
  /// Records a prepared use, whose device work is now queued. After a failed write the other copies stay current.
  void finish(const LaunchContext& context, bool wrote, bool succeeded);
  /// Records the use of an empty view. It needs no preparing, but a kernel may read its shapeInfo.
  void finishEmpty(const LaunchContext& context);
  /// Makes every special copy stale, as the host's may have been changed unseen.
  void distrustSpecialCopies();

  /// The first byte of the context's copy, which is made current unless it was prepared to be overwritten.
  std::byte* address(const LaunchContext& context);
  /// A device copy of a shapeInfo that describes this buffer.
  const int64_t* shapeInfo(const LaunchContext& context, List<int64_t> words);

 private:
  struct Copy {
    std::byte* memory = nullptr;
    bool borrowed = false;
    bool current = false;
    bool awaitsOverwrite = false;
    int openUses = 0;
    std::optional<Fence> lastWrite;
    std::vector<Fence> readsSince;  // At most one for each stream.
    std::map<std::vector<int64_t>, void*> shapeInfos;

    void orderAllBefore(const LaunchContext& waiter) const;
    void recordWrite(const LaunchContext& context);
    void recordRead(const LaunchContext& context);
    void releaseShapeInfos(const LaunchContext& context);
  };

  Copy& allocated(const LaunchContext& context);
  void refresh(const LaunchContext& context, Copy& copy);
  void refreshPrimary();
  void makeOnlyCurrent(Copy& copy);
  void prepareLocked(const LaunchContext& context, Access access);
  bool isExposedElsewhere(const LaunchContext& context) const {
    return buffer_.isExposedOnDevice() && context.device() != exposedDevice_;
  }

  DataBuffer& buffer_;
  std::mutex mutex_;
  Copy primary_;
  std::map<int, Copy> special_;
  int exposedDevice_ = -1;
};

}  // namespace tandem::internal
