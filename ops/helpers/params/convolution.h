#pragma once

#include <tandem/array/DataBuffer.h>
#include <tandem/array/DataType.h>

#include <cstddef>
#include <memory>

#include "ops/helpers/params/Window.h"

namespace tandem::internal {

/// A convolution y = x * weight, or its gradient with respect to x or the weight. Each of the three is computed from
/// the other two, and a transposed convolution is the one that computes x.
struct ConvolutionParams {
  enum Role : uint8_t { X, WEIGHT, Y };

  /// x and y are [batch, depth, height, width, channels]. The weight is [y's channels, taps along each of those axes,
  /// x's channels in one group].
  struct Operand {
    std::byte* data;
    int64_t extents[5];
    /// In elements. They are those of C order, except in a weight that the CPU reads.
    int64_t strides[5];

    TND_INLINE int64_t pixels() const { return extents[0] * extents[1] * extents[2] * extents[3]; }
    TND_INLINE int64_t channels() const { return extents[4]; }
  };

  Role result;
  /// Of all the arrays. It is float32 or float64, and on a device may have 16 bits.
  DataType type;
  Operand operands[3];
  /// Unless it is null, a dense vector that is added to each pixel of x or y.
  const std::byte* bias;
  Window windows[kSpatialAxes];
  int64_t groups;
  /// The buffer that the weight lies in, so that a packed copy of it can be cached.
  const std::shared_ptr<DataBuffer>* weights;
};

}  // namespace tandem::internal
