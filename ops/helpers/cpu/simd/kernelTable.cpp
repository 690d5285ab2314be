#include <hwy/cache_control.h>

#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {

const KernelTable& kernelTable() {
  static const KernelTable table = [] {
    KernelTable filled{};
    [&]<class... Families>(math::Catalogue<Families...>) { (addFamily<Families>(filled), ...); }(math::AllFamilies());
    addCopyKernels(filled);
    addMoveKernels(filled);
    addConvertKernels(filled);
    addSumKernels(filled);
    addFoldKernels(filled);
    addScanKernels(filled);
    addSortKernels(filled);
    addRowKernels(filled);
    addProductKernels(filled);
    addTaskKernels(filled);
    addLogspaceKernels(filled);
    filled.finishStreaming = [] { hwy::FlushStream(); };
    return filled;
  }();
  return table;
}

}  // namespace tandem::internal::TND_TARGET
