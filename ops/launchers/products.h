#pragma once

#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// The numbers in out = alpha a b + beta out.
struct ProductScales {
  double alpha;
  double beta;
  bool allowTf32;
};

/// Multiplies the matrices of arrays that have one dtype and do not overlap. The batches broadcast to out's. Only what
/// BLAS cannot address is copied.
void multiplyInto(const NDArray& a, const NDArray& b, const NDArray& out, const ProductScales& scales);

}  // namespace tandem::internal
