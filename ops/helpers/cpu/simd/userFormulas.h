// Instantiates a user's formulas for one instruction set; see ops/helpers/userFormulas.h.
#pragma once

#include "ops/helpers/cpu/simd/mapKernels.h"
#include "ops/helpers/cpu/simd/rowFormulaKernels.h"
#include "ops/helpers/userFormulas.h"

namespace tandem::internal::TND_TARGET {

/// Returns SimdEntry::select.
template <class Formula>
const void* selectorOf() {
  if constexpr (kTakesRows<Formula>) {
    return simdEntry<RowFormulaKernel, RowFormulaKernels<Formula>::select>().select;
  } else {
    // A user's long formula is a chain of functions in its own precision, which one vector would leave waiting.
    return simdEntry<MapKernel, MapKernels<Formula, 2>::select>().select;
  }
}

}  // namespace tandem::internal::TND_TARGET

#define TND_BUILD_FORMULA(Name) TND_DEFINE_KERNELS_OF(Name, ::tandem::internal::TND_TARGET::selectorOf<Name>())
