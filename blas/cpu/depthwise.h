// Convolutions in which each channel has a filter of its own. They are too thin for matrix products, so vectors run
// along the channels.
#pragma once

#include "blas/cpu/Correlation.h"

namespace tandem::internal {

/// Neighbouring output pixels whose windows have the same taps inside the image. Strides count bytes.
struct DepthwiseRun {
  int64_t pixels;
  int64_t channels;
  /// The first of those taps, in the first pixel's window and in the weights, where each tap is a dense row.
  const std::byte* input;
  std::byte* weights;
  std::byte* output;
  /// It may be null.
  const std::byte* bias;
  int64_t inputStep, outputStep;
  int64_t taps[kSpatialAxes], inputStrides[kSpatialAxes], weightStrides[kSpatialAxes];
};

/// They are selected by a member of TND_COMPUTE_FLOAT_TYPES.
struct DepthwiseKernels {
  using Select = DepthwiseKernels (*)(DataType);

  /// Writes the output.
  void (*convolve)(const DepthwiseRun&);
  /// Adds the products of the input and the output to the weights.
  void (*correlate)(const DepthwiseRun&);
};

/// Runs one of those kernels over some of the pixels. `weights` is [taps, channels].
void runDepthwise(void (*kernel)(const DepthwiseRun&), const Correlation& c, Span range, Rows weights);

}  // namespace tandem::internal
