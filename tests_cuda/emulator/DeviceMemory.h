#pragma once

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

  /// Null if there is no room.
  void* allocate(size_t bytes);
  void release(void* memory);
  size_t available() const { return kCapacity - used_; }

  bool isAllocation(const void* memory) const { return live_.contains(static_cast<const std::byte*>(memory)); }
  /// Whether the range lies inside one allocation.
  bool holds(const void* memory, size_t bytes) const;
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
  };

  static std::unique_ptr<std::byte, Free> hostMemory(size_t bytes);

  std::map<const std::byte*, Allocation> live_;
  // Freed memory is not reused for a while, so that a late reader finds poison.
  std::deque<Allocation> freed_;
  size_t used_ = 0;
  size_t freedBytes_ = 0;
};

}  // namespace tandem::emulator
