#include "Window.h"

#include <algorithm>

namespace tandem::dialect {
namespace {

std::string nameOf(char kind, int axis, int axes) { return {kind, "DHW"[3 - axes + axis]}; }

}  // namespace

std::string Window::arguments(int axes) {
  std::string names = " | i";
  for (const char kind : {'k', 's', 'p', 'd'}) {
    for (int axis = 0; axis < axes; ++axis) names += ' ' + nameOf(kind, axis, axes);
  }
  return names + " paddingMode";
}

Window Window::of(const Call& call, int axes, const Integers& sizesOfWeights) {
  Window window;
  window.mode = static_cast<Mode>(call.integerIn("paddingMode", VALID, CAUSAL));
  for (int axis = 0; axis < axes; ++axis) {
    const int64_t size = call.integer(nameOf('k', axis, axes));
    window.size.push_back(size > 0 || sizesOfWeights.empty() ? size : sizesOfWeights[axis]);
    window.stride.push_back(call.integer(nameOf('s', axis, axes)));
    window.padding.push_back(window.mode == VALID ? call.integer(nameOf('p', axis, axes)) : 0);
    window.dilation.push_back(call.integer(nameOf('d', axis, axes)));
  }
  if (!sizesOfWeights.empty() && window.size != sizesOfWeights)
    fail(Status::BAD_SHAPE, "the kernel is ", Shape(window.size), ", but that of the weights is ",
         Shape(sizesOfWeights));
  window.check();
  return window;
}

void Window::check() const {
  for (int axis = 0; axis < axes(); ++axis) {
    inRange("a kernel size", size[axis], 1, kMaxSize);
    inRange("a stride", stride[axis], 1, kMaxSize);
    inRange("a padding", padding[axis], 0, kMaxSize);
    inRange("a dilation", dilation[axis], 1, kMaxSize);
  }
}

Integers Window::margins(const Integers& extents) const {
  Integers margins;
  for (int axis = 0; axis < axes(); ++axis) {
    const int64_t total = mode == VALID ? 2 * padding[axis] : span(axis) - 1 - (extents[axis] - 1) % stride[axis];
    const int64_t before = mode == CAUSAL ? span(axis) - 1 : total / 2;
    margins.insert(margins.end(), {before, std::max<int64_t>(total - before, 0)});
  }
  return margins;
}

NDArray Window::padded(const NDArray& x, const NDArray& value) const {
  return withMargins(x, margins(extentsOf(x, 2)), value);
}

NDArray Window::over(NDArray padded) const {
  for (int axis = 0; axis < axes(); ++axis) {
    const NDArray runs = ops::sliding_window_view(padded, span(axis), 2 + axis);
    padded = part(part(runs, 2 + axis, {.step = stride[axis]}), -1, {.step = dilation[axis]});
  }
  return padded;
}

NDArray withMargins(NDArray x, const Integers& margins, const NDArray& value) {
  Integers widths(4, 0);
  for (const int64_t margin : margins) widths.push_back(std::max<int64_t>(margin, 0));
  if (std::ranges::max(widths) > 0) x = ops::pad(x, widths, "constant", as(value, x.dataType()));
  for (int axis = 2; axis < x.rankOf(); ++axis) {
    const int64_t before = margins[2 * axis - 4], after = margins[2 * axis - 3];
    if (before < 0) x = part(x, axis, {.start = -before});
    if (after < 0) x = part(x, axis, {.stop = after});
  }
  return x;
}

NDArray Layout::in(const NDArray& x) const {
  requireRank("an image", x, axes + 2);
  return channelsLast ? moveAxis(x, -1, 1) : x;
}

}  // namespace tandem::dialect
