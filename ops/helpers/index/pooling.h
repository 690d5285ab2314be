// Max pooling and its gradient. As in PyTorch, a window's greatest element is the first of equals, or else its last
// NaN.
#pragma once

#include "ops/helpers/params/pixels.h"

namespace tandem::internal {

/// A *place* is a position in a plane plus this, in an integer as wide as T. Its bits are then those of a normal float,
/// so it can be selected and compared in the lanes of the values.
template <class T>
inline constexpr int64_t kPlaceOffset = int64_t{2} << math::kFractionBits<T>;

template <class V>
TND_INLINE V placeOf(int64_t position) {
  return V(math::fromBits(static_cast<math::WordOf<V>>(position + kPlaceOffset<V>)));
}

/// Writes the greatest element of each window, or with kPlaces its place. A window that lies wholly in the padding
/// gives -inf, at position -1.
template <bool kPlaces>
struct WindowMaxima : OverPixels<WindowMaxima<kPlaces>> {
  static constexpr int kVectors = 4;

  Window windows[kSpatialAxes];

  template <class T>
  TND_INLINE PixelLine lineAt(int64_t plane, int64_t depth, int64_t row) const {
    return {plane, depth, row, windows[0].tapsInside(depth, this->fromExtents[0]),
            windows[1].tapsInside(row, this->fromExtents[1])};
  }

  template <class S, class V>
  TND_INLINE void write(const PixelLine& line, int64_t column, int64_t channel, int64_t at) const {
    using math::select;
    const Span columns = windows[2].tapsInside(column, this->fromExtents[2]);
    const S* plane = reinterpret_cast<const S*>(this->from) + this->offsetOf(line.plane, 0, 0, 0) + channel;
    const int64_t rowStep = windows[1].dilation * this->fromExtents[2];
    const int64_t depthStep = windows[0].dilation * this->fromExtents[1] * this->fromExtents[2];
    const int64_t first = (windows[0].positionOf(line.depth, line.depths.first) * this->fromExtents[1] +
                           windows[1].positionOf(line.row, line.rows.first)) *
                              this->fromExtents[2] +
                          windows[2].positionOf(column, columns.first);
    V greatest = math::constant<V>(-math::kInfinity);
    V place = placeOf<V>(line.depths.count == 0 || line.rows.count == 0 || columns.count == 0 ? -1 : first);
    for (int64_t d = 0; d < line.depths.count; ++d) {
      for (int64_t h = 0; h < line.rows.count; ++h) {
        int64_t position = first + d * depthStep + h * rowStep;
        for (int64_t w = 0; w < columns.count; ++w, position += windows[2].dilation) {
          const V value = loadLanes<V>(plane + position * this->channels);
          const auto loses = value == value && !(value > greatest);  // NOLINT(misc-redundant-expression): false for NaN
          greatest = select(loses, greatest, value);
          if constexpr (kPlaces) place = select(loses, place, placeOf<V>(position));
        }
      }
    }
    if constexpr (kPlaces) {
      storeLanes(reinterpret_cast<ComputeType<S>*>(this->to) + at, place);
    } else {
      storeLanes(reinterpret_cast<S*>(this->to) + at, greatest);
    }
  }
};

struct MaxPool : WindowMaxima<false> {};
struct MaxPoolPlaces : WindowMaxima<true> {};

/// From the gradient of the result to that of the input. Each element adds up those of the windows that chose it.
struct MaxPoolGradient : OverPixels<MaxPoolGradient> {
  static constexpr int kVectors = 4;

  Window windows[kSpatialAxes];
  const std::byte* places;

  template <class T>
  TND_INLINE PixelLine lineAt(int64_t plane, int64_t depth, int64_t row) const {
    return {plane, depth, row, windows[0].outputsOver(depth, fromExtents[0]),
            windows[1].outputsOver(row, fromExtents[1])};
  }

  template <class S, class V>
  TND_INLINE void write(const PixelLine& line, int64_t column, int64_t channel, int64_t at) const {
    using math::select;
    const Span columns = windows[2].outputsOver(column, fromExtents[2]);
    const V own = placeOf<V>((line.depth * toExtents[1] + line.row) * toExtents[2] + column);
    V sum(0);
    for (int64_t d = 0; d < line.depths.count; ++d) {
      for (int64_t h = 0; h < line.rows.count; ++h) {
        int64_t offset = offsetOf(line.plane, line.depths.first + d, line.rows.first + h, columns.first) + channel;
        for (int64_t w = 0; w < columns.count; ++w, offset += channels) {
          sum = sum + select(loadLanes<V>(reinterpret_cast<const ComputeType<S>*>(places) + offset) == own,
                             loadLanes<V>(reinterpret_cast<const S*>(from) + offset), V(0));
        }
      }
    }
    storeLanes(reinterpret_cast<S*>(to) + at, sum);
  }
};

}  // namespace tandem::internal
