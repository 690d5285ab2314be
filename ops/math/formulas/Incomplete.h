#pragma once

#include "ops/math/InDouble.h"
#include "ops/math/quantiles.h"

namespace tandem::math {

// clang-format off
struct Igamma : InDouble<Igamma, 2, 128> {
  TND_WIDE(V a, V x) { return tailProbability<N>(Distribution<V>::gamma(a, x), false); }
};
struct Igammac : InDouble<Igammac, 2, 128> {
  TND_WIDE(V a, V x) { return tailProbability<N>(Distribution<V>::gamma(a, x), true); }
};
struct Betainc : InDouble<Betainc, 3, 256> {
  TND_WIDE(V a, V b, V x) { return tailProbability<N>(Distribution<V>::beta(a, b, x), false); }
};

struct Gammaincinv : InDouble<Gammaincinv, 2, 1024> {
  TND_WIDE(V a, V p) { return quantile<N>(Distribution<V>::gamma(a, p), false); }
};
struct Gammainccinv : InDouble<Gammainccinv, 2, 1024> {
  TND_WIDE(V a, V p) { return quantile<N>(Distribution<V>::gamma(a, p), true); }
};
struct Betaincinv : InDouble<Betaincinv, 3, 1024> {
  TND_WIDE(V a, V b, V p) { return quantile<N>(Distribution<V>::beta(a, b, p), false); }
};
struct RestOfBetaincinv : InDouble<RestOfBetaincinv, 3, 1024> {
  TND_WIDE(V a, V b, V p) { return quantile<N>(Distribution<V>::beta(b, a, p), true); }
};
struct Digammainv : InDouble<Digammainv, 1, 128> { TND_WIDE(V y) { return inverseDigamma<N>(y); } };

// The gradients with respect to x and to p. Those of the inverses take the result.
struct IgammaByX : InDouble<IgammaByX, 3, 64> {
  TND_WIDE(V a, V x, V dOut) { return (density<N>(Distribution<V>::gamma(a, x)) * dOut).value(); }
};
struct BetaincByX : InDouble<BetaincByX, 4, 128> {
  TND_WIDE(V a, V b, V x, V dOut) { return (density<N>(Distribution<V>::beta(a, b, x)) * dOut).value(); }
};
struct GammaincinvByP : InDouble<GammaincinvByP, 3, 64> {
  TND_WIDE(V a, V x, V dOut) { return (Unbounded<V>::of(dOut) / density<N>(Distribution<V>::gamma(a, x))).value(); }
};
struct BetaincinvByP : InDouble<BetaincinvByP, 4, 128> {
  TND_WIDE(V a, V b, V x, V dOut) { return (Unbounded<V>::of(dOut) / density<N>(Distribution<V>::beta(a, b, x))).value(); }
};
// clang-format on

}  // namespace tandem::math
