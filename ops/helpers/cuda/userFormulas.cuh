// Instantiates a user's formulas for a device; see ops/helpers/userFormulas.h.
#pragma once

#include "ops/helpers/cuda/Mapper.cuh"
#include "ops/helpers/cuda/rowFormulaKernels.cuh"
#include "ops/helpers/userFormulas.h"

namespace tandem::internal::cuda {

template <class Formula>
const RegisteredKernel* launcherOf() {
  static const RegisteredKernel kLauncher([] {
    if constexpr (kTakesRows<Formula>) {
      return &launchRowFormula<Formula>;
    } else {
      return kLauncherOf<Formula>;
    }
  }());
  return &kLauncher;
}

}  // namespace tandem::internal::cuda

#define TND_BUILD_FORMULA(Name) TND_DEFINE_KERNELS_OF(Name, ::tandem::internal::cuda::launcherOf<Name>())
