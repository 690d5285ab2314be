#pragma once

#include "ops/helpers/KernelId.h"
#include "ops/helpers/cpu/loops/Block.h"

namespace tandem::internal {

/// A loop for dense operands that a formula's MapKernel would need tiles for: a comparison's bools, or complex numbers.
/// It is selected by a formula and a dtype, which for complex numbers is that of a part. `run` is null if there is
/// none.
struct DirectKernel {
  using Select = DirectKernel (*)(const KernelId*, DataType);
  static constexpr int64_t kChunk = 64;

  /// y is ignored by a formula of one operand. A comparison's y may be one value that repeats.
  void (*run)(std::byte* to, const std::byte* x, const std::byte* y, bool yRepeats, int64_t chunks);
  int inputs;
  bool isComplex;
};

}  // namespace tandem::internal
