#include "array/BlockCache.h"

#include <bit>
#include <new>
#include <utility>

namespace tandem::internal {
namespace {

// The logarithm of the distance between the rounded sizes near this one.
constexpr int stepOf(int64_t bytes) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(bytes - 1))) - 3; }

constexpr int listOf(int64_t bytes) {
  return 4 * (stepOf(bytes) - stepOf(BlockCache::kMinBytes + 1)) + static_cast<int>((bytes - 1) >> stepOf(bytes)) - 4;
}

}  // namespace

// A child that was forked while a shard was in use passes over that shard for good.
class BlockCache::TryLock {
 public:
  explicit TryLock(Shard& shard) : shard_(shard), isHeld_(!shard.isInUse.test_and_set(std::memory_order_acquire)) {}
  ~TryLock() {
    if (isHeld_) shard_.isInUse.clear(std::memory_order_release);
  }
  TryLock(const TryLock&) = delete;
  TryLock& operator=(const TryLock&) = delete;

  explicit operator bool() const { return isHeld_; }

 private:
  Shard& shard_;
  bool isHeld_;
};

int64_t BlockCache::roundedSize(int64_t bytes) { return (((bytes - 1) >> stepOf(bytes)) + 1) << stepOf(bytes); }

std::byte* BlockCache::take(int64_t bytes) {
  static_assert(listOf(kMaxBytes) == kLists - 1);
  if (bytes > kMaxBytes) return nullptr;
  const int own = threadShard();
  for (int i = 0; i < kShards; ++i) {
    Shard& shard = shards_[(own + i) % kShards];
    std::atomic<Node*>& list = shard.lists[listOf(bytes)];
    if (list.load(std::memory_order_relaxed) == nullptr) continue;
    const TryLock lock(shard);
    if (!lock) continue;
    for (Node *before = nullptr, *node = list; node != nullptr; before = std::exchange(node, node->next)) {
      if (node->bytes != bytes) continue;
      if (before != nullptr) {
        before->next = node->next;
      } else {
        list.store(node->next, std::memory_order_relaxed);
      }
      shard.spare += bytes;
      return reinterpret_cast<std::byte*>(node);
    }
  }
  return nullptr;
}

void BlockCache::give(std::byte* memory, int64_t bytes) {
  if (bytes <= kMaxBytes) {
    if (tryToKeep(memory, bytes)) return;
    makeRoom(bytes);
    if (tryToKeep(memory, bytes)) return;
  }
  release_(memory, bytes);
}

void BlockCache::clear() { makeRoom(kMaxBytes); }

bool BlockCache::claim(int64_t bytes) {
  for (int64_t left = unclaimed_; left >= bytes;) {
    if (unclaimed_.compare_exchange_weak(left, left - bytes)) return true;
  }
  return false;
}

bool BlockCache::tryToKeep(std::byte* memory, int64_t bytes) {
  Shard& shard = shards_[threadShard()];
  const TryLock lock(shard);
  if (!lock) return false;
  if (shard.spare < bytes) {
    if (!claim(bytes - shard.spare)) return false;
    shard.spare = bytes;
  }
  shard.spare -= bytes;
  std::atomic<Node*>& list = shard.lists[listOf(bytes)];
  list.store(new (memory) Node{list, bytes}, std::memory_order_relaxed);
  return true;
}

// The lists take turns to give up blocks, so sizes that are no longer used, and threads that have ended, lose theirs.
void BlockCache::makeRoom(int64_t bytes) {
  for (Shard& shard : shards_) {
    if (const TryLock lock(shard); lock && shard.spare > 0) unclaimed_ += std::exchange(shard.spare, 0);
  }
  unsigned victim = nextVictim_;
  for (int tried = 0; tried < kShards * kLists && unclaimed_ < bytes; ++tried) {
    victim = (victim + 1) % (kShards * kLists);
    Shard& shard = shards_[victim / kLists];
    std::atomic<Node*>& list = shard.lists[victim % kLists];
    if (list.load(std::memory_order_relaxed) == nullptr) continue;
    const TryLock lock(shard);
    while (lock && list != nullptr && unclaimed_ < bytes) {
      Node* node = list;
      list = node->next;
      unclaimed_ += node->bytes;
      release_(reinterpret_cast<std::byte*>(node), node->bytes);
    }
  }
  nextVictim_ = victim;
}

}  // namespace tandem::internal
