#include "blas/cpu/PackedWeights.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "ops/helpers/LoopPlan.h"

namespace tandem::internal {
namespace {

// Smaller matrices are packed from the cache in no time.
constexpr int64_t kMinBytes = 128 << 10;
// With more rows than this, packing is under a hundredth of the work.
constexpr int64_t kMaxRows = 2048;
// Transposing a square may write a few rows too many.
constexpr int64_t kRowMultiple = 16;

struct Key {
  const std::byte* data;
  int64_t rowStride, colStride, k, n, panelCols;
  DataType type;

  friend bool operator==(const Key&, const Key&) = default;
};

// No caller waits for it: one that finds it in use packs as usual.
class Cache {
 public:
  struct Entry {
    Key key{};
    std::weak_ptr<DataBuffer> source;
    uint64_t writeCount = 0;
    uint64_t lastUse = 0;
    // 0 until there is a copy.
    int64_t bytes = 0;
    std::shared_ptr<const PackedWeights> copy;
  };

  std::unique_lock<std::mutex> tryLock() { return {mutex_, std::try_to_lock}; }

  // Returns the entry if these very values have come before. Otherwise it notes them.
  Entry* recall(const Key& key, const std::shared_ptr<DataBuffer>& buffer, uint64_t writeCount) {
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

  bool hasRoomFor(int64_t bytes) const { return bytes_ + bytes <= PackedWeights::kMaxCacheBytes; }

  void keep(Entry& entry, std::shared_ptr<const PackedWeights> copy, int64_t bytes) {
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

std::shared_ptr<const PackedWeights> PackedWeights::find(const Plan& plan, const std::shared_ptr<DataBuffer>& buffer,
                                                         const ThreadTeam& team) {
  const Product& p = plan.first;
  // A copy of narrow weights would be wider than they are.
  if (plan.method != Method::TILED || !plan.holdsComputeType(p.b) || plan.packB.run == nullptr || p.b.colStride == 0 ||
      p.m <= kTileRows || p.m > kMaxRows || p.k * p.n * plan.elementBytes < kMinBytes ||
      bytesFor(plan) > kMaxCacheBytes / 4 || buffer->isExposed())
    return nullptr;
  const std::unique_lock lock = cache.tryLock();
  if (!lock) return nullptr;
  Cache::Entry* entry = cache.recall({p.b.data, p.b.rowStride, p.b.colStride, p.k, p.n, plan.tiles.panelCols, p.b.type},
                                     buffer, buffer->writeCount());
  if (entry == nullptr) return nullptr;
  if (entry->copy == nullptr && cache.hasRoomFor(bytesFor(plan))) {
    try {
      cache.keep(*entry, std::make_shared<const PackedWeights>(plan, team), bytesFor(plan));
    } catch (const std::exception&) {
      // The product does not need the copy's memory.
      return nullptr;
    }
  }
  return entry->copy;
}

int64_t PackedWeights::bytesFor(const Plan& plan) {
  return roundUp(plan.first.k, kRowMultiple) * roundUp(plan.first.n, plan.tiles.panelCols) * plan.elementBytes;
}

PackedWeights::PackedWeights(const Plan& plan, const ThreadTeam& team)
    : depth_(roundUp(plan.first.k, kRowMultiple)),
      panelCols_(plan.tiles.panelCols),
      panelCount_(ceilDiv(plan.first.n, panelCols_)),
      rowBytes_(panelCols_ * plan.elementBytes),
      memory_(makeHostBlock(bytesFor(plan))) {
  const Product& p = plan.first;
  team.parallelForStatic(panelCount_, [&](int64_t begin, int64_t end, int /*thread*/) {
    const int64_t col = begin * panelCols_;
    for (int64_t row = 0; row < p.k; row += kSection)
      plan.packB.run(from(row, col), startingAt(p.b, row, col),
                     {std::min(p.k - row, kSection), std::min(end * panelCols_, p.n) - col});
  });
}

Panels PackedWeights::from(int64_t row, int64_t col) const {
  const int64_t panelBytes = std::min(depth_ - row, kSection) * rowBytes_;
  return {memory_.get() + row * panelCount_ * rowBytes_ + col / panelCols_ * panelBytes, rowBytes_, panelBytes};
}

}  // namespace tandem::internal
