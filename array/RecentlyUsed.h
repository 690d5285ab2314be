#pragma once

#include <algorithm>
#include <list>
#include <utility>

namespace tandem::internal {

/// A small cache that forgets what was used least recently. Its values never move. The caller does the locking.
template <class Key, class Value>
class RecentlyUsed {
 public:
  explicit RecentlyUsed(size_t capacity) : capacity_(capacity) {}

  /// Returns null if the key is not there.
  Value* find(const Key& key) {
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return &found->second;
  }

  /// Returns the new value, which is made from `source`.
  template <class Source>
  Value& add(const Key& key, Source&& source) {
    if (entries_.size() == capacity_) entries_.pop_back();
    return entries_.emplace_front(key, std::forward<Source>(source)).second;
  }

  /// Keeps the most recent values whose sizes add up to no more than the limit.
  template <class Size, class SizeOf>
  void keepWithin(Size limit, const SizeOf& sizeOf) {
    auto entry = entries_.begin();
    while (entry != entries_.end() && (limit -= sizeOf(entry->second)) >= 0) ++entry;
    entries_.erase(entry, entries_.end());
  }

 private:
  using Entry = std::pair<Key, Value>;

  size_t capacity_;
  std::list<Entry> entries_;
};

}  // namespace tandem::internal
