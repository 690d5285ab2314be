#pragma once

#include <tandem/array/NDArray.h>

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <functional>

namespace tandem::internal {

/// The bytes of a buffer that a view has, as runs of one length.
class Region {
 public:
  Region(int64_t first, int64_t bytes) : first_(first), runBytes_(bytes), span_(bytes) {}
  /// Of an array that has elements.
  explicit Region(const NDArray& view);

  int64_t first() const { return first_; }
  /// From the first byte to the end of the last.
  int64_t span() const { return span_; }
  bool isOneRun() const { return axes_.empty(); }
  bool spansMeet(const Region& other) const {
    return first_ < other.first_ + other.span_ && other.first_ < first_ + span_;
  }

  using Visitor = std::function<void(int64_t first, int64_t bytes)>;
  void forEachRun(const Visitor& visit) const { visitFrom(axes_.size(), first_, visit); }
  /// The same without the bytes that any of `others` has.
  void forEachRunOutside(List<Region> others, const Visitor& visit) const;

  friend bool operator==(const Region&, const Region&) = default;

 private:
  void visitFrom(size_t axes, int64_t first, const Visitor& visit) const;

  int64_t first_;
  int64_t runBytes_;
  int64_t span_;
  // The stride in bytes and the extent of each axis that repeats the run, from the shortest stride up.
  boost::container::small_vector<std::pair<int64_t, int64_t>, 2> axes_;
};

}  // namespace tandem::internal
