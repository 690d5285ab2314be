#pragma once

#include <tandem/array/NDArray.h>

namespace tandem::internal {

/// The time in which one thread has tapes open. They share it, and it ends with the last of them.
class TapeEpoch {
 public:
  TapeEpoch();
  ~TapeEpoch();
  TapeEpoch(const TapeEpoch&) = delete;
  TapeEpoch& operator=(const TapeEpoch&) = delete;

  /// Never 0, which stands for no epoch.
  uint32_t number() const { return number_; }

  /// Returns the older of two epochs, leaving out any that has ended or is `excluded`. It is 0 if both are left out.
  static uint32_t olderOpen(uint32_t first, uint32_t second, uint32_t excluded = 0);

 private:
  uint32_t number_ = 0;
};

/// What a buffer tells other threads about tapes. A tape cannot record another thread's op, so the result is marked as
/// *lost* to that tape's epoch, and the tape then refuses a gradient that would pass through it.
///
/// A buffer has room for the epoch that last followed it, and for one that it is lost to. Of several it keeps the
/// oldest, as that is the tape which is open around the others.
class TapeMark {
 public:
  explicit TapeMark(const NDArray& array) : bits_(array.dataBuffer()->tapeMark_) {}

  bool isLostTo(uint32_t epoch) const { return lostTo(bits_.load(std::memory_order_relaxed)) == epoch; }
  /// Returns the epoch that a value computed from the buffer is lost to, on the thread whose epoch is `own`; or 0.
  uint32_t passedOn(uint32_t own) const;

  void setFollowed(uint32_t epoch) const;
  void setLost(uint32_t epoch) const;

 private:
  static uint32_t followedBy(uint64_t bits) { return static_cast<uint32_t>(bits >> 32); }
  static uint32_t lostTo(uint64_t bits) { return static_cast<uint32_t>(bits); }

  std::atomic<uint64_t>& bits_;
};

/// For code that has computed `writes` from `reads` through raw pointers, which no tape can record either.
void markRawWritesAsLost(List<const NDArray*> writes, List<const NDArray*> reads);

}  // namespace tandem::internal
