#pragma once

#include "ops/helpers/cpu/loops/Block.h"

namespace tandem::internal {

/// Moves between a block whose rows are runs of complex numbers, and a flat tile for each part. It is selected by a
/// member of TND_COMPUTE_FLOAT_TYPES.
struct PairKernel {
  using Select = PairKernel (*)(DataType);

  void (*split)(const Block& pairs, std::byte* real, std::byte* imag, BlockSize size);
  void (*join)(const Block& pairs, const std::byte* real, const std::byte* imag, BlockSize size);
};

}  // namespace tandem::internal
