#pragma once

#include "exp.h"

namespace tandem::math {

/// The modified Bessel function of order 0 or 1, times e^-|x|, for double lanes: its series up to 8, and then a
/// polynomial in 1 / x.
template <int kOrder, class V>
TND_INLINE V scaledBesselI(V x) {
  const V a = abs(x);
  const auto near = a <= V(8);
  V result = V(0);
  if (any(near)) result = (kOrder == 0 ? fitted::besselI0Near(a * a) : a * fitted::besselI1Near(a * a)) * exp(-a);
  if (!all(near)) {
    const V inverse = V(1) / a;
    result =
        select(near, result, (kOrder == 0 ? fitted::besselI0Far(inverse) : fitted::besselI1Far(inverse)) / sqrt(a));
  }
  return kOrder == 0 ? result : copySign(result, x);
}

}  // namespace tandem::math
