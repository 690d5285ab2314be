#include "array/hostMemory.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>

#include "array/fail.h"

namespace tandem::internal {
namespace {

// Blocks of a huge page or more are mapped directly: with huge pages a fresh block faults in about ten times faster.
constexpr int64_t kHugePage = int64_t{2} << 20;

int64_t wholeHugePages(int64_t bytes) { return (bytes + kHugePage - 1) / kHugePage * kHugePage; }

// The most recently freed large blocks, so that a loop which makes temporaries does not fault its pages in every time.
class BlockCache {
 public:
  BlockCache() {
    pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                   [] { instance().mutex_.unlock(); });
  }

  static BlockCache& instance() {
    static BlockCache cache;
    return cache;
  }

  std::byte* take(int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    for (int i = count_ - 1; i >= 0; --i) {
      if (blocks_[i].bytes == bytes) return remove(i).memory;
    }
    return nullptr;
  }

  void give(std::byte* memory, int64_t bytes) {
    if (bytes > kMaxBytes) {
      munmap(memory, bytes);
      return;
    }
    const std::scoped_lock lock(mutex_);
    while (count_ == kMaxBlocks || bytes_ + bytes > kMaxBytes) releaseOldest();
    blocks_[count_++] = {memory, bytes};
    bytes_ += bytes;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    while (count_ > 0) releaseOldest();
  }

 private:
  static constexpr int kMaxBlocks = 16;
  static constexpr int64_t kMaxBytes = int64_t{256} << 20;

  struct Block {
    std::byte* memory;
    int64_t bytes;
  };

  Block remove(int index) {
    const Block block = blocks_[index];
    std::shift_left(blocks_.begin() + index, blocks_.begin() + count_--, 1);
    bytes_ -= block.bytes;
    return block;
  }

  void releaseOldest() {
    const Block block = remove(0);
    munmap(block.memory, block.bytes);
  }

  std::mutex mutex_;
  std::array<Block, kMaxBlocks> blocks_{};
  int count_ = 0;
  int64_t bytes_ = 0;
};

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
  std::byte* cached = BlockCache::instance().take(wholeHugePages(bytes));
  return cached != nullptr ? cached : mapLarge(wholeHugePages(bytes));
}

}  // namespace

std::byte* allocateHost(int64_t bytes) {
  if (std::byte* memory = tryToAllocate(bytes)) return memory;
  BlockCache::instance().clear();
  if (std::byte* memory = tryToAllocate(bytes)) return memory;
  fail(Status::OUT_OF_MEMORY, "cannot allocate ", bytes, " bytes of host memory");
}

void freeHost(std::byte* memory, int64_t bytes) noexcept {
  if (bytes < kHugePage) {
    std::free(memory - static_cast<size_t>(memory[-1]));
  } else {
    BlockCache::instance().give(memory, wholeHugePages(bytes));
  }
}

}  // namespace tandem::internal
