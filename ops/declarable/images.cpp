#include "ops/declarable/images.h"

namespace tandem::internal {

int64_t valueOnAxis(List<int64_t> values, int axis, int count, const char* name, int64_t preset, int64_t least) {
  if (values.size() > 1 && std::ssize(values) != count)
    fail(Status::BAD_PARAMS, name, " must have 1 or ", count, " values, but has ", values.size());
  const int64_t value = values.empty() ? preset : values[values.size() == 1 ? 0 : axis];
  if (value < least || value > kMaxSpatialExtent)
    fail(Status::BAD_PARAMS, name, " must be from ", least, " to ", kMaxSpatialExtent, ", not ", value);
  return value;
}

Windows windowsOf(const WindowOptions& options, int count, bool tiles) {
  Windows windows;
  for (int axis = 0; axis < count; ++axis) {
    const int64_t taps = valueOnAxis(options.size, axis, count, "the window's size", 0, 1);
    Window& window = windows[kSpatialAxes - count + axis];
    window = {taps, valueOnAxis(options.stride, axis, count, "stride", tiles ? taps : 1, 1),
              valueOnAxis(options.dilation, axis, count, "dilation", 1, 1),
              valueOnAxis(options.padding, axis, count, "padding", 0, 0)};
    if (window.reach() > kMaxSpatialExtent)
      fail(Status::BAD_PARAMS, "the window spans ", window.reach(), " elements, of at most ", kMaxSpatialExtent);
  }
  return windows;
}

int64_t windowCount(const Window& window, int64_t extent, int64_t after, bool roundsUp) {
  const int64_t room = window.before + extent + after - window.reach() + (roundsUp ? window.stride - 1 : 0);
  if (room < 0) {
    fail(Status::BAD_SHAPE, "a window that spans ", window.reach(), " elements does not fit an axis of ", extent,
         ", with ", window.before + after, " of padding");
  }
  const int64_t count = room / window.stride + 1;
  // No window starts in the padding at the end.
  return roundsUp && window.positionOf(count - 1, 0) >= extent ? count - 1 : count;
}

void checkImages(const NDArray& x, int count) {
  if (x.rankOf() != count + 1 && x.rankOf() != count + 2) {
    fail(Status::BAD_RANK, "x must have ", count + 2, " axes, or ", count + 1, " without a batch, but has shape ",
         x.shape());
  }
  for (const int64_t extent : spatialExtents(x.shape(), count)) {
    if (extent == 0 || extent > kMaxSpatialExtent)
      fail(Status::BAD_SHAPE, "the spatial axes of x ", x.shape(), " must have from 1 to ", kMaxSpatialExtent,
           " elements");
  }
}

std::array<int64_t, kSpatialAxes> spatialExtents(const Shape& extents, int count) {
  std::array<int64_t, kSpatialAxes> three{1, 1, 1};
  std::copy(extents.end() - count, extents.end(), three.end() - count);
  return three;
}

NDArray withChannelsLast(const NDArray& x, int count) {
  const auto [depth, height, width] = spatialExtents(x.shape(), count);
  return x.reshape({x.rankOf() == count + 2 ? x.sizeAt(0) : 1, x.sizeAt(-count - 1), depth, height, width})
      .permute({0, 2, 3, 4, 1});
}

NDArray withChannelsFirst(const NDArray& y, const Shape& extents) {
  return y.permute({0, 4, 1, 2, 3}).reshape(extents);
}

NDArray overPlanes(const NDArray& x, int count, const Shape& extents,
                   const std::function<NDArray(const NDArray&)>& function) {
  const NDArray images = withChannelsLast(x, count);
  if (!x.isContiguous() && std::abs(images.strideAt(4)) == 1) return withChannelsFirst(function(images), extents);
  return function(x.reshape({-1, images.sizeAt(1), images.sizeAt(2), images.sizeAt(3), 1})).reshape(extents);
}

std::vector<int64_t> flattened(const Windows& windows) {
  std::vector<int64_t> values;
  values.reserve(24);
  for (const Window& one : windows) values.insert(values.end(), {one.taps, one.stride, one.dilation, one.before});
  return values;
}

Windows windowsIn(List<int64_t> values) {
  Windows windows;
  for (size_t at = 0; Window & window : windows) {
    window = {values[at], values[at + 1], values[at + 2], values[at + 3]};
    at += 4;
  }
  return windows;
}

}  // namespace tandem::internal
