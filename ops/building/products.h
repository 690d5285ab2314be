// Matrix products as a step; see compute.h. The last two axes of an array are its matrices.
#pragma once

#include <tandem/ops/Context.h>
#include <tandem/ops/matrices.h>

#include "ops/building/compute.h"

namespace tandem::internal {

/// The operands of a call of matmul as matrices: transposed if asked, and a vector as a row of a or a column of b.
struct Matmul {
  explicit Matmul(const Context& context);

  ops::MatmulOptions options;
  NDArray a;
  NDArray b;
  /// The axes of the product that the result does not have.
  AxisSet dropped;
};

/// out = alpha a b + beta out, for arrays of one dtype that do not overlap. The batches broadcast to out's. Only what
/// BLAS cannot address is copied.
void multiplyInto(const NDArray& a, const NDArray& b, const NDArray& out, const ops::MatmulOptions& options);

}  // namespace tandem::internal
