#include "tests_cuda/emulator/DeviceMemory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

namespace tandem::emulator {
namespace {

// Also the alignment that CUDA gives.
constexpr size_t kGuardBytes = 256;
constexpr int kPoison = 0xff;
constexpr size_t kMaxFreedBytes = 64 << 20;

constexpr auto kGuard = [] {
  std::array<std::byte, kGuardBytes> guard{};
  guard.fill(DeviceMemory::kGuardByte);
  return guard;
}();

}  // namespace

void DeviceMemory::Free::operator()(std::byte* memory) const {
  if (mappedBytes == 0) return std::free(memory);
  munmap(memory, mappedBytes);
}

// Large blocks are mapped. malloc would keep their pages, which tests of the process's memory would then count.
std::unique_ptr<std::byte, DeviceMemory::Free> DeviceMemory::hostMemory(size_t bytes, bool untouched) {
  if (bytes < 1 << 20 && !untouched) return {static_cast<std::byte*>(std::aligned_alloc(kGuardBytes, bytes)), {0}};
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | (untouched ? MAP_NORESERVE : MAP_POPULATE), -1, 0);
  return {pages != MAP_FAILED ? static_cast<std::byte*>(pages) : nullptr, {bytes}};
}

void* DeviceMemory::allocate(size_t bytes, bool untouched) {
  if (bytes > available()) return nullptr;
  Allocation allocation{hostMemory((bytes / kGuardBytes + 3) * kGuardBytes, untouched), bytes, untouched};
  if (!allocation.withGuards) return nullptr;
  std::byte* memory = allocation.withGuards.get() + kGuardBytes;
  std::ranges::copy(kGuard, memory - kGuardBytes);
  if (!untouched) std::memset(memory, kPoison, bytes);
  std::ranges::copy(kGuard, memory + bytes);
  live_.emplace(memory, std::move(allocation));
  used_ += bytes;
  return memory;
}

void DeviceMemory::release(void* memory) {
  const size_t bytes = freed_.emplace_back(std::move(live_.extract(static_cast<std::byte*>(memory)).mapped())).bytes;
  if (!freed_.back().isUntouched) std::memset(memory, kPoison, bytes);
  used_ -= bytes;
  freedBytes_ += bytes + 2 * kGuardBytes;
  for (; freedBytes_ > kMaxFreedBytes && freed_.size() > 1; freed_.pop_front())
    freedBytes_ -= freed_.front().bytes + 2 * kGuardBytes;
}

bool DeviceMemory::holds(const void* memory, size_t bytes) const {
  const auto* first = static_cast<const std::byte*>(memory);
  const auto after = live_.upper_bound(first);
  return after != live_.begin() && first + bytes <= std::prev(after)->first + std::prev(after)->second.bytes;
}

size_t DeviceMemory::sizeOfAllocationAt(const std::byte* memory) const {
  const auto after = live_.upper_bound(memory);
  if (after == live_.begin()) return 0;
  const auto& [first, allocation] = *std::prev(after);
  return memory < first + allocation.bytes ? allocation.bytes : 0;
}

bool DeviceMemory::touchesGuard(const std::byte* memory, size_t bytes) const {
  const auto after = live_.upper_bound(memory + bytes - 1 + kGuardBytes);
  if (after == live_.begin()) return false;
  const auto& [first, allocation] = *std::prev(after);
  const std::byte* end = first + allocation.bytes;
  return memory < end + kGuardBytes && (memory < first || memory + bytes > end);
}

bool DeviceMemory::guardsAreIntact() const {
  return std::ranges::all_of(live_, [](const auto& entry) {
    return std::memcmp(entry.first - kGuardBytes, kGuard.data(), kGuardBytes) == 0 &&
           std::memcmp(entry.first + entry.second.bytes, kGuard.data(), kGuardBytes) == 0;
  });
}

}  // namespace tandem::emulator
