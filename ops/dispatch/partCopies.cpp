#include "ops/dispatch/partCopies.h"

#include <unordered_map>

#include "array/fail.h"
#include "array/overlap.h"

namespace tandem::internal {
namespace {

struct Copy {
  std::weak_ptr<DataBuffer> own;
  std::weak_ptr<DataBuffer> source;
  ShapeInfo info;
  int64_t offset;
  bool isOutdated = false;
};

struct Copies {
  std::unordered_map<const DataBuffer*, Copy> byAddress;
  std::unordered_multimap<const DataBuffer*, const DataBuffer*> ofSources;
  size_t sweepAt = 64;

  void sweep() {
    std::erase_if(byAddress, [](const auto& entry) { return entry.second.own.expired(); });
    std::erase_if(ofSources, [&](const auto& entry) { return !byAddress.contains(entry.second); });
    sweepAt = 64 + 2 * byAddress.size();
  }

  Copy* find(const DataBuffer* address) {
    const auto found = byAddress.find(address);
    return found == byAddress.end() || found->second.own.expired() ? nullptr : &found->second;
  }
};

thread_local Copies copies;

}  // namespace

NDArray copyOfPart(const NDArray& part) {
  const NDArray copy = part.dup();
  if (copies.byAddress.size() >= copies.sweepAt) copies.sweep();
  copies.byAddress.insert_or_assign(copy.dataBuffer().get(),
                                    Copy{copy.dataBuffer(), part.dataBuffer(), part.info(), part.offset()});
  copies.ofSources.emplace(part.dataBuffer().get(), copy.dataBuffer().get());
  return copy.asReadOnly();
}

bool isCopyOfPart(const NDArray& array) { return copies.find(array.dataBuffer().get()) != nullptr; }

void outdateCopiesOfParts(List<const NDArray*> written) {
  for (const NDArray* out : written) {
    if (out == nullptr) continue;
    auto [entry, end] = copies.ofSources.equal_range(out->dataBuffer().get());
    while (entry != end) {
      Copy* copy = copies.find(entry->second);
      const bool isOfThis = copy != nullptr && copy->source.lock() == out->dataBuffer();
      if (isOfThis) copy->isOutdated |= overlap(*out, NDArray(out->dataBuffer(), copy->info, copy->offset));
      entry = isOfThis && !copy->isOutdated ? std::next(entry) : copies.ofSources.erase(entry);
    }
  }
}

void checkPartIsCurrent(const NDArray& array) {
  const Copy* copy = copies.find(array.dataBuffer().get());
  if (copy == nullptr || !copy->isOutdated) return;
  fail(Status::BAD_INPUT,
       "under a tape or vmap, real and imag are copies, and this one's array has been written since: take it again");
}

}  // namespace tandem::internal
