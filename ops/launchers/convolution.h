#pragma once

#include <array>

#include "ops/helpers/params/convolution.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {

using Windows = std::array<Window, kSpatialAxes>;

/// Writes the operand `result` of a convolution from the other two, and adds a bias unless that is null. All are shaped
/// as in ConvolutionParams. The result is a new array.
void convolveInto(ConvolutionParams::Role result, std::array<NDArray, 3> operands, const NDArray* bias,
                  const Windows& windows, int64_t groups);

}  // namespace tandem::internal
