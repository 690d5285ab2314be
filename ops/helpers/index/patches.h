#pragma once

#include "ops/helpers/params/Window.h"
#include "ops/helpers/params/index.h"

namespace tandem::internal {

/// Adds up dense patches [planes, taps down, taps across, rows, columns] in dense planes. In its grid, i counts the
/// rows of all the planes, and j is the column.
struct Fold : IndexKernel<2, float, double> {
  Window down, across;
  int64_t height, width, rows, columns;
  const std::byte* from;
  std::byte* to;

  template <class T>
  TND_INLINE void at(int64_t i, int64_t j, int64_t /*k*/) const {
    T sum = 0;
    forEachTap<T>(i, [&](const T* values, int64_t tap) {
      const int64_t shifted = j - across.positionOf(0, tap);
      if (shifted >= 0 && shifted % across.stride == 0 && shifted / across.stride < columns)
        sum += values[shifted / across.stride];
    });
    reinterpret_cast<T*>(to)[i * width + j] = sum;
  }

  /// For the CPU: the same sums, a tap at a time.
  template <class T>
  TND_INLINE void moveLine(int64_t i, int64_t first, int64_t last) const {
    T* sums = reinterpret_cast<T*>(to) + i * width;
    for (int64_t j = first; j < last; ++j) sums[j] = 0;
    forEachTap<T>(i, [&](const T* __restrict values, int64_t tap) {
      const int64_t start = across.positionOf(0, tap);
      const auto columnFrom = [&](int64_t position) {
        const int64_t column = position <= start    ? 0
                               : across.stride == 1 ? position - start
                                                    : (position - start - 1) / across.stride + 1;
        return column < columns ? column : columns;
      };
      for (int64_t n = columnFrom(first), end = columnFrom(last); n < end; ++n)
        sums[start + n * across.stride] += values[n];
    });
  }

 private:
  // Calls `visit(values, tap across)` for each row of patches that lies on this row of a plane.
  template <class T, class Visitor>
  TND_INLINE void forEachTap(int64_t i, const Visitor& visit) const {
    const int64_t plane = i / height;
    for (int64_t tap = 0; tap < down.taps; ++tap) {
      const int64_t shifted = i - plane * height - down.positionOf(0, tap);
      const int64_t row = down.stride == 1 ? shifted : shifted / down.stride;
      if (shifted < 0 || row * down.stride != shifted || row >= rows) continue;
      for (int64_t other = 0; other < across.taps; ++other)
        visit(reinterpret_cast<const T*>(from) +
                  (((plane * down.taps + tap) * across.taps + other) * rows + row) * columns,
              other);
    }
  }
};

}  // namespace tandem::internal
