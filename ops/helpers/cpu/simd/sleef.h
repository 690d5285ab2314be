// SLEEF's functions for Packs. Its `finz` forms give a lane the same bits whatever its neighbours hold; the plain ones
// change method when any lane is huge.
#pragma once

#include <sleef.h>

#include "ops/helpers/cpu/simd/Pack.h"

#if defined(__AVX512F__)
#define TND_SLEEF(name, ulps) Sleef_finz_##name##f16_##ulps##avx512f, Sleef_finz_##name##d8_u10avx512f
#elif defined(__AVX2__)
#define TND_SLEEF(name, ulps) Sleef_finz_##name##f8_##ulps##avx2, Sleef_finz_##name##d4_u10avx2
#else
#define TND_SLEEF(name, ulps) Sleef_finz_##name##f4_##ulps##advsimd, Sleef_finz_##name##d2_u10advsimd
#endif

namespace tandem::internal::TND_TARGET {

template <auto kForFloats, auto kForDoubles, class T, int kParts, class... Rest>
TND_INLINE Pack<T, kParts> eachPart(Pack<T, kParts> x, Rest... rest) {
  for (int i = 0; i < kParts; ++i) {
    if constexpr (std::is_same_v<T, float>) {
      x.part[i].raw = kForFloats(x.part[i].raw, rest.part[i].raw...);
    } else {
      x.part[i].raw = kForDoubles(x.part[i].raw, rest.part[i].raw...);
    }
  }
  return x;
}

// `ulps` names the accuracy of the float32 form. The float64 one is always within 1 ULP.
#define TND_FROM_SLEEF(name, ulps)                                                \
  template <class T, int kParts, class... Rest>                                   \
  TND_INLINE Pack<T, kParts> name##FromLibrary(Pack<T, kParts> x, Rest... rest) { \
    return eachPart<TND_SLEEF(name, ulps)>(x, rest...);                           \
  }

TND_FROM_SLEEF(sin, u35)
TND_FROM_SLEEF(cos, u35)
TND_FROM_SLEEF(tan, u35)
TND_FROM_SLEEF(asin, u35)
TND_FROM_SLEEF(acos, u35)
TND_FROM_SLEEF(atan, u35)
TND_FROM_SLEEF(atan2, u35)
TND_FROM_SLEEF(pow, u10)

}  // namespace tandem::internal::TND_TARGET
