#pragma once

#include "ops/helpers/cpu/loops/Block.h"
#include "ops/math/logspace.h"

namespace tandem::internal {

/// They are selected by a member of TND_COMPUTE_FLOAT_TYPES.
struct LogspaceKernels {
  using Select = LogspaceKernels (*)(DataType);

  static constexpr int kPadding = 32;

  /// Logspace::at or ratioAt for first, first + step, and so on. The arrays hold a multiple of kPadding.
  void (*powers)(const math::Logspace&, bool ratios, int64_t first, int64_t step, int64_t count, double* high,
                 double* low);
  /// Logspace::scale for a whole row.
  void (*scaleRow)(math::Pair<double> first, const double* high, const double* low, int count, std::byte* out,
                   bool stream);
};

}  // namespace tandem::internal
