// What convolution, pooling and resampling share: their windows, and the layouts of their images.
#pragma once

#include "ops/declarable/common.h"
#include "ops/launchers/convolution.h"

namespace tandem::internal {

/// The options of a window, as the caller gave them. Each list has a value for each axis, one for all, or none.
struct WindowOptions {
  List<int64_t> size, stride, padding, dilation;
};

/// Returns a list's value for one of `count` axes, or `preset` if it is empty. Throws if it has another length, or if
/// the value is below `least` or above kMaxSpatialExtent.
int64_t valueOnAxis(List<int64_t> values, int axis, int count, const char* name, int64_t preset, int64_t least);

/// Returns the windows on the last `count` of the three axes. The stride defaults to the size if `tiles`, and else
/// to 1.
Windows windowsOf(const WindowOptions& options, int count, bool tiles = false);

/// Returns how often a window fits an axis that has `after` more padding at its end. Throws if it does not.
int64_t windowCount(const Window& window, int64_t extent, int64_t after, bool roundsUp = false);

/// Throws unless x is [batch, channels, ...] or [channels, ...] with `count` further axes, which have elements.
void checkImages(const NDArray& x, int count);

/// Returns the last `count` extents, after as many 1s as make them three.
std::array<int64_t, kSpatialAxes> spatialExtents(const Shape& extents, int count);

/// Returns the view [batch, depth, height, width, channels] of images that have `count` spatial axes.
NDArray withChannelsLast(const NDArray& x, int count);
/// Undoes that, for a result of this shape.
NDArray withChannelsFirst(const NDArray& y, const Shape& extents);

/// Calls `function` on images as [planes, depth, height, width, channels], with the channels last if they lie so in
/// memory, and otherwise among the planes. Returns its result in the same layout, with this shape.
NDArray overPlanes(const NDArray& x, int count, const Shape& extents,
                   const std::function<NDArray(const NDArray&)>& function);

/// Windows as arguments of an op, and back.
std::vector<int64_t> flattened(const Windows& windows);
Windows windowsIn(List<int64_t> values);

}  // namespace tandem::internal
