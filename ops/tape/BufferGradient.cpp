#include "ops/tape/BufferGradient.h"

#include <tandem/ops/all.h>

#include <algorithm>
#include <numeric>

#include "array/overlap.h"
#include "ops/gradients/arrays.h"

namespace tandem::internal {
namespace {

Reach rangeOf(const Place& place) {
  const Reach reach = reachOf(place.info.extents(), place.info.strides());
  return {place.offset + reach.lowest, place.offset + reach.highest};
}

bool isWithin(Reach inner, Reach outer) { return inner.lowest >= outer.lowest && inner.highest <= outer.highest; }

// The view of a place, in a dense vector that stands for the buffer's elements from `first` on.
NDArray viewIn(const NDArray& run, int64_t first, const Place& place) {
  return run.view(ShapeInfo::strided(run.dataType(), place.info.extents(), place.info.strides()),
                  run.offset() + place.offset - first);
}

// The order of the axes under which a place is one dense run, if there is any.
std::optional<Shape> denseOrderOf(const Place& place) {
  Shape order = place.info.extents();
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int64_t axis) { return place.info.strides()[axis]; });
  int64_t step = 1;
  for (const int64_t axis : order) {
    if (place.info.extents()[axis] > 1 && place.info.strides()[axis] != step) return {};
    step *= place.info.extents()[axis];
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

void BufferGradient::add(const Place& place, NDArray gradient) {
  if (gradient.isEmpty()) return;
  Part part{place, std::move(gradient)};
  // A broadcast view has each of its elements many times over.
  Shape distinct = place.info.extents();
  for (size_t axis = 0; axis < distinct.size(); ++axis)
    distinct[axis] = place.info.strides()[axis] == 0 ? 1 : distinct[axis];
  if (!sameValues(distinct, place.info.extents())) {
    part.place.info = ShapeInfo::strided(place.info.dataType(), distinct, place.info.strides());
    part.gradient = summedTo(part.gradient, distinct);
  }
  constexpr ptrdiff_t kSearched = 8;
  const auto recent = parts_.end() - std::min(std::ssize(parts_), kSearched);
  const auto same = std::ranges::find(recent, parts_.end(), part.place, &Part::place);
  if (same == parts_.end()) {
    expect(part.place);
    loose_ += part.gradient.lengthOf();
    parts_.push_back(std::move(part));
    // Parts that overlap would pile up.
    if (const Reach range = range_.value_or(Reach());
        parts_.size() > 2 && loose_ > 2 * (range.highest - range.lowest + 1))
      asOneRun(Place(parts_.back().place));
    return;
  }
  if (!isSpare(same->gradient)) std::swap(same->gradient, part.gradient);
  same->gradient = isSpare(same->gradient) ? same->gradient += part.gradient : same->gradient + part.gradient;
}

void BufferGradient::expect(const Place& place) {
  if (place.info.length() == 0) return;
  const Reach added = rangeOf(place);
  const Reach range = range_.value_or(added);
  range_ = {std::min(range.lowest, added.lowest), std::max(range.highest, added.highest)};
}

// Makes the parts one dense vector, which reaches over the place too.
const BufferGradient::Part& BufferGradient::asOneRun(const Place& place) {
  expect(place);
  const Reach range = range_.value_or(Reach());
  loose_ = 0;
  const Shape length{range.highest - range.lowest + 1};
  const auto whole = std::ranges::find_if(
      parts_, [&](const Part& part) { return isWithin(range, rangeOf(part.place)) && denseOrderOf(part.place); });
  NDArray run;
  if (whole == parts_.end()) {
    run = ops::fill(length, 0, place.info.dataType());
  } else {
    run = whole->gradient.permute(denseOrderOf(whole->place).value_or(Shape())).reshape(length);
    parts_.erase(whole);
    if (!run.isContiguous() || (!parts_.empty() && !isSpare(run))) run = run.dup();
  }
  for (const Part& part : parts_) {
    if (const NDArray view = viewIn(run, range.lowest, part.place); !overlapsItself(view)) {
      view += part.gradient;
    } else {
      ops::scatter_add(run, viewIn(ops::range(length[0]), range.lowest, part.place), part.gradient, run);
    }
  }
  Place covered(run);
  covered.offset = range.lowest;
  parts_ = {{covered, std::move(run)}};
  return parts_[0];
}

std::optional<NDArray> BufferGradient::at(const Place& place) {
  if (parts_.empty() || place.info.length() == 0) return {};
  if (isOnlyAt(place)) return parts_[0].gradient;
  const Part& whole = asOneRun(place);
  return viewIn(whole.gradient, whole.place.offset, place);
}

void BufferGradient::clear(const Place& place) {
  if (place.info.length() == 0) return;
  const bool isDense = denseOrderOf(place).has_value();
  std::erase_if(parts_, [&](const Part& part) {
    return part.place == place || (isDense && isWithin(rangeOf(part.place), rangeOf(place)));
  });
  if (parts_.empty()) return;
  const int64_t first = asOneRun(place).place.offset;
  NDArray& run = parts_[0].gradient;
  if (!isSpare(run)) run = run.dup();
  viewIn(run, first, place).assign(0);
}

void BufferGradient::merge(BufferGradient other) {
  for (Part& part : other.parts_) add(part.place, std::move(part.gradient));
}

}  // namespace tandem::internal
