#pragma once

#include <cstdint>

#include "Out.h"

/// Indices have any integer dtype, and negative ones count from the end. One that is out of range is an error.
namespace tandem::ops {

TND_API NDArray gather(const NDArray& x, const NDArray& indices, int64_t axis = 0, Out out = {});
TND_API NDArray gather_nd(const NDArray& x, const NDArray& indices, Out out = {});
TND_API NDArray take_along_axis(const NDArray& x, const NDArray& indices, int64_t axis = -1, Out out = {});

/// ref with its rows updated, in the order of the indices. Give ref as `out` to change it in place.
TND_API NDArray scatter_upd(const NDArray& ref, const NDArray& indices, const NDArray& updates, Out out = {});
TND_API NDArray scatter_add(const NDArray& ref, const NDArray& indices, const NDArray& updates, Out out = {});
TND_API NDArray scatter_max(const NDArray& ref, const NDArray& indices, const NDArray& updates, Out out = {});

/// x[mask], and x after x[mask] = values.
TND_API NDArray boolean_mask(const NDArray& x, const NDArray& mask, Out out = {});
TND_API NDArray boolean_mask_assign(const NDArray& x, const NDArray& mask, const NDArray& values, Out out = {});
/// The coordinates of the elements that are not zero, with a row for each axis.
TND_API NDArray nonzero(const NDArray& x, Out out = {});

TND_API NDArray unsorted_segment_sum(const NDArray& x, const NDArray& segments, int64_t count, Out out = {});
TND_API NDArray bincount(const NDArray& x, int64_t minLength = 0, Out out = {});
TND_API NDArray bincount(const NDArray& x, const NDArray& weights, int64_t minLength = 0, Out out = {});

}  // namespace tandem::ops
