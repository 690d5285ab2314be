#pragma once

#include "ops/compiler/Graph.h"

namespace tandem::internal {

/// The order in which a loop visits the elements of a view. Axes are merged wherever they can be, so two views that are
/// visited alike have equal traversals, whatever their shapes.
struct Traversal {
  struct Axis {
    int64_t extent;
    int64_t stride;

    friend bool operator==(Axis, Axis) = default;
  };

  /// The traversal of a view that broadcasts to `model`, in a loop that runs through `model` in memory order.
  Traversal(const View& visited, const View& model);

  bool isDense() const { return axes.size() == 1 && axes[0].stride == 1; }
  /// Returns whether the loop runs across the view's rows, and so would use little of each cache line.
  bool isTransposed() const;
  /// Returns the stride of a loop's axis that lies outside `inner` elements.
  int64_t strideOutside(int64_t inner) const;

  friend bool operator==(const Traversal& a, const Traversal& b) {
    return a.view.buffer == b.view.buffer && a.view.offset == b.view.offset && a.view.type() == b.view.type() &&
           a.axes == b.axes;
  }

  View view;
  /// Innermost first.
  std::vector<Axis> axes;
};

}  // namespace tandem::internal
