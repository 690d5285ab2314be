#include <algorithm>

#include "Window.h"

namespace tandem::dialect {
namespace {

Layout layoutOf(const Call& c, int axes) { return {axes, c.flag("channelsLast")}; }

// Returns weights as [out, in, kernel...]. The formats are [kernel..., in, out], that one, and [out, kernel..., in].
NDArray weightsOf(const Call& c, const NDArray& weights, int axes) {
  requireRank("weights", weights, axes + 2);
  const int64_t format = c.integerIn("weightsFormat", 0, 2);
  if (format == 1) return asFloats(weights);
  return moveAxis(asFloats(format == 0 ? moveAxis(weights, -1, 0) : weights), -1, 1);
}

NDArray convolve(NDArray x, const NDArray& weights, std::optional<NDArray> bias, const Window& window,
                 int64_t groups = 1) {
  const Integers margins = window.margins(extentsOf(x, 2));
  // Equal margins need no copy of the image.
  Integers padding, rest;
  for (size_t at = 0; at < margins.size(); at += 2) {
    padding.push_back(std::max<int64_t>(std::min(margins[at], margins[at + 1]), 0));
    rest.insert(rest.end(), {margins[at] - padding.back(), margins[at + 1] - padding.back()});
  }
  x = withMargins(as(x, weights.dataType()), rest);
  if (bias) bias = as(alongAxis("bias", *bias, weights, 0).reshape({-1}), weights.dataType());
  const auto conv = window.axes() == 1 ? ops::conv1d : window.axes() == 2 ? ops::conv2d : ops::conv3d;
  return conv(x, weights, bias, window.stride, padding, window.dilation, groups, false, {});
}

Function convolution(int axes) {
  return [=](const Call& c) {
    const Layout layout = layoutOf(c, axes);
    const NDArray weights = weightsOf(c, c[1], axes);
    return layout.out(convolve(layout.in(c[0]), weights, c.optional(2), Window::of(c, axes, extentsOf(weights, 2))));
  };
}

NDArray pointwise(const Call& c, const NDArray& x, const NDArray& weights, const std::optional<NDArray>& bias) {
  const NDArray matrix = weightsOf(c, weights, 2);
  requireShape("the pointwise weights, as [out, in, 1, 1],", matrix, {matrix.sizeAt(0), x.sizeAt(1), 1, 1});
  return convolve(x, matrix, bias, {{1, 1}, {1, 1}, {0, 0}, {1, 1}});
}

// The inputs are x, depthwise weights, and optionally pointwise weights and a bias.
NDArray separable(const Call& c) {
  const Layout layout = layoutOf(c, 2);
  const NDArray x = layout.in(c[0]), weights = weightsOf(c, c[1], 2).swapaxes(0, 1);
  const Window window = Window::of(c, 2, extentsOf(weights, 2));
  if (weights.sizeAt(0) != x.sizeAt(1))
    fail(Status::BAD_SHAPE, "the weights are for ", weights.sizeAt(0), " channels, but x has ", x.sizeAt(1));
  const bool hasPointwise = c.inputs.size() == 4 || (c.inputs.size() == 3 && c[2].rankOf() == 4);
  const NDArray z = convolve(x, weights.reshape(joined({{-1, 1}, window.size})),
                             hasPointwise ? std::nullopt : c.optional(2), window, x.sizeAt(1));
  return layout.out(hasPointwise ? pointwise(c, z, c[2], c.optional(3)) : z);
}

// Returns the transposed convolution, cropped or padded to the extents of the image that the window slides over.
NDArray transposed(const NDArray& x, const NDArray& weights, const Window& window, const Integers& extents) {
  const auto conv = window.axes() == 2 ? ops::conv_transpose2d : ops::conv_transpose3d;
  const NDArray whole = conv(as(x, weights.dataType()), weights, {}, window.stride, {}, {}, 1, window.dilation, {});
  Integers margins = window.margins(extents);
  for (int axis = 0; axis < window.axes(); ++axis) {
    const size_t at = size_t{2} * axis;
    const int64_t reach = extents[axis] + margins[at] + margins[at + 1] - window.span(axis);
    if (reach < 0 || reach / window.stride[axis] + 1 != x.sizeAt(2 + axis))
      fail(Status::BAD_SHAPE, "an image of ", Shape(extents), " has no convolution of ", Shape(extentsOf(x, 2)));
    margins[at + 1] = extents[axis] - whole.sizeAt(2 + axis) + margins[at];
    margins[at] = -margins[at];
  }
  return withMargins(whole, margins);
}

Function deconvolution(int axes) {
  return [=](const Call& c) {
    const Layout layout = layoutOf(c, axes);
    const NDArray x = layout.in(c[0]), weights = weightsOf(c, c[1], axes);
    const Window window = Window::of(c, axes, extentsOf(weights, 2));
    Integers extents;
    for (int axis = 0; axis < axes; ++axis) {
      const int64_t strided = inRange("an extent", x.sizeAt(2 + axis), 1, kMaxSize) * window.stride[axis];
      const int64_t more = window.span(axis) - window.stride[axis] - 2 * window.padding[axis];
      extents.push_back(window.mode == Window::VALID ? strided + more : strided);
    }
    const NDArray z = transposed(x, weights, window, extents);
    return layout.out(c.optional(2) ? z + as(alongAxis("bias", c[2], z, 1), z.dataType()) : z);
  };
}

NDArray inputGradient(const Call& c) {
  const Layout layout = layoutOf(c, 2);
  const Integers shape = integersOf(requireLength("inputShape", c[0], {4}));
  const int height = layout.channelsLast ? 1 : 2;
  const Integers extents{inRange("the height", shape[height], 1, kMaxSize),
                         inRange("the width", shape[height + 1], 1, kMaxSize)};
  const NDArray weights = weightsOf(c, c[1], 2);
  const NDArray dx = transposed(layout.in(c[2]), weights, Window::of(c, 2, extentsOf(weights, 2)), extents);
  return requireShape("the result", layout.out(dx), shape);
}

// Returns the windows of an image as [batch, channels, kH, kW, oH, oW].
NDArray columnsOf(const NDArray& x, const Window& window, double value) {
  return window.over(window.padded(x, value)).permute({0, 1, 4, 5, 2, 3});
}

// im2col and col2im take their padding as given, whatever the mode. That sets only how many windows there are.
NDArray imageToColumns(const Call& c) {
  const NDArray x = requireRank("x", c[0], 4);
  Window window = Window::of(c, 2);
  if (window.mode == Window::VALID) return columnsOf(x, window, c.real("padValue"));
  Integers margins = window.margins(extentsOf(x, 2));
  for (const int at : {0, 2}) {
    const int64_t before = c.integerIn(at == 0 ? "pH" : "pW", -kMaxSize, kMaxSize);
    margins[at + 1] += margins[at] - before;
    margins[at] = before;
  }
  window.mode = Window::VALID;
  return columnsOf(withMargins(x, margins, c.real("padValue")), window, 0);
}

NDArray columnsToImage(const Call& c) {
  const NDArray x = asFloats(requireRank("x", c[0], 6));
  const Window window{extentsOf(x, 2, 4),
                      {c.integer("sH"), c.integer("sW")},
                      {c.integer("pH"), c.integer("pW")},
                      {c.integer("dH"), c.integer("dW")}};
  window.check();
  Integers extents, margins;
  for (const int axis : {0, 1}) {
    extents.push_back((inRange("an extent", x.sizeAt(4 + axis), 1, kMaxSize) - 1) * window.stride[axis] +
                      window.span(axis));
    const int64_t wanted = c.integerIn(axis == 0 ? "height" : "width", 1, kMaxSize);
    margins.insert(margins.end(), {-window.padding[axis], wanted - extents.back() + window.padding[axis]});
  }
  const NDArray columns = x.reshape({x.sizeAt(0), productOf(extentsOf(x, 1, 4)), productOf(extentsOf(x, 4))});
  return withMargins(ops::fold(columns, extents, window.size, window.dilation, {}, window.stride), margins);
}

}  // namespace

void addConvolutions(Dialect& d) {
  const auto arguments = [](int axes) { return Window::arguments(axes) + " channelsLast=0 weightsFormat=0"; };
  const std::string inputs = "x weights bias?";
  d.addWithGradient("conv1d", inputs + arguments(1), convolution(1));
  d.addWithGradient("conv2d", inputs + arguments(2), convolution(2));
  d.addWithGradient("conv3dnew", inputs + arguments(3), convolution(3));
  d.addWithGradient("deconv2d", inputs + arguments(2), deconvolution(2));
  d.addWithGradient("deconv3d", inputs + arguments(3), deconvolution(3));
  d.addWithGradient("depthwise_conv2d", inputs + arguments(2), separable);
  d.add("sconv2d", "x depthwise pointwise? bias?" + arguments(2), separable);
  d.add("sconv2d_bp", "x dOut depthwise pointwise? bias?" + arguments(2) + " | -> gradients...",
        backwardOf(separable, kAll, 1));
  d.add("pointwise_conv2d", inputs + " | i channelsLast=0 weightsFormat=0", [](const Call& c) {
    const Layout layout = layoutOf(c, 2);
    return layout.out(pointwise(c, layout.in(c[0]), c[1], c.optional(2)));
  });
  d.add("conv2d_input_bp", "inputShape weights dOut" + arguments(2), inputGradient);
  d.add("deconv2d_tf", "outputShape weights x" + arguments(2), inputGradient);
  d.addWithGradient("im2col", "x" + Window::arguments(2) + " | t padValue=0", imageToColumns);
  d.add("col2im", "x | i sH sW pH pW height width dH dW", columnsToImage);
}

}  // namespace tandem::dialect
