#pragma once

#include <algorithm>

#include "ops/helpers/cpu/simd/target.h"

namespace tandem::internal::TND_TARGET {

/// Returns a + b. Zen 4 converts floats in its adders, so a loop that widens is faster if the multipliers do its sums.
template <class V>
TND_INLINE V addInMultiplier(V a, V b) {
#ifdef __AVX512F__
  if constexpr (!std::is_arithmetic_v<V>) {
    V one(1);
    // The compiler would turn a multiplication by a known 1 back into an addition.
    asm("" : "+v"(one.part[0].raw));
    std::fill(std::begin(one.part), std::end(one.part), one.part[0]);
    return mulAdd(a, one, b);
  }
#endif
  return a + b;
}

}  // namespace tandem::internal::TND_TARGET
