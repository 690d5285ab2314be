#include "array/Region.h"

#include <algorithm>
#include <vector>

#include "array/layout.h"
#include "array/typeTable.h"

namespace tandem::internal {

Region::Region(const NDArray& view)
    : first_(view.offset() * rowOf(view.dataType()).size), runBytes_(rowOf(view.dataType()).size), span_(runBytes_) {
  if (shape::elementWiseStride(view.shapeInfo()) == 1) {
    span_ = runBytes_ *= view.lengthOf();
    return;
  }
  for (int axis = 0; axis < view.rankOf(); ++axis) {
    const int64_t extent = extentsOf(view)[axis];
    if (extent == 1) continue;
    const int64_t stride = stridesOf(view)[axis] * runBytes_;
    if (stride < 0) first_ += stride * (extent - 1);
    span_ += std::abs(stride) * (extent - 1);
    axes_.emplace_back(std::abs(stride), extent);
  }
  std::ranges::sort(axes_);
  for (; !axes_.empty() && axes_.front().first <= runBytes_; axes_.erase(axes_.begin()))
    runBytes_ += axes_.front().first * (axes_.front().second - 1);
}

void Region::visitFrom(size_t axes, int64_t first, const Visitor& visit) const {
  if (axes == 0) return visit(first, runBytes_);
  const auto [stride, extent] = axes_[axes - 1];
  for (int64_t i = 0; i < extent; ++i) visitFrom(axes - 1, first + i * stride, visit);
}

void Region::forEachRunOutside(List<Region> others, const Visitor& visit) const {
  if (std::ranges::none_of(others, [&](const Region& other) { return spansMeet(other); })) return forEachRun(visit);
  std::vector<bool> isTaken(span_);
  const auto flagOf = [&](int64_t byte) { return isTaken.begin() + std::clamp<int64_t>(byte - first_, 0, span_); };
  for (const Region& other : others)
    other.forEachRun([&](int64_t first, int64_t bytes) { std::fill(flagOf(first), flagOf(first + bytes), true); });
  forEachRun([&](int64_t first, int64_t bytes) {
    const auto end = flagOf(first + bytes);
    for (auto start = std::find(flagOf(first), end, false); start != end;) {
      const auto stop = std::find(start, end, true);
      visit(first_ + (start - isTaken.begin()), stop - start);
      start = std::find(stop, end, false);
    }
  });
}

}  // namespace tandem::internal
