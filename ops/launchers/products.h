#pragma once

#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// The rest of out = activation(alpha a b + bias) + residual, or of out = alpha a b + beta out.
struct Epilogue {
  double alpha = 1;
  double beta = 0;
  bool allowTf32 = false;
  /// These two broadcast to out. Each of the three may be null, and is if beta is not 0.
  const NDArray* bias = nullptr;
  const NDArray* residual = nullptr;
  /// A formula of one float.
  const KernelId* activation = nullptr;
};

/// Multiplies matrices whose promoted dtype is `type`, and which do not overlap out. The batches broadcast to out's.
/// The CPU's engine copies no operand. For BLAS and cuBLAS, what they cannot address or convert is copied.
void multiplyInto(const NDArray& a, const NDArray& b, DataType type, const NDArray& out, const Epilogue& epilogue);

}  // namespace tandem::internal
