#pragma once

#include <optional>
#include <vector>

#include "ops/tape/Place.h"

namespace tandem::internal {

/// The gradient of a buffer's elements: the sum of parts, each of which is that of one view. Parts stay apart until
/// another view's is asked for, so that using an array whole, or row by row, costs no more than the rows do.
class BufferGradient {
 public:
  bool isZero() const { return parts_.empty(); }
  bool isOnlyAt(const Place& place) const { return parts_.size() == 1 && parts_[0].place == place; }

  /// `gradient` has the place's shape and dtype.
  void add(const Place& place, NDArray gradient);
  /// Of a place that does not overlap itself; nothing if it is zero.
  std::optional<NDArray> at(const Place& place);
  /// Says that at() will be asked for the place, so that one run can be made for all such.
  void expect(const Place& place);
  /// Makes it zero at such a place.
  void clear(const Place& place);
  void merge(BufferGradient other);

 private:
  struct Part {
    Place place;
    NDArray gradient;
  };

  const Part& asOneRun(const Place& place);

  std::vector<Part> parts_;
  // What the next run will reach over, and how many elements have been added as parts since the last.
  std::optional<Reach> range_;
  int64_t loose_ = 0;
};

}  // namespace tandem::internal
