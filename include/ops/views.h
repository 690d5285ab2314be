#pragma once

#include <cstdint>
#include <vector>

#include "Out.h"

/// These give views of x. Given `out`, they copy the view's elements into it. For slices see NDArray::slice.
namespace tandem::ops {

/// A copy where the strides allow no view. One extent may be -1.
TND_API NDArray reshape(const NDArray& x, const Shape& extents, Out out = {});
TND_API NDArray permute(const NDArray& x, List<int64_t> axes, Out out = {});
TND_API NDArray transpose(const NDArray& x, Out out = {});
/// New axes of extent 1, at these places of the result.
TND_API NDArray expand_dims(const NDArray& x, List<int64_t> axes, Out out = {});
/// Drops these axes of extent 1, or with none given, all that there are.
TND_API NDArray squeeze(const NDArray& x, List<int64_t> axes = {}, Out out = {});
TND_API NDArray broadcast_to(const NDArray& x, const Shape& extents, Out out = {});
/// Reverses these axes, or with none given, all.
TND_API NDArray reverse(const NDArray& x, List<int64_t> axes = {}, Out out = {});
/// A start, a stop and a step for each of the first axes.
TND_API NDArray slice(const NDArray& x, List<int64_t> ranges, Out out = {});
TND_API std::vector<NDArray> unstack(const NDArray& x, int64_t axis = 0);
/// `count` parts along the axis: equal ones, or of these sizes.
TND_API std::vector<NDArray> split(const NDArray& x, int64_t count, int64_t axis = 0, List<int64_t> sizes = {});

}  // namespace tandem::ops
