#pragma once

#include "ops/helpers/params/Window.h"
#include "ops/helpers/params/lanes.h"

namespace tandem::internal {

/// The base of an index kernel from dense images [planes, depth, height, width, channels] to others. In its grid, i
/// counts the rows of the result, j is the column, and k the channel.
///
/// `Self::lineAt<T>(plane, depth, row)` returns what the pixels of a row share, and
/// `Self::write<S, V>(line, column, channel, to)` computes a channel of a pixel for each lane of V.
template <class Self>
struct OverPixels  // NOLINT(bugprone-crtp-constructor-accessibility): an aggregate
    : IndexKernel<1, float16, bfloat16, float, double> {
  int64_t fromExtents[kSpatialAxes], toExtents[kSpatialAxes];
  int64_t channels;
  const std::byte* from;
  std::byte* to;

  /// Returns the offset of the first channel of a pixel of `from`, in elements.
  TND_INLINE int64_t offsetOf(int64_t plane, int64_t depth, int64_t row, int64_t column) const {
    return (((plane * fromExtents[0] + depth) * fromExtents[1] + row) * fromExtents[2] + column) * channels;
  }

  template <class S>
  TND_INLINE void at(int64_t i, int64_t j, int64_t k) const {
    self().template write<S, ComputeType<S>>(lineOf<S>(i), j, k, (i * toExtents[2] + j) * channels + k);
  }

  /// For the CPU: all the channels of some pixels of a row, in vectors of two sizes.
  template <class Many, class Few, class T = math::ScalarOf<Few>>
  void writePixels(int64_t i, int64_t first, int64_t last) const {
    const auto line = lineOf<T>(i);
    if (channels == 1) {
      for (int64_t j = first; j < last; ++j) self().template write<T, T>(line, j, 0, i * toExtents[2] + j);
      return;
    }
    for (int64_t j = first; j < last; ++j) {
      const int64_t pixel = (i * toExtents[2] + j) * channels;
      inVectors<Many, Few>(channels, [&]<class V>(int64_t k) __attribute__((always_inline)) {
        self().template write<T, V>(line, j, k, pixel + k);
      });
    }
  }

 private:
  TND_INLINE const Self& self() const { return *static_cast<const Self*>(this); }

  template <class S>
  TND_INLINE auto lineOf(int64_t i) const {
    const int64_t slice = i / toExtents[1];
    const int64_t plane = slice / toExtents[0];
    return self().template lineAt<ComputeType<S>>(plane, slice - plane * toExtents[0], i - slice * toExtents[1]);
  }
};

/// A row of the result, and the positions in the first two axes of the source that it reads.
struct PixelLine {
  int64_t plane, depth, row;
  Span depths, rows;
};

}  // namespace tandem::internal
