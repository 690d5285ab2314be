#pragma once

#include <string>

#include "common.h"

namespace tandem::dialect {

/// The sliding window of a convolution or a pooling. Its methods take images as [batch, channels, space...].
struct Window {
  enum Mode : uint8_t { VALID, SAME, CAUSAL };

  /// Returns the names of the iArgs that `of` reads, for this many axes of space.
  static std::string arguments(int axes);
  /// Reads a window from the call's iArgs. A size of 0 or less is taken from `sizesOfWeights`.
  static Window of(const Call& call, int axes, const Integers& sizesOfWeights = {});

  /// Throws if a size, stride, padding or dilation is out of range.
  void check() const;
  int axes() const { return static_cast<int>(size.size()); }
  /// Returns how many elements it spans along an axis, with the gaps of dilation.
  int64_t span(int axis) const { return (size[axis] - 1) * dilation[axis] + 1; }
  /// Returns the margins before and after each axis of an image with these extents of space. In the mode SAME, a stride
  /// above the span makes one negative, which crops the image.
  Integers margins(const Integers& extents) const;
  /// Returns the image with those margins.
  NDArray padded(const NDArray& x, const NDArray& value = 0) const;
  /// Returns a view of the windows of a padded image, as [batch, channels, positions..., window...].
  NDArray over(NDArray padded) const;

  Integers size, stride, padding, dilation;
  Mode mode = VALID;
};

/// Returns an image with margins before and after each axis of space. A negative one crops.
NDArray withMargins(NDArray x, const Integers& margins, const NDArray& value = 0);

/// Converts between the layout of a call's images and channels first.
struct Layout {
  NDArray in(const NDArray& x) const;
  NDArray out(const NDArray& x) const { return channelsLast ? moveAxis(x, 1, -1) : x; }

  int axes;
  bool channelsLast;
};

}  // namespace tandem::dialect
