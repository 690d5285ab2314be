#include "tests_cuda/emulator/meter.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "tests_cuda/emulator/Machine.h"

namespace tandem::emulator {
namespace {

constexpr size_t kLeastCountedBytes = 128 << 10;
constexpr uintptr_t kSectorBytes = 32;
constexpr int64_t kCachedSectors = 1024;

// Host code that was compiled beside the kernels reports its accesses too, on any thread.
[[gnu::tls_model("initial-exec")]] constinit thread_local int runningLane = -1;
bool isMetering = false;
bool hasBadRead = false;

struct Request {
  bool isStore;
  std::vector<std::pair<uintptr_t, size_t>> accesses;
};

// The requests of one place in the code, and how many of them each lane has joined.
struct Place {
  std::vector<size_t> requests;
  size_t joined[32]{};
};

struct Cache {
  // Returns whether the sector was missing.
  bool fetch(uintptr_t sector) {
    const auto [entry, isNew] = arrivals.try_emplace(sector, clock);
    if (!isNew && clock - entry->second <= kCachedSectors) return false;
    entry->second = clock++;
    return true;
  }

  std::unordered_map<uintptr_t, int64_t> arrivals;
  int64_t clock = 0;
};

struct Meter {
  std::vector<Request> requests;
  std::unordered_map<const void*, Place> places;
  Cache loads, stores;
};
Meter& meter = *new Meter;

void count(const Request& request) {
  // A bit for each byte of a sector that is used.
  std::map<uintptr_t, uint32_t> sectors;
  for (const auto& [first, bytes] : request.accesses) {
    for (uintptr_t at = first; at < first + bytes;) {
      const uintptr_t within = at % kSectorBytes;
      const uintptr_t length = std::min(kSectorBytes - within, first + bytes - at);
      sectors[at / kSectorBytes] |= static_cast<uint32_t>(((uint64_t{1} << length) - 1) << within);
      at += length;
    }
  }
  for (const auto& [sector, used] : sectors) {
    machine.usage.requestedBytes += std::popcount(used);
    machine.usage.sectorBytes += kSectorBytes;
    if ((request.isStore ? meter.stores : meter.loads).fetch(sector)) machine.usage.movedBytes += kSectorBytes;
  }
}

// The machine's lock is held, as a kernel is running.
[[gnu::noinline]] void inspect(const std::byte* address, size_t bytes, bool isStore, const void* code) {
  // What this calls may be an inline function whose one copy reports its accesses.
  const int lane = runningLane;
  runningLane = -1;
  for (const CUmemPoolHandle_st& pool : machine.pools) {
    hasBadRead |= !isStore && pool.memory.touchesGuard(address, bytes);
    if (!isMetering || pool.memory.sizeOfAllocationAt(address) < kLeastCountedBytes) continue;
    Place& place = meter.places[code];
    const size_t turn = place.joined[lane]++;
    if (turn == place.requests.size()) {
      place.requests.push_back(meter.requests.size());
      meter.requests.push_back({isStore, {}});
    }
    meter.requests[place.requests[turn]].accesses.emplace_back(reinterpret_cast<uintptr_t>(address), bytes);
  }
  runningLane = lane;
}

// Only a load that finds a guard's byte at one end needs looking up.
[[gnu::always_inline]] inline void onAccess(const std::byte* address, size_t bytes, bool isStore, const void* code) {
  if (runningLane < 0 || bytes == 0) return;
  const bool mayBeGuard =
      !isStore && (address[0] == DeviceMemory::kGuardByte || address[bytes - 1] == DeviceMemory::kGuardByte);
  if (mayBeGuard || isMetering) inspect(address, bytes, isStore, code);
}

}  // namespace

void setMetering(bool isOn) { isMetering = isOn; }

void watchLane(int lane) { runningLane = lane; }

void startBlock() {
  if (isMetering) meter = {};
}

void endRoundOfWarp() {
  if (meter.requests.empty()) return;
  std::ranges::for_each(meter.requests, count);
  meter.requests.clear();
  meter.places.clear();
}

bool takeBadRead() { return std::exchange(hasBadRead, false); }

}  // namespace tandem::emulator

// A real sanitizer has these itself.
#ifndef TND_SANITIZED
// NOLINTBEGIN(bugprone-reserved-identifier): these are the compiler's names
#define TND_HOOKS(suffix, size, ...)                                                         \
  void __asan_load##suffix##_noabort(const std::byte* address __VA_OPT__(, ) __VA_ARGS__) {  \
    tandem::emulator::onAccess(address, size, false, __builtin_return_address(0));           \
  }                                                                                          \
  void __asan_store##suffix##_noabort(const std::byte* address __VA_OPT__(, ) __VA_ARGS__) { \
    tandem::emulator::onAccess(address, size, true, __builtin_return_address(0));            \
  }

#pragma GCC visibility push(default)
extern "C" {
TND_HOOKS(1, 1)
TND_HOOKS(2, 2)
TND_HOOKS(4, 4)
TND_HOOKS(8, 8)
TND_HOOKS(16, 16)
TND_HOOKS(N, bytes, size_t bytes)
void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char* /*file*/) {}
void __asan_after_dynamic_init() {}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier)
#endif
