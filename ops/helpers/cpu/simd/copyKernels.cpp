#include "ops/helpers/cpu/simd/mapKernels.h"

namespace tandem::internal::TND_TARGET {

void addCopyKernels(KernelTable& table) {
  for (int log2Size = 0; log2Size < 4; ++log2Size)
    table.copy[log2Size] = kernelOf<math::Copy, Vector<double, 4>>(1 << log2Size);
}

}  // namespace tandem::internal::TND_TARGET
