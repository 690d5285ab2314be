#pragma once

#include <tandem/array/platform.h>

#include <cstdint>

namespace tandem::internal {

/// Images have up to this many axes beside their batch and their channels. Those that they lack have extent 1.
inline constexpr int kSpatialAxes = 3;
/// The greatest extent of such an axis, and the greatest size, stride, dilation or padding of a window.
inline constexpr int64_t kMaxSpatialExtent = INT32_MAX;

/// Consecutive positions.
struct Span {
  int64_t first;
  int64_t count;
};

/// How a window slides along one axis. The positions that it reads are its *taps*.
struct Window {
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  /// The padding before the first element.
  int64_t before = 0;

  /// Returns the distance from the first tap to just past the last.
  TND_INLINE int64_t reach() const { return (taps - 1) * dilation + 1; }
  /// Returns where a tap of the window of this output lies in the input.
  TND_INLINE int64_t positionOf(int64_t output, int64_t tap) const { return output * stride - before + tap * dilation; }

  /// Returns the taps of an output's window that are not in the padding.
  TND_INLINE Span tapsInside(int64_t output, int64_t extent) const {
    const int64_t start = positionOf(output, 0);
    const int64_t first = start >= 0 ? 0 : (dilation - 1 - start) / dilation;
    const int64_t end = start + reach() <= extent ? taps : (extent - start + dilation - 1) / dilation;
    return {first, end > first ? end - first : 0};
  }

  /// Returns the outputs, of so many, whose windows reach over this position.
  TND_INLINE Span outputsOver(int64_t position, int64_t outputs) const {
    // They fit 32 bits, whose division is much the quicker.
    const auto padded = static_cast<uint32_t>(position + before);
    const int64_t end = int64_t{padded / static_cast<uint32_t>(stride)} + 1;
    const int64_t first =
        padded < reach() ? 0 : static_cast<uint32_t>(padded - reach()) / static_cast<uint32_t>(stride) + 1;
    return {first, (end < outputs ? end : outputs) - first};
  }
};

}  // namespace tandem::internal
