// Pooling and resampling of images [planes, depth, height, width, channels]. Each writes a new array.
#pragma once

#include "ops/helpers/params/ResamplingRule.h"
#include "ops/launchers/convolution.h"

namespace tandem::internal {

using ResamplingRules = std::array<ResamplingRule, kSpatialAxes>;

/// With `isTransposed`, x is the gradient of such a result, and `out` takes that of the input.
void resampleInto(const NDArray& x, const ResamplingRules& rules, bool isTransposed, const NDArray& out);

void maxPoolInto(const NDArray& x, const Windows& windows, const NDArray& out);
/// Returns where each element of such a result came from. A plane may have up to kMaxPooledPlane pixels.
NDArray maxPoolPlaces(const NDArray& x, const Windows& windows, const Shape& extents);
inline constexpr int64_t kMaxPooledPlane = 1 << 30;
/// Returns those as positions in their planes, with -1 for a window that is all padding.
NDArray positionsOf(const NDArray& places);
void maxPoolGradientInto(const NDArray& dOut, const NDArray& places, const Windows& windows, const NDArray& dx);

}  // namespace tandem::internal
