#include "array/hostMemory.h"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <utility>

#include "array/fail.h"

namespace tandem::internal {
namespace {

// Blocks of a huge page or more are mapped directly: with huge pages a fresh block faults in about ten times faster.
constexpr int64_t kHugePage = int64_t{2} << 20;

int64_t wholeHugePages(int64_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

// Some freed large blocks, so that a loop which makes temporaries does not fault its pages in every time. It takes no
// lock: a slot is one word, the block's address with its count of huge pages in the low bits.
class BlockCache {
 public:
  std::byte* take(int64_t bytes) {
    for (std::atomic<uintptr_t>& slot : slots_) {
      uintptr_t block = slot.load();
      if (bytesOf(block) != bytes || !slot.compare_exchange_strong(block, 0)) continue;
      bytes_ -= bytes;
      return memoryOf(block);
    }
    return nullptr;
  }

  void give(std::byte* memory, int64_t bytes) {
    if (bytes > kMaxBytes) {
      munmap(memory, bytes);
      return;
    }
    bytes_ += bytes;
    for (int tries = 0; tries < kSlots && bytes_ > kMaxBytes; ++tries) release(nextVictim().exchange(0));
    const uintptr_t block = reinterpret_cast<uintptr_t>(memory) + bytes / kHugePage;
    if (bytes_ > kMaxBytes) return release(block);
    for (std::atomic<uintptr_t>& slot : slots_) {
      if (uintptr_t empty = 0; slot.compare_exchange_strong(empty, block)) return;
    }
    release(nextVictim().exchange(block));
  }

  void clear() {
    for (std::atomic<uintptr_t>& slot : slots_) release(slot.exchange(0));
  }

 private:
  static constexpr int kSlots = 16;
  static constexpr int64_t kMaxBytes = int64_t{256} << 20;

  static int64_t bytesOf(uintptr_t block) { return static_cast<int64_t>(block % kHugePage) * kHugePage; }
  static std::byte* memoryOf(uintptr_t block) {
    return reinterpret_cast<std::byte*>(block - block % kHugePage);  // NOLINT(performance-no-int-to-ptr)
  }

  std::atomic<uintptr_t>& nextVictim() { return slots_[victims_++ % kSlots]; }

  void release(uintptr_t block) {
    if (block == 0) return;
    bytes_ -= bytesOf(block);
    munmap(memoryOf(block), bytesOf(block));
  }

  std::array<std::atomic<uintptr_t>, kSlots> slots_{};
  std::atomic<unsigned> victims_ = 0;
  std::atomic<int64_t> bytes_ = 0;
};

constinit BlockCache cache;

std::byte* mapLarge(int64_t bytes) {
  void* mapped = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto lead = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(mapped) % kHugePage);
  std::byte* memory = static_cast<std::byte*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(memory + bytes, kHugePage - lead);
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

// aligned_alloc bypasses malloc's per-thread cache, so align by hand and keep the distance in the byte before.
std::byte* allocateSmall(int64_t bytes) {
  auto* raw = static_cast<std::byte*>(std::malloc(bytes + kHostAlignment));
  if (raw == nullptr) return nullptr;
  const size_t lead = kHostAlignment - reinterpret_cast<uintptr_t>(raw) % kHostAlignment;
  raw[lead - 1] = static_cast<std::byte>(lead);
  return raw + lead;
}

std::byte* tryToAllocate(int64_t bytes) {
  if (bytes < kHugePage) return allocateSmall(bytes);
  if (bytes > INT64_MAX / 2) return nullptr;
  std::byte* cached = cache.take(wholeHugePages(bytes));
  return cached != nullptr ? cached : mapLarge(wholeHugePages(bytes));
}

}  // namespace

bool Reclaimer::run() {
  const Reclaimer own = std::exchange(reclaimer, {});
  if (own.reclaim != nullptr) own.reclaim(own.user);
  reclaimer = own;
  return own.reclaim != nullptr;
}

std::byte* allocateHost(int64_t bytes) {
  if (std::byte* memory = tryToAllocate(bytes)) return memory;
  cache.clear();
  if (std::byte* memory = tryToAllocate(bytes)) return memory;
  if (Reclaimer::run()) {
    cache.clear();
    if (std::byte* memory = tryToAllocate(bytes)) return memory;
  }
  fail(Status::OUT_OF_MEMORY, "cannot allocate ", bytes, " bytes of host memory");
}

void freeHost(std::byte* memory, int64_t bytes) noexcept {
  if (bytes < kHugePage) {
    std::free(memory - static_cast<size_t>(memory[-1]));
  } else {
    cache.give(memory, wholeHugePages(bytes));
  }
}

}  // namespace tandem::internal
