#pragma once

#include "ops/helpers/cpu/loops/Block.h"
#include "ops/helpers/params/matrixLayouts.h"

namespace tandem::internal {

/// The greatest m and k of a MatmulKernel.
inline constexpr int64_t kProductTile = 64;

/// Multiplies small matrices. It is selected by a member of TND_MATMUL_TYPES.
struct MatmulKernel {
  using Select = MatmulKernel (*)(DataType);

  void (*run)(const blas::Gemm&, blas::Repeat);
};

}  // namespace tandem::internal
