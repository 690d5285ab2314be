// The passes of batch and group norm over x [batch, channels, pixels], which has elements and any layout. What they
// take and return for each channel is [batch, channels], or over the batch [1, channels].
#pragma once

#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// Returns the mean and the standard deviation in float64, from one pass. x must be narrower than that.
std::pair<NDArray, NDArray> channelMoments(const NDArray& x, bool overBatch);

/// Returns the sums of dOut and of dOut (x - mean) unit, in float64.
std::pair<NDArray, NDArray> channelGradientSums(const NDArray& x, const NDArray& dOut, const NDArray& mean,
                                                const NDArray& unit);

/// Returns dOut scale + (x - mean) unit slope + shift.
struct ChannelGradientTerms {
  NDArray scale, mean, unit, slope, shift;
};
NDArray channelGradient(const NDArray& x, const NDArray& dOut, const ChannelGradientTerms& terms);

}  // namespace tandem::internal
