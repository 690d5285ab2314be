// With z = |x|, trigamma(x) = 1/x^2 + trigamma(1 + z) for x > 0, and (pi / sin(pi x))^2 - trigamma(1 + z) for x < 0,
// where the first term is at least six times the second.
#pragma once

#include "coefficients.h"

namespace tandem::math {
namespace steps {

template <class V>
TND_INLINE V trigammaDouble(V x) {
  const V z = abs(x);
  const V leading = V(1) / (z + V(0.5));
  V rest = mulAdd(leading, fitted::trigammaTail(select(z < V(0x1p40), z, V(0x1p40))).value(), leading);
  V toPole = x;
  const auto negative = x < V(0);
  if (any(negative)) {
    const V r = x - rint(x);
    toPole = select(negative, r, x);
    rest = select(negative, fitted::cscTail(r * r) - rest, rest);
  }
  const V inverse = V(1) / toPole;
  return mulAdd(inverse, inverse, rest);
}

// For a float32 x, in double lanes and good to 1e-8.
template <class V>
TND_INLINE auto trigammaCoarse(V x) {
  using Wide = decltype(widen(x));
  const auto overPole = [](Wide above, Wide below, Wide square) {
    return mulAdd(above, square, below) / (below * square);
  };
  const Wide z = widen(abs(x));
  const Ratio<Wide> rest = fitted::trigammaSingle(z);
  if (all(x >= V(0) && x < constant<V>(kInfinity))) return overPole(rest.above, rest.below, z * z);
  const Wide wide = widen(x);
  const auto negative = wide < Wide(0);
  const Wide toPole = select(negative, wide - rint(wide), wide);
  const Wide square = toPole * toPole;
  const Wide sum = overPole(select(negative, -rest.above, rest.above), rest.below, square);
  return select(wide == Wide(kInfinity), Wide(0), sum + select(negative, fitted::cscTailSingle(square), Wide(0)));
}

}  // namespace steps

/// factor * trigamma(x). For a factor of 1 and any x, it is within 1 ULP in float32 and 4 ULP in float64.
template <class V>
TND_INLINE V timesTrigamma(V factor, V x) {
  if constexpr (kIsSingle<V>) {
    return narrow(widen(factor) * steps::trigammaCoarse(x));
  } else {
    const V result = factor * steps::trigammaDouble(x);
    // Here 1/x^2 is all that counts, and it may overflow where the product does not.
    const auto tiny = abs(x) < V(0x1p-500);
    return any(tiny) ? select(tiny, factor / x / x, result) : result;
  }
}

template <class V>
TND_INLINE V trigamma(V x) {
  return timesTrigamma(V(1), x);
}

}  // namespace tandem::math
