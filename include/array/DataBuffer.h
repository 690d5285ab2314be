#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "platform.h"

namespace tandem {

namespace internal {
struct AllocatorHooks;
class Coherence;
class DeviceCopies;
class TapeMark;
}  // namespace internal

/// The storage behind arrays: a primary (host) copy and a special copy on each device that uses it. Each is allocated
/// on first need, and the buffer knows which are current.
class TND_API DataBuffer {
  struct Key {
    explicit Key() = default;
  };

 public:
  /// Returns a buffer with unspecified contents. Throws BAD_SHAPE for a negative size.
  static std::shared_ptr<DataBuffer> create(int64_t bytes);
  /// Returns a buffer that borrows the caller's host memory, which stays exposed. `release` must not throw. It is
  /// called when the last array on the buffer is gone, and not if this call throws, as it does for null memory.
  static std::shared_ptr<DataBuffer> wrap(void* data, int64_t bytes, bool readOnly = false,
                                          std::function<void()> release = {});
  /// The same for memory that nobody will write while the buffer lives. It is read-only and not exposed, so each part
  /// of it is copied to a device only once.
  static std::shared_ptr<DataBuffer> wrapImmutable(const void* data, int64_t bytes, std::function<void()> release = {});

  /// Returns a buffer for shape inference. Any use of its contents throws BAD_INPUT.
  static std::shared_ptr<DataBuffer> withoutStorage(int64_t bytes);

  DataBuffer(Key key, int64_t bytes, bool hasStorage = true);
  ~DataBuffer();
  DataBuffer(const DataBuffer&) = delete;
  DataBuffer& operator=(const DataBuffer&) = delete;

  /// Returns the size of one copy.
  int64_t bytes() const { return bytes_; }
  /// Returns whether it wraps memory that must not be written.
  bool isReadOnly() const { return readOnly_; }
  /// Returns whether any copy is memory that its caller lent.
  bool isWrapped() const { return borrowed_ || tracksRanges_; }
  /// Returns a number that grows with every registered write.
  uint64_t writeCount() const { return writes_.load(std::memory_order_relaxed) / kOneWrite; }
  /// Each returns whether that copy holds the latest values: the host's, or a device's.
  bool isPrimaryCurrent() const;
  bool isSpecialCurrent(int device) const;

  /// Returns whether others can touch one copy unseen: the host's, or through DLPack a device's. If so, a use elsewhere
  /// copies its elements in, and writes them back before it returns.
  bool isExposed() const { return isExposedOnHost() || isExposedOnDevice(); }
  /// Returns whether that copy is a device's.
  bool isExposedOnDevice() const { return deviceExposures_.load(std::memory_order_acquire) > 0; }
  /// Makes the host copy current and returns its first byte. The buffer is exposed until the matching unmap(). Throws
  /// BAD_OUTPUT for `willWrite` on a read-only buffer.
  void* map(bool willWrite);
  /// Ends one map(). Throws BAD_INPUT if there is none.
  void unmap();

 private:
  friend class NDArray;
  friend class internal::Coherence;
  friend class internal::DeviceCopies;
  friend class internal::TapeMark;
  static constexpr int kSmallBytes = 64;

  static constexpr uint64_t kOneWrite = 1 << 20;

  bool isExposedOnHost() const { return !isImmutable_ && (hasEscaped_ || maps_ > 0); }
  void exposeForGood();
  void countWrite() { writes_.fetch_add(kOneWrite, std::memory_order_relaxed); }
  bool hasUnlockedWriters() const { return writes_ % kOneWrite != 0; }
  void endAnyUnlockedWrite();
  std::byte* primary() {
    std::byte* memory = primary_.load(std::memory_order_acquire);
    return memory != nullptr ? memory : allocatePrimary();
  }
  std::byte* allocatePrimary();
  void requireStorage() const;

  int64_t bytes_;
  bool readOnly_ = false;
  // The host's copy is the caller's.
  bool borrowed_ = false;
  bool isImmutable_ = false;
  // Which copies are current is known for each range of bytes, and not only for the whole.
  bool tracksRanges_ = false;
  bool hasStorage_;
  // Others have a raw pointer to the host's copy, outside any prepared use.
  std::atomic<bool> hasEscaped_ = false;
  // Twice the open maps, plus 1 if there has been one for writing since there were none.
  std::atomic<int32_t> maps_ = 0;
  std::atomic<int32_t> deviceExposures_ = 0;
  // kOneWrite for each write, plus the writes under way that began before a device had used the buffer.
  std::atomic<uint64_t> writes_ = 0;
  std::atomic<uint64_t> tapeMark_ = 0;
  std::atomic<std::byte*> primary_ = nullptr;
  // Null until a device uses the buffer, so that host-only programs take no lock.
  std::atomic<internal::DeviceCopies*> deviceCopies_ = nullptr;
  std::function<void()> release_;
  // What allocated the host's copy, if Tandem did not.
  const internal::AllocatorHooks* hooks_ = nullptr;
  // Holds an aligned host copy of up to kSmallBytes, which saves scalars an allocation.
  std::byte small_[2 * kSmallBytes];
};

}  // namespace tandem
