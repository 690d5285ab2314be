#pragma once

#include <cstdint>

#include "../array/NDArray.h"

namespace tandem::ops {

/// The sum over `axes`, or over all of them if none is given. Bools and small integers widen to 64 bits.
TND_API NDArray reduce_sum(const NDArray& x, List<int64_t> axes = {}, bool keepDims = false);
TND_API void reduce_sum(const NDArray& x, List<int64_t> axes, bool keepDims, const NDArray& out);

}  // namespace tandem::ops
