// Parts of the full convolution of lines along the last axis. The other axes broadcast.
#pragma once

#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// Each returns `count` values from position `first` on. x and taps have one dtype, and x is not the shorter.
NDArray convolvedDirectly(const NDArray& x, const NDArray& taps, int64_t first, int64_t count);
NDArray convolvedByTransforms(const NDArray& x, const NDArray& taps, int64_t first, int64_t count);

/// Returns whether transforms would be the faster.
bool transformsPay(const NDArray& x, const NDArray& taps, int64_t count);

}  // namespace tandem::internal
