#pragma once

#include "ops/helpers/params/index.h"

namespace tandem::internal {

/// Plays the row exchanges of matrix j's LU factorisation, to give the order of its rows and the sign that its
/// determinant takes from that order, which is 0 if the status says that it is singular.
struct ApplyPivots : IndexKernel<64, int64_t> {
  const int32_t* pivots;
  const int32_t* statuses;
  int64_t exchanges;
  int64_t rows;
  int64_t* orders;
  int8_t* signs;

  template <class T>
  TND_INLINE void at(int64_t /*i*/, int64_t j, int64_t /*k*/) const {
    int64_t* order = orders + j * rows;
    for (int64_t row = 0; row < rows; ++row) order[row] = row;
    bool odd = false;
    for (int64_t row = 0; row < exchanges; ++row) {
      const int64_t other = positionOf(pivots[j * exchanges + row] - 1, rows);
      const int64_t moved = order[other];
      order[other] = order[row];
      order[row] = moved;
      odd ^= other != row;
    }
    signs[j] = exchanges > 0 && statuses[j] != 0 ? 0 : odd ? -1 : 1;
  }
};

}  // namespace tandem::internal
