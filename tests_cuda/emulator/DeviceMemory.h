#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <map>
#include <memory>

namespace tandem::emulator {

/// The memory of one device. It starts as poison, which reads as NaN or -1, and is poisoned again when it is freed.
/// Guard bytes lie on both sides of each allocation.
class DeviceMemory {
 public:
  static constexpr size_t kCapacity = size_t{8} << 30;
  /// It differs from the poison, so that poison copied out of bounds shows too.
  static constexpr std::byte kGuardByte{0xfb};

  /// Null if there is no room. Memory that is `untouched` reads as zeros, and takes none of the host's until it is
  /// written.
  void* allocate(size_t bytes, bool untouched = false);
  void release(void* memory);
  size_t available() const { return limit_ - used_; }
  void leaveFree(size_t bytes) { limit_ = std::min(kCapacity - used_, bytes) + used_; }

  bool isAllocation(const void* memory) const { return live_.contains(static_cast<const std::byte*>(memory)); }
  /// Whether the range lies inside one allocation.
  bool holds(const void* memory, size_t bytes) const;
  /// 0 if the byte is in none.
  size_t sizeOfAllocationAt(const std::byte* memory) const;
  bool touchesGuard(const std::byte* memory, size_t bytes) const;
  bool guardsAreIntact() const;

 private:
  struct Free {
    void operator()(std::byte* memory) const;
    // Zero for memory from malloc.
    size_t mappedBytes;
  };
  struct Allocation {
    std::unique_ptr<std::byte, Free> withGuards;
    size_t bytes;
    bool isUntouched;
  };

  static std::unique_ptr<std::byte, Free> hostMemory(size_t bytes, bool untouched);

  std::map<const std::byte*, Allocation> live_;
  // Freed memory is not reused for a while, so that a late reader finds poison.
  std::deque<Allocation> freed_;
  size_t limit_ = kCapacity;
  size_t used_ = 0;
  size_t freedBytes_ = 0;
};

}  // namespace tandem::emulator
