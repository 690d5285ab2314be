// Parts of the full convolution of lines along the last axis. The other axes broadcast.
#pragma once

#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// Returns x with margins before and after its last axis. The mode is one of pad's.
NDArray paddedLines(const NDArray& x, int64_t before, int64_t after, const std::string& mode = "constant");

/// Each returns `count` values from position `first` on. x and taps have one dtype, and x is not the shorter.
NDArray convolvedDirectly(const NDArray& x, const NDArray& taps, int64_t first, int64_t count);
NDArray convolvedByTransforms(const NDArray& x, const NDArray& taps, int64_t first, int64_t count);

/// Returns whether transforms would be the faster.
bool transformsPay(const NDArray& x, const NDArray& taps, int64_t count);

}  // namespace tandem::internal
