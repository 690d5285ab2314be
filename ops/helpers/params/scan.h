#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// Inclusive running sums or products of float32, float64 or 64-bit integers, or on a device of 16-bit floats.
/// `inner` neighbouring lines advance together. Strides count elements.
struct ScanParams {
  DataType type;
  bool product;
  const std::byte* from;
  std::byte* to;
  int64_t outer;
  int64_t length;
  int64_t inner;
  int64_t outerStride;
  /// `inner`, or to scan backwards its negative.
  int64_t step;
  /// For the CPU's kernels: write past the cache.
  bool stream = false;
};

}  // namespace tandem::internal
