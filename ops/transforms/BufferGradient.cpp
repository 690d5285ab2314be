#include "ops/transforms/BufferGradient.h"

#include <tandem/ops/creation.h>
#include <tandem/ops/indexing.h>
#include <tandem/ops/specialForms.h>

#include <algorithm>
#include <numeric>

#include "array/overlap.h"
#include "ops/gradients/arrays.h"

namespace tandem::internal {
namespace {

Reach rangeOf(const ViewGeometry& geometry) {
  const Reach reach = reachOf(geometry.info.extents(), geometry.info.strides());
  return {geometry.offset + reach.lowest, geometry.offset + reach.highest};
}

bool isWithin(Reach inner, Reach outer) { return inner.lowest >= outer.lowest && inner.highest <= outer.highest; }

// The view with this geometry, in a dense vector that stands for the buffer's elements from `first` on.
NDArray viewIn(const NDArray& run, int64_t first, const ViewGeometry& geometry) {
  return run.view(ShapeInfo::strided(run.dataType(), geometry.info.extents(), geometry.info.strides()),
                  run.offset() + geometry.offset - first);
}

// The order of the axes under which a view is one dense run, if there is any.
std::optional<Shape> denseOrderOf(const ViewGeometry& geometry) {
  Shape order = geometry.info.extents();
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t axis) { return geometry.info.strides()[axis]; });
  int64_t step = 1;
  for (const int64_t axis : order) {
    if (geometry.info.extents()[axis] > 1 && geometry.info.strides()[axis] != step) return {};
    step *= geometry.info.extents()[axis];
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

void BufferGradient::add(const ViewGeometry& geometry, NDArray gradient) {
  if (gradient.isEmpty()) return;
  Part part{geometry, std::move(gradient)};
  // A broadcast view has each of its elements many times over.
  Shape distinct = geometry.info.extents();
  for (size_t axis = 0; axis < distinct.size(); ++axis)
    distinct[axis] = geometry.info.strides()[axis] == 0 ? 1 : distinct[axis];
  if (!sameValues(distinct, geometry.info.extents())) {
    part.geometry.info = ShapeInfo::strided(geometry.info.dataType(), distinct, geometry.info.strides());
    part.gradient = summedTo(part.gradient, distinct);
  }
  constexpr ptrdiff_t kSearched = 8;
  const auto recent = parts_.end() - std::min(std::ssize(parts_), kSearched);
  const auto same = std::ranges::find(recent, parts_.end(), part.geometry, &Part::geometry);
  if (same == parts_.end()) {
    expect(part.geometry);
    loose_ += part.gradient.lengthOf();
    parts_.push_back(std::move(part));
    // Parts that overlap would pile up.
    if (const Reach range = range_.value_or(Reach());
        parts_.size() > 2 && loose_ > 2 * (range.highest - range.lowest + 1))
      asOneRun(ViewGeometry(parts_.back().geometry));
    return;
  }
  if (!isSpare(same->gradient)) std::swap(same->gradient, part.gradient);
  same->gradient = widened(same->gradient);
  same->gradient = isSpare(same->gradient) ? same->gradient += part.gradient : same->gradient + part.gradient;
}

void BufferGradient::expect(const ViewGeometry& geometry) {
  if (geometry.info.length() == 0) return;
  const Reach added = rangeOf(geometry);
  const Reach range = range_.value_or(added);
  range_ = {std::min(range.lowest, added.lowest), std::max(range.highest, added.highest)};
}

// Makes the parts one dense vector, which reaches over the view too.
const BufferGradient::Part& BufferGradient::asOneRun(const ViewGeometry& geometry) {
  expect(geometry);
  const Reach range = range_.value_or(Reach());
  loose_ = 0;
  const Shape length{range.highest - range.lowest + 1};
  const auto whole = std::ranges::find_if(
      parts_, [&](const Part& part) { return isWithin(range, rangeOf(part.geometry)) && denseOrderOf(part.geometry); });
  NDArray run;
  if (whole == parts_.end()) {
    run = ops::fill(length, 0, computeTypeOf(geometry.info.dataType()));
  } else {
    run = whole->gradient.permute(denseOrderOf(whole->geometry).value_or(Shape())).reshape(length);
    parts_.erase(whole);
    if (!parts_.empty()) run = widened(run);
    if (!run.isContiguous() || (!parts_.empty() && !isSpare(run))) run = run.dup();
  }
  for (const Part& part : parts_) {
    if (const NDArray view = viewIn(run, range.lowest, part.geometry); !overlapsItself(view)) {
      view += part.gradient;
    } else {
      ops::scatter_add(run, viewIn(ops::range(length[0]), range.lowest, part.geometry), part.gradient, run);
    }
  }
  ViewGeometry covered(run);
  covered.info = ShapeInfo(geometry.info.dataType(), length);
  covered.offset = range.lowest;
  parts_ = {{covered, std::move(run)}};
  return parts_[0];
}

std::optional<NDArray> BufferGradient::at(const ViewGeometry& geometry) {
  if (parts_.empty() || geometry.info.length() == 0) return {};
  if (isOnlyAt(geometry)) return parts_[0].gradient;
  const Part& whole = asOneRun(geometry);
  return viewIn(whole.gradient, whole.geometry.offset, geometry);
}

void BufferGradient::clear(const ViewGeometry& geometry) {
  if (geometry.info.length() == 0) return;
  const bool isDense = denseOrderOf(geometry).has_value();
  std::erase_if(parts_, [&](const Part& part) {
    return part.geometry == geometry || (isDense && isWithin(rangeOf(part.geometry), rangeOf(geometry)));
  });
  if (parts_.empty()) return;
  const int64_t first = asOneRun(geometry).geometry.offset;
  NDArray& run = parts_[0].gradient;
  if (!isSpare(run)) run = run.dup();
  viewIn(run, first, geometry).assign(0);
}

void BufferGradient::merge(BufferGradient other) {
  for (Part& part : other.parts_) add(part.geometry, std::move(part.gradient));
}

}  // namespace tandem::internal
