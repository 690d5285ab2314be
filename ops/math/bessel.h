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

/// Its derivative. The terms of its usual formula cancel, so it has fits of its own.
template <int kOrder, class V>
TND_INLINE V scaledBesselISlope(V x) {
  const V a = abs(x);
  const auto near = a <= V(8);
  const V inverse = V(1) / a;
  V result = V(0);
  if (any(near)) {
    const V fromPeak = (a - V(fitted::kBesselPeak)) - V(fitted::kBesselPeakLow);
    result = kOrder == 0 ? fitted::besselGapNear(a).value() : fromPeak * fitted::besselI1SlopeNear(a).value();
  }
  if (!all(near)) {
    V far = fitted::besselGapFar(inverse - V(1.0 / 16));
    if constexpr (kOrder == 1) far = far - fitted::besselI1Far(inverse);
    result = select(near, result, far / sqrt(a) / a);
  }
  return kOrder == 1 ? result : select(x == V(0), V(0), copySign(result, -x));
}

}  // namespace tandem::math
