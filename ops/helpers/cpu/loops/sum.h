#pragma once

#include "ops/helpers/cpu/loops/Block.h"

namespace tandem::internal {

/// Adds a block of values, times a block of factors if there is one, to accumulators. Those of float32 values are
/// doubles, those of float64 values are Pairs kept in two planes, and integers are 64-bit and wrap.
struct SumBlock {
  /// Rows are contiguous; or, for the factor of a sum down the columns, one repeated value each.
  Block values;
  Block factors;
  BlockSize size;
  std::byte* sums;
  /// In accumulators.
  int64_t sumRowStride;
  int64_t lowPlane;

  /// Floats with contiguous factors can also be multiplied by `productFactors` into `products`, in the same loop. Those
  /// factors are one for each accumulator. With `stream`, the products' rows are aligned to cache lines.
  Block productFactors{};
  Block products{};
  bool stream = false;
  /// The values come from memory. For those in the cache, prefetching only costs time.
  bool prefetch = false;
};

/// They are selected by a member of TND_ACCUMULATED_TYPES.
struct SumKernels {
  using Select = SumKernels (*)(DataType);

  /// Each row goes into one accumulator.
  void (*alongRows)(const SumBlock&);
  /// Each column goes into one accumulator, or each element if the accumulators have a row stride.
  void (*downColumns)(const SumBlock&);
};

}  // namespace tandem::internal
