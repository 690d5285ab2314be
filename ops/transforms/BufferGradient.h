#pragma once

#include <optional>
#include <vector>

#include "ops/transforms/ViewGeometry.h"

namespace tandem::internal {

/// The gradient of a buffer's elements: the sum of parts, each of which is that of one view. Parts stay apart until
/// another view's is asked for, so that using an array whole, or row by row, costs no more than the rows do.
class BufferGradient {
 public:
  bool isZero() const { return parts_.empty(); }
  bool isOnlyAt(const ViewGeometry& geometry) const { return parts_.size() == 1 && parts_[0].geometry == geometry; }

  /// `gradient` has the view's shape and dtype. For 16-bit floats it may be float32, as sums of them are.
  void add(const ViewGeometry& geometry, NDArray gradient);
  /// Of a view that does not overlap itself; nothing if it is zero.
  std::optional<NDArray> at(const ViewGeometry& geometry);
  /// Says that at() will be asked for the view, so that one run can be made for all such.
  void expect(const ViewGeometry& geometry);
  /// Makes it zero at such a view.
  void clear(const ViewGeometry& geometry);
  void merge(BufferGradient other);

 private:
  struct Part {
    ViewGeometry geometry;
    NDArray gradient;
  };

  const Part& asOneRun(const ViewGeometry& geometry);

  std::vector<Part> parts_;
  // What the next run will reach over, and how many elements have been added as parts since the last.
  std::optional<Reach> range_;
  int64_t loose_ = 0;
};

}  // namespace tandem::internal
