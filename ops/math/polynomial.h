#pragma once

#include "lane.h"

namespace tandem::math {

/// Horner's rule, with the coefficients from the constant term up.
template <class V, class... Rest>
TND_INLINE V polynomial(V x, ScalarOf<V> first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return V(first);
  } else {
    return mulAdd(polynomial(x, rest...), x, V(first));
  }
}

/// A fraction left undivided, so that several can share one division.
template <class V>
struct Ratio {
  V above;
  V below;

  TND_INLINE V value() const { return above / below; }

  TND_INLINE friend Ratio operator+(Ratio a, Ratio b) {
    return {mulAdd(a.above, b.below, b.above * a.below), a.below * b.below};
  }
};

}  // namespace tandem::math
