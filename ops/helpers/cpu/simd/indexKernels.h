// The loop around an index kernel. The build instantiates it for each one, in a file for each family.
#pragma once

#include <algorithm>

#include "ops/helpers/cpu/loops/index.h"
#include "ops/helpers/cpu/simd/philox.h"
#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {

// Calls `visit(row, first, last)` for the pieces of rows of `width` that [begin, end) covers.
template <class Visitor>
TND_INLINE void forEachPiece(int64_t width, int64_t begin, int64_t end, const Visitor& visit) {
  for (int64_t row = begin / width, first = begin % width; row * width < end; ++row, first = 0) {
    visit(row, first, std::min(width, end - row * width));
  }
}

template <class T, class Kernel>
TND_INLINE void drawInBatches(const Kernel& kernel, int64_t first, int64_t last) {
  for (; first < last; first += kDrawBatch) {
    uint64_t words[2][kDrawBatch];
    const int64_t count = std::min(kDrawBatch, last - first);
    drawBits(kernel.stream, first, count, words);
    for (int64_t n = 0; n < count; ++n) kernel.template write<T>(first + n, words[0][n], words[1][n]);
  }
}

// The index kernel is a copy, so that the compiler knows that no store changes it. Its methods must be TND_INLINE, or
// the linker would keep one instruction set's code for all.
template <class Kernel, class T>
void runPoints(const Kernel kernel, IndexGrid grid, int64_t begin, int64_t end) {
  if constexpr (requires { kernel.strides; } || requires { kernel.mask; }) {
    if (grid.k > 1) {
      int64_t i = begin / grid.k / grid.j;
      int64_t j = begin / grid.k % grid.j;
      return forEachPiece(grid.k, begin, end, [&](int64_t /*row*/, int64_t first, int64_t last) {
        if constexpr (requires { kernel.template moveRow<T>(0, 0, 0, 0); }) {
          kernel.template moveRow<T>(i, j, first, last);
        } else {
          for (int64_t k = first; k < last; ++k) kernel.template at<T>(i, j, k);
        }
        if (++j == grid.j) j = 0, ++i;
      });
    }
  }
  forEachPiece(grid.j, begin, end, [&](int64_t i, int64_t first, int64_t last) {
    if constexpr (requires { kernel.template write<T>(0, 0, 0); }) {
      drawInBatches<T>(kernel, first, last);
    } else if constexpr (requires { kernel.template moveLine<T>(0, 0, 0); }) {
      kernel.template moveLine<T>(i, first, last);
    } else if constexpr (requires { kernel.mask; }) {
      // With no branch, which a random mask would mispredict.
      const T value = *reinterpret_cast<const T*>(kernel.row);
      T unused;
      T* const targets[] = {&unused, reinterpret_cast<T*>(kernel.to)};
      for (int64_t j = first; j < last; ++j) {
        const int64_t isSet = kernel.mask[j] != 0 ? 1 : 0;
        targets[isSet][j & -isSet] = value;
      }
    } else if constexpr (requires { kernel.strides; }) {
      // Vector gathers are slower than scalar loads on most processors.
      for (int64_t j = first; j < last; ++j) kernel.template at<T>(i, j, 0);
    } else {
      TND_INDEPENDENT
      for (int64_t j = first; j < last; ++j) kernel.template at<T>(i, j, 0);
    }
  });
}

// See params/lanes.h. A pixel, which is all the points along k, goes to the range that has its first point.
template <class Kernel, class T>
void runPixels(const Kernel kernel, IndexGrid grid, int64_t begin, int64_t end) {
  if constexpr (sizeof(T) > 2) {
    forEachPiece(grid.j, (begin + grid.k - 1) / grid.k, (end + grid.k - 1) / grid.k,
                 [&](int64_t i, int64_t first, int64_t last) {
                   kernel.template writePixels<Vector<T, Kernel::kVectors>, Vector<T, 1>>(i, first, last);
                 });
  }
}

template <class Kernel>
struct IndexLoops {
  static void run(const void* arguments, IndexGrid grid, int64_t begin, int64_t end) {
    const Kernel& kernel = *static_cast<const Kernel*>(arguments);
    detail::selectType(typename Kernel::Types(), kernel.type, [&]<class T>(std::type_identity<T>) {
      if constexpr (requires { Kernel::kVectors; }) {
        runPixels<Kernel, T>(kernel, grid, begin, end);
      } else {
        runPoints<Kernel, T>(kernel, grid, begin, end);
      }
    });
  }

  static IndexLoop select() { return {run, Kernel::kCost}; }
};

/// The entry of an index kernel in its family's table.
template <class Kernel>
constexpr SimdEntry entryOf() {
  return simdEntry<IndexLoop, IndexLoops<Kernel>::select, Kernel>();
}

}  // namespace tandem::internal::TND_TARGET
