#pragma once

#include <cstdint>

#include "Out.h"

/// These reduce over `axes`, or over all of them if none is given.
namespace tandem::ops {

TND_API NDArray reduce_sum(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray reduce_prod(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray reduce_mean(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray reduce_max(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray reduce_min(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray reduce_norm1(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray reduce_norm2(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray reduce_logsumexp(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray all(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray any(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray count_nonzero(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray argmax(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});
TND_API NDArray argmin(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, Out out = {});

/// The divisor is the count less `correction`.
TND_API NDArray reduce_variance(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, double correction = 0,
                                Out out = {});
TND_API NDArray reduce_stdev(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false, double correction = 0,
                             Out out = {});

/// With linear interpolation. q's axes come first.
TND_API NDArray quantile(const NDArray& x, const NDArray& q, List<int64_t> axes = {}, bool keepDims = false,
                         Out out = {});

}  // namespace tandem::ops
