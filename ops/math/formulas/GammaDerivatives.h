// The gradients of the gamma and Bessel functions. Each takes the op's inputs and then dOut.
#pragma once

#include "ops/math/InDouble.h"
#include "ops/math/bessel.h"
#include "ops/math/gammaDerivatives.h"

namespace tandem::math {

// clang-format off
struct GammaBp : InDouble<GammaBp, 2, 64> {
  TND_WIDE(V x, V dOut) {
    const auto isTiny = abs(x) < V(0x1p-60);
    return select(isTiny, -dOut / x / x, dOut * timesGamma(steps::digammaAsTerm(x), x));
  }
};
struct LogPochByX : InDouble<LogPochByX, 3, 64> { TND_WIDE(V x, V n, V dOut) { return timesDigammaDifference(dOut, x, n); } };
struct LogPochByN : InDouble<LogPochByN, 3, 32> { TND_WIDE(V x, V n, V dOut) { return dOut * digammaOfSum(x, n); } };
struct ZetaByQ : InDouble<ZetaByQ, 3, 100> { TND_WIDE(V x, V q, V dOut) { return dOut * zeta<true>(x, q); } };
struct DigammaBpByX : InDouble<DigammaBpByX, 3, 64> { TND_WIDE(V x, V y, V dOut) { return timesTetragamma(dOut, y, x); } };
struct I0eBp : InDouble<I0eBp, 2, 20> { TND_WIDE(V x, V dOut) { return dOut * scaledBesselISlope<0>(x); } };
struct I1eBp : InDouble<I1eBp, 2, 20> { TND_WIDE(V x, V dOut) { return dOut * scaledBesselISlope<1>(x); } };
// clang-format on

}  // namespace tandem::math
