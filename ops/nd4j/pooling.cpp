// Pooling, upsampling, and other ops on the windows of an image.
#include <algorithm>
#include <limits>

#include "Window.h"

namespace tandem::dialect {
namespace {

using Pool = NDArray (*)(const Call&, const NDArray&, const Window&);

NDArray lowestFor(const NDArray& x) {
  return isFloat(x.dataType()) ? -std::numeric_limits<double>::infinity() : x.min();
}

Integers windowAxes(const Window& window) { return axesFrom(2 + window.axes(), 2 + 2 * window.axes()); }

NDArray greatest(const Call& /*call*/, const NDArray& x, const Window& window) {
  const NDArray padded = window.padded(x, lowestFor(x));
  if (!isFloat(x.dataType())) return window.over(padded).max(windowAxes(window));
  const auto pool = window.axes() == 2 ? ops::max_pool2d : ops::max_pool3d;
  return pool(padded, window.size, window.stride, {}, window.dilation, false, {});
}

NDArray meanWithPadding(const NDArray& x, const Window& window) {
  if (std::ranges::max(window.dilation) > 1) return window.over(window.padded(x)).mean(windowAxes(window));
  const auto pool = window.axes() == 2 ? ops::avg_pool2d : ops::avg_pool3d;
  return pool(window.padded(x), window.size, window.stride, {}, false, true, {}, {});
}

NDArray average(const Call& c, const NDArray& x, const Window& window) {
  NDArray means = meanWithPadding(asFloats(x), window);
  if (c.integerIn("countPadding", 0, 1) == 1 || std::ranges::max(window.margins(extentsOf(x, 2))) <= 0) return means;
  return means / meanWithPadding(ops::fill(joined({{1, 1}, extentsOf(x, 2)}), 1, means.dataType()), window);
}

NDArray pNorm(const Call& c, const NDArray& x, const Window& window) {
  const auto p = static_cast<double>(c.integerIn("p", 1, kMaxSize));
  return ops::vector_norm(window.over(window.padded(asFloats(x))), p, windowAxes(window));
}

// An index counts the elements of one example, in the order of its layout.
OpResults greatestWithIndex(const Call& c) {
  const Layout layout{2, c.flag("channelsLast")};
  const Window window = Window::of(c, 2);
  const NDArray x = layout.in(c[0]);
  const Integers example = extentsOf(c[0], 1);
  const NDArray positions = layout.in(ops::range(productOf(example)).reshape(joined({{1}, example})));
  const NDArray indices = asRows(window.over(window.padded(positions, -1)), {4, 5});
  const NDArray values = greatest(c, x, window), windows = asRows(window.over(window.padded(x)), {4, 5});
  const NDArray isGreatest = (indices >= 0) & ((windows == ops::expand_dims(values, {-1})) | ops::isnan(windows));
  const NDArray chosen = ops::take_along_axis(indices.broadcastTo(windows.shape()), isGreatest.argmax({-1}, true));
  return {layout.out(values), layout.out(as(chosen.squeeze({-1}), c.type("indexType", INT64)))};
}

NDArray upsampled(const Call& c, const Integers& factors) {
  const Layout layout{static_cast<int>(factors.size()), !c.flag("channelsFirst")};
  const NDArray x = layout.in(c[0]);
  Integers single = extentsOf(x, 0, 2), repeated = single, shape = single;
  for (int axis = 0; axis < layout.axes; ++axis) {
    single.insert(single.end(), {x.sizeAt(2 + axis), 1});
    repeated.insert(repeated.end(), {x.sizeAt(2 + axis), inRange("a factor", factors[axis], 1, kMaxSize)});
    shape.push_back(productOf({x.sizeAt(2 + axis), factors[axis]}));
  }
  return layout.out(x.reshape(single).broadcastTo(repeated).reshape(shape));
}

// The factors follow from the shapes.
Function upsamplingGradient(int axes) {
  return [=](const Call& c) -> OpResults {
    const Layout layout{axes, !c.flag("channelsFirst")};
    Integers factors = extentsOf(layout.in(c[1]), 2);
    for (int axis = 0; axis < axes; ++axis) factors[axis] /= std::max<int64_t>(layout.in(c[0]).sizeAt(2 + axis), 1);
    return gradientsOf([&](const Call& forward) { return upsampled(forward, factors); }, c, {c[1]}, 1);
  };
}

// These two come from TensorFlow, which never crops in the mode SAME.
NDArray tensorFlowWindows(const NDArray& image, const Window& window, const NDArray& padValue) {
  window.check();
  const NDArray x = Layout{2, true}.in(image);
  Integers margins = window.margins(extentsOf(x, 2));
  for (int64_t& margin : margins) margin = std::max<int64_t>(margin, 0);
  return moveAxis(window.over(withMargins(x, margins, padValue)), 1, -1);
}

NDArray greyDilation(const Call& c) {
  const Integers given = c.optional(2) ? joined({integersOf(c[2]), integersOf(c[3])}) : c.integers("ratesAndStrides");
  if (given.size() != 8) fail(Status::BAD_ARGUMENTS, "needs 4 rates and 4 strides, but got ", given.size(), " in all");
  const NDArray x = asFloats(c[0]), weights = as(requireRank("weights", c[1], 3), x.dataType());
  const Window window{extentsOf(weights, 0, 2),
                      {given[5], given[6]},
                      {0, 0},
                      {given[1], given[2]},
                      c.flag("same") ? Window::SAME : Window::VALID};
  return (tensorFlowWindows(x, window, lowestFor(x)) + weights).max({3, 4});
}

NDArray imagePatches(const Call& c) {
  const Window window{{c.integer("kH"), c.integer("kW")},
                      {c.integer("sH"), c.integer("sW")},
                      {0, 0},
                      {c.integer("dH"), c.integer("dW")},
                      c.flag("same") ? Window::SAME : Window::VALID};
  return asRows(tensorFlowWindows(c[0], window, 0), {3, 4, 5});
}

}  // namespace

void addPooling(Dialect& d) {
  const auto addPool = [&](const char* names, int axes, const std::string& option, Pool pool) {
    d.addWithGradient(names, "x" + Window::arguments(axes) + option + " channelsLast=0", [=](const Call& c) {
      const Layout layout{axes, c.flag("channelsLast")};
      return layout.out(pool(c, layout.in(c[0]), Window::of(c, axes)));
    });
  };
  addPool("maxpool2d MaxPool2D MaxPool maxpool", 2, " unused=0", greatest);
  addPool("maxpool3dnew", 3, " unused=0", greatest);
  addPool("avgpool2d AvgPool2D AvgPool avgpool", 2, " countPadding", average);
  addPool("avgpool3dnew", 3, " countPadding", average);
  addPool("pnormpool2d PnormPool2D PnormPool pnormpool", 2, " p", pNorm);
  d.add("max_pool_with_argmax",
        "x" + Window::arguments(2) + " unused=0 channelsLast=0 | d indexType? | -> values indices", greatestWithIndex);

  d.add("upsampling2d upsampling", "x | i factorH factorW channelsFirst=0",
        [](const Call& c) { return upsampled(c, {c.integer("factorH"), c.integer("factorW")}); });
  d.add("upsampling3d", "x | i factorD factorH factorW channelsFirst=0",
        [](const Call& c) { return upsampled(c, {c.integer("factorD"), c.integer("factorH"), c.integer("factorW")}); });
  d.add("upsampling2d_bp upsampling_bp", "x dOut | i channelsFirst=0", upsamplingGradient(2));
  d.add("upsampling3d_bp", "x dOut | i channelsFirst=0", upsamplingGradient(3));
  d.add("dilation2d", "x weights rates? strides? | i same ratesAndStrides...", greyDilation);
  d.add("extract_image_patches", "x | i kH kW sH sW dH dW same", imagePatches);
}

}  // namespace tandem::dialect
