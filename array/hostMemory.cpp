#include "array/hostMemory.h"

#include <sys/mman.h>

#include <cstdlib>
#include <utility>

#include "array/BlockCache.h"
#include "array/fail.h"

namespace tandem::internal {
namespace {

// Blocks of a huge page or more are mapped directly: with huge pages a fresh block faults in about ten times faster.
constexpr int64_t kHugePage = int64_t{2} << 20;

// AddressSanitizer sees a use of freed memory only if malloc gets it back.
#ifdef TND_ADDRESS_SANITIZER
constexpr int64_t kLargestUnkept = kHugePage / 2;
#else
constexpr int64_t kLargestUnkept = BlockCache::kMinBytes;
#endif

// The size of the block that serves a request which is large enough to be kept.
int64_t blockSizeFor(int64_t bytes) {
  return bytes < kHugePage ? BlockCache::roundedSize(bytes) : (bytes + kHugePage - 1) / kHugePage * kHugePage;
}

std::byte* mapLarge(int64_t bytes, int64_t requested) {
  void* mapped = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto lead = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(mapped) % kHugePage);
  std::byte* memory = static_cast<std::byte*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(memory + bytes, kHugePage - lead);
#ifdef MADV_HUGEPAGE
  // A last huge page that is less than half used would be mostly waste.
  madvise(memory, (requested + kHugePage / 2) / kHugePage * kHugePage, MADV_HUGEPAGE);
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

void release(std::byte* memory, int64_t bytes) {
  if (bytes < kHugePage) {
    std::free(memory - static_cast<size_t>(memory[-1]));
  } else {
    munmap(memory, bytes);
  }
}

constinit BlockCache cache(release);

std::byte* tryToAllocate(int64_t bytes) {
  if (bytes <= kLargestUnkept) return allocateSmall(bytes);
  if (bytes > INT64_MAX / 2) return nullptr;
  const int64_t size = blockSizeFor(bytes);
  if (std::byte* kept = cache.take(size)) return kept;
  return size < kHugePage ? allocateSmall(size) : mapLarge(size, bytes);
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
  bytes <= kLargestUnkept ? release(memory, bytes) : cache.give(memory, blockSizeFor(bytes));
}

}  // namespace tandem::internal
