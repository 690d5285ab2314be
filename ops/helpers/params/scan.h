#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

enum class ScanOp : uint8_t { SUM, PRODUCT, MAX };

/// An inclusive scan of float32, float64 or 64-bit integers, which a maximum takes as signed. On a device, sums and
/// products also take 16-bit floats. `inner` neighbouring lines advance together. Strides count elements.
struct ScanParams {
  DataType type;
  ScanOp op;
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
