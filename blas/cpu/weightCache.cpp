#include "blas/cpu/weightCache.h"

#include <mutex>

#include "array/hostMemory.h"

namespace tandem::internal {
namespace {

// No caller waits for it: one that finds it in use packs as usual.
class Cache {
 public:
  struct Entry {
    WeightKey key{};
    std::weak_ptr<DataBuffer> source;
    uint64_t writeCount = 0;
    uint64_t lastUse = 0;
    // 0 until there is a copy.
    int64_t bytes = 0;
    std::shared_ptr<std::byte> copy;
  };

  std::unique_lock<std::mutex> tryLock() { return {mutex_, std::try_to_lock}; }

  // Returns the entry if these very values have come before. Otherwise it notes them.
  Entry* recall(const WeightKey& key, const std::shared_ptr<DataBuffer>& buffer, uint64_t writeCount) {
    ++uses_;
    Entry* found = nullptr;
    Entry* oldest = entries_.data();
    for (Entry& entry : entries_) {
      // Weights that no longer fit are not let in at the cost of others, which in a large network would leave none
      // cached until its next use. Copies leave when their source has gone, or has long been idle.
      if (entry.lastUse != 0 && (entry.source.expired() || uses_ - entry.lastUse > kLongestIdle)) drop(entry);
      if (entry.lastUse != 0 && entry.key == key) found = &entry;
      if (std::pair(entry.bytes > 0, entry.lastUse) < std::pair(oldest->bytes > 0, oldest->lastUse)) oldest = &entry;
    }
    const bool isSame = found != nullptr && found->writeCount == writeCount && !found->source.owner_before(buffer) &&
                        !buffer.owner_before(found->source);
    Entry& entry = found != nullptr ? *found : *oldest;
    if (!isSame) {
      drop(entry);
      entry = {key, buffer, writeCount, 0, 0, {}};
    }
    entry.lastUse = uses_;
    return isSame ? &entry : nullptr;
  }

  bool hasRoomFor(int64_t bytes) const { return bytes_ + bytes <= kWeightCacheBytes; }

  void keep(Entry& entry, std::shared_ptr<std::byte> copy, int64_t bytes) {
    entry.copy = std::move(copy);
    entry.bytes = bytes;
    bytes_ += bytes;
  }

 private:
  static constexpr uint64_t kLongestIdle = 4096;

  void drop(Entry& entry) {
    bytes_ -= entry.bytes;
    entry = {};
  }

  std::mutex mutex_;
  std::array<Entry, 128> entries_;
  uint64_t uses_ = 0;
  int64_t bytes_ = 0;
};

// It is never destroyed, as exit handlers may still make calls.
Cache& cache = *new Cache;  // NOLINT(bugprone-unhandled-exception-at-new)

}  // namespace

std::shared_ptr<std::byte> newPackedWeights(int64_t bytes) { return {allocateHost(bytes), HostDeleter{bytes}}; }

std::shared_ptr<std::byte> findPackedWeights(const WeightKey& key, const std::shared_ptr<DataBuffer>& buffer,
                                             int64_t bytes, const std::function<void(std::byte*)>& pack) {
  if (bytes > kWeightCacheBytes / 4 || buffer->isExposed()) return nullptr;
  const std::unique_lock lock = cache.tryLock();
  if (!lock) return nullptr;
  Cache::Entry* entry = cache.recall(key, buffer, buffer->writeCount());
  if (entry == nullptr) return nullptr;
  if (entry->copy == nullptr && cache.hasRoomFor(bytes)) {
    try {
      std::shared_ptr<std::byte> copy = newPackedWeights(bytes);
      pack(copy.get());
      cache.keep(*entry, std::move(copy), bytes);
    } catch (const std::exception&) {
      // The caller does not need the copy's memory.
      return nullptr;
    }
  }
  return entry->copy;
}

}  // namespace tandem::internal
