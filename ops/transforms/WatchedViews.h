#pragma once

#include <algorithm>
#include <map>

#include "array/Region.h"
#include "array/overlap.h"
#include "ops/transforms/ViewGeometry.h"

namespace tandem::internal {

/// The watched views of one buffer, ordered by their first bytes, as there may be thousands.
class WatchedViews {
 public:
  bool empty() const { return views_.empty(); }

  void add(const NDArray& view) {
    views_.emplace(firstOf(view), view);
    if (!view.isEmpty()) longest_ = std::max(longest_, Region(view).span());
  }

  /// Whether just this view is one of them.
  bool has(const NDArray& view) const {
    const auto [begin, end] = views_.equal_range(firstOf(view));
    return std::any_of(begin, end, [&](const auto& entry) { return ViewGeometry(entry.second) == ViewGeometry(view); });
  }

  /// Whether an array of the buffer that has elements overlaps one of them.
  bool meet(const NDArray& array) const {
    const Region region(array);
    const auto overlaps = [&](const auto& entry) { return overlap(array, entry.second); };
    const auto later = views_.upper_bound(region.first());
    return std::any_of(std::make_reverse_iterator(later),
                       std::make_reverse_iterator(views_.upper_bound(region.first() - std::max<int64_t>(longest_, 1))),
                       overlaps) ||
           std::any_of(later, views_.lower_bound(region.first() + region.span()), overlaps);
  }

 private:
  static int64_t firstOf(const NDArray& view) { return view.isEmpty() ? 0 : Region(view).first(); }

  std::multimap<int64_t, NDArray> views_;
  int64_t longest_ = 0;
};

}  // namespace tandem::internal
