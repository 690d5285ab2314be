// Products of a few rows with a large b, which is read once and not packed.
#include "blas/cpu/simd/ByColumns.h"
#include "blas/cpu/simd/ByRows.h"
#include "blas/cpu/simd/InLanes.h"

namespace tandem::internal::TND_TARGET {
namespace {

template <class T, class Source>
struct Thin {
  static ThinKernels get() {
    constexpr auto kInLanes = InLanes<T, Source>::run;
    // Integers may be added in any order.
    if constexpr (std::is_integral_v<T>) {
      return {ByRows<T, Source>::run, kInLanes, kInLanes, 8, 8};
    } else {
      return {ByRows<T, Source>::run, ByColumns<T, Source>::run, kInLanes, ThinProduct::kMaxRows,
              kRegisters == 32 ? ThinProduct::kMaxRows : 16};
    }
  }
};

}  // namespace

TND_SIMD_TABLE(thinKernels, simdEntry<ThinKernels, selectBySource<ThinKernels, Thin>>());

}  // namespace tandem::internal::TND_TARGET
