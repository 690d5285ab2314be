#pragma once

#include "Formula.h"
#include "Pair.h"

namespace tandem::math {

/// Makes a formula of a `wide`, which takes doubles. Its first template argument is a number type with bits to spare:
/// the lane itself for float32, and a Pair for float64.
template <class Self, int kInputCount, int kRelativeCost>
struct InDouble : Formula<kInputCount, kRelativeCost> {  // NOLINT(bugprone-crtp-constructor-accessibility): never made
  template <class V, class... Rest>
  TND_INLINE static V apply(V x, Rest... rest) {
    if constexpr (kIsSingle<V>) {
      return narrow(Self::template wide<decltype(widen(x))>(widen(x), widen(rest)...));
    } else {
      return Self::template wide<Pair<V>>(x, rest...);
    }
  }
};

#define TND_WIDE              \
  template <class N, class V> \
  TND_INLINE static V wide

}  // namespace tandem::math
