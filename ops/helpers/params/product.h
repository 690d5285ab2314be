#pragma once

#include <tandem/array/DataBuffer.h>
#include <tandem/array/DataType.h>
#include <tandem/array/List.h>

#include <array>

#include "ops/helpers/KernelId.h"

namespace tandem::internal {

/// A batch of c = activation(alpha a b + bias) + beta residual, for the CPU's own matrix engine. The operands may have
/// any strides and dtypes. Integers wrap.
struct ProductParams {
  enum Operand : uint8_t { A, B, C, BIAS, RESIDUAL };
  static constexpr int kOperands = 5;

  struct Axis {
    int64_t extent;
    /// In elements. An operand that lacks the axis has 0.
    std::array<int64_t, kOperands> strides;
  };

  /// The promoted dtype. Results are rounded to it before they are converted to that of c.
  DataType type;
  /// The bias and the residual may be null. The residual may be c itself, if there is no activation.
  std::array<std::byte*, kOperands> data;
  std::array<DataType, kOperands> types;
  /// c is m by n, and k is at least 1.
  Axis m, n, k;
  List<Axis> batch;
  double alpha;
  double beta;
  /// A formula of one float, or null.
  const KernelId* activation;
  /// The buffer that b lies in, if a packed copy of it may be cached.
  const std::shared_ptr<DataBuffer>* weights = nullptr;
};

/// Returns the dtype in which the terms of a product of this dtype are added.
inline DataType sumTypeOfProduct(DataType type) {
  if (isFloat(type)) return sizeOf(type) == 8 ? DataType::FLOAT64 : DataType::FLOAT32;
  return sizeOf(type) == 8 ? DataType::UINT64 : DataType::UINT32;
}

/// Returns whether the CPU gives products of floats to BLAS: if TANDEM_MATMUL says so, or by default if the processor
/// has no fused multiply-add. Throws BAD_PARAMS for an unknown setting.
bool productsUseBlas();

}  // namespace tandem::internal
