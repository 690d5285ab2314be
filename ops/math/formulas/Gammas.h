#pragma once

#include "ops/math/InDouble.h"
#include "ops/math/bessel.h"
#include "ops/math/gamma.h"

namespace tandem::math {

// clang-format off
struct Gamma : InDouble<Gamma, 1, 64> { TND_WIDE(V x) { return timesGamma(V(1), x); } };
struct LogPoch : InDouble<LogPoch, 2, 64> { TND_WIDE(V x, V n) { return logPoch(x, n); } };
struct Lbeta : InDouble<Lbeta, 2, 96> { TND_WIDE(V a, V b) { return lbeta(a, b); } };
struct Zeta : InDouble<Zeta, 2, 100> { TND_WIDE(V x, V q) { return zeta(x, q); } };
struct I0e : InDouble<I0e, 1, 20> { TND_WIDE(V x) { return scaledBesselI<0>(x); } };
struct I1e : InDouble<I1e, 1, 20> { TND_WIDE(V x) { return scaledBesselI<1>(x); } };
// clang-format on

}  // namespace tandem::math
