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

// factor * trigamma(x) for a float32 x > 0, in float32, as 1/x^2 + 1 / (x + shift(x)) with a shift near 1/2.
// The rounding errors of both terms are kept until the product, which must be far from underflow. It is NaN if a step
// overflows.
template <class V>
TND_INLINE V timesTrigammaSingle(V factor, V x) {
  const V shift = constant<V>(0.5) + fitted::trigammaShiftSingle(x).value();
  const V rest = V(1) / (x + shift);
  const V inverse = V(1) / x;
  const V pole = inverse * inverse;
  const V sum = pole + rest;
  // Two parts whose sum is exactly `sum`. What each lacks of its term comes from the remainder of its division.
  const V restPart = sum - pole;
  const V polePart = sum - restPart;
  const V poleError = mulAdd(mulAdd(-inverse, x + x, V(2)), pole, mulAdd(inverse, inverse, -polePart));
  const V low = mulAdd(mulAdd(-restPart, shift, mulAdd(-restPart, x, V(1))), rest, poleError);
  return mulAdd(factor, sum, factor * low);
}

inline constexpr double kLeastTrigammaProduct = 0x1p-100;

// For any float32 x, in double lanes and good to 1e-8.
template <class V>
TND_INLINE auto trigammaCoarse(V x) {
  using Wide = decltype(widen(x));
  const Ratio<Wide> rest = fitted::trigammaSingle(widen(abs(x)));
  const Wide wide = widen(x);
  const auto negative = wide < Wide(0);
  const Wide toPole = select(negative, wide - rint(wide), wide);
  const Wide square = toPole * toPole;
  const Wide sum = mulAdd(select(negative, -rest.above, rest.above), square, rest.below) / (rest.below * square);
  return select(wide == Wide(kInfinity), Wide(0), sum + select(negative, fitted::cscTailSingle(square), Wide(0)));
}

}  // namespace steps

/// factor * trigamma(x), within 1 ULP in float32. In float64 it is within 4 ULP for a factor of 1.
template <class V>
TND_INLINE V timesTrigamma(V factor, V x) {
  if constexpr (kIsSingle<V>) {
    const auto positive = x > V(0);
    const V result = any(positive) ? steps::timesTrigammaSingle(factor, x) : x;
    const auto isRight = positive && abs(result) > constant<V>(steps::kLeastTrigammaProduct);
    // A factor of 0 is common, and is its own product.
    if (all(isRight || (positive && factor == V(0) && result == V(0)))) [[likely]]
      return select(isRight, result, factor);
    return select(isRight, result, narrow(widen(factor) * steps::trigammaCoarse(x)));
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
