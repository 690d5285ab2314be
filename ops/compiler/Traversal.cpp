#include "ops/compiler/Traversal.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace tandem::internal {

Traversal::Traversal(const View& visited, const View& model) : view(visited) {
  std::vector<int> order;
  for (int axis = model.info.rank() - 1; axis >= 0; --axis) {
    if (model.info.extents()[axis] > 1) order.push_back(axis);
  }
  std::ranges::sort(order, {}, [&](int axis) { return std::pair(std::abs(model.info.strides()[axis]), -axis); });
  for (const int axis : order) {
    const int own = axis - (model.info.rank() - view.info.rank());
    const Axis next{model.info.extents()[axis],
                    own >= 0 && view.info.extents()[own] > 1 ? view.info.strides()[own] : 0};
    if (!axes.empty() && next.stride == axes.back().stride * axes.back().extent) {
      axes.back().extent *= next.extent;
    } else {
      axes.push_back(next);
    }
  }
}

bool Traversal::isTransposed() const {
  constexpr int64_t kApart = 16;
  return axes.size() > 1 && std::abs(axes[0].stride) >= kApart &&
         std::ranges::any_of(axes, [&](Axis axis) { return axis.stride != 0 && std::abs(axis.stride) < kApart; });
}

int64_t Traversal::strideOutside(int64_t inner) const {
  for (const auto [extent, stride] : axes) {
    if (inner < extent) return stride * inner;
    inner /= extent;
  }
  return 0;
}

}  // namespace tandem::internal
