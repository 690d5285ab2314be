#pragma once

#include <cstdint>
#include <functional>

#include "blas/routines.h"

namespace tandem::internal {

/// Calls `run(library, begin, end)` for parts of a batch of matrices, which it hands to BLAS or LAPACK. Either the team
/// divides the batch and the library keeps to one thread, or the library gets the team's threads: never both. `work`
/// is that of one matrix, in additions. Throws OUT_OF_MEMORY, before any call, unless each caller can have
/// `scratchBytes`.
void parallelForMatrices(int64_t count, double work,
                         const std::function<void(const blas::Routines&, int64_t, int64_t)>& run,
                         int64_t scratchBytes = 0);

/// A product or a factorisation runs at several multiplications for each addition of a plain loop.
inline double workOfCube(int64_t m, int64_t n, int64_t k) {
  const auto area = static_cast<double>(m) * static_cast<double>(n);
  return 200 + area + static_cast<double>(k) * (area / 8 + static_cast<double>(m + n));
}

}  // namespace tandem::internal
