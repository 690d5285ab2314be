#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// A normalisation of dense rows, or its gradient. They are float32 or float64, and on a device may have 16 bits.
struct RowParams {
  enum Kind : uint8_t { SOFTMAX, LOG_SOFTMAX, LAYER_NORM, RMS_NORM, LOG_SUM_EXP, CROSS_ENTROPY };
  /// For a gradient, `to` takes that of the input. Only the two softmaxes can start from their result, and not in 16
  /// bits. The result of the last two kinds, and so their dOut, has one element for each row. That of CROSS_ENTROPY is
  /// LOG_SUM_EXP less the element at the row's label, and is in the compute type.
  enum Pass : uint8_t { FORWARD, GRADIENT_FROM_INPUT, GRADIENT_FROM_RESULT };

  Kind kind;
  Pass pass;
  int64_t rows;
  int64_t length;
  double epsilon = 0;
  DataType type = DataType::FLOAT32;
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  const std::byte* dOut = nullptr;
  /// For the two norms, a row each. Their gradients have no bias.
  const std::byte* gain = nullptr;
  const std::byte* bias = nullptr;
  /// Unless it is null, [parts, 2, length]: the gradients of the gain and of the bias, over each part of the rows.
  double* parameterSums = nullptr;
  int64_t parts = 0;
  const int64_t* labels = nullptr;

  TND_INLINE bool isNorm() const { return kind == LAYER_NORM || kind == RMS_NORM; }
};

/// Returns whether the row kernel of the CPU, or else of a device, suits this kind and size.
inline bool hasRowKernel(bool onCpu, const RowParams& params) {
  // A shorter row is mostly overhead, and a longer one does not stay in the cache.
  if (onCpu)
    return (params.pass == RowParams::FORWARD || params.kind == RowParams::CROSS_ENTROPY) &&
           params.kind != RowParams::LOG_SUM_EXP && params.length >= 16 && params.length <= 1 << 17;
  if (params.pass == RowParams::GRADIENT_FROM_RESULT && sizeOf(params.type) == 2) return false;
  // A row has one block at most, so a few long ones would leave the card idle.
  return params.length <= (params.rows >= 128 ? 1 << 18 : 1 << 15);
}

}  // namespace tandem::internal
