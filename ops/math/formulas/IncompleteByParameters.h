// The gradients of the incomplete functions with respect to their parameters. Those of the inverses take the result.
#pragma once

#include "ops/math/InDouble.h"
#include "ops/math/incomplete.h"

namespace tandem::math {

// clang-format off
template <bool kOfQuantile>
struct GammaByShape : InDouble<GammaByShape<kOfQuantile>, 3, 512> {
  TND_WIDE(V a, V x, V dOut) { return timesParameterSlope<N>(dOut, Distribution<V>::gamma(a, x), false, kOfQuantile); }
};
struct IgammaByA : GammaByShape<false> {};
struct GammaincinvByA : GammaByShape<true> {};

template <bool kByB, bool kOfQuantile>
struct BetaByParameter : InDouble<BetaByParameter<kByB, kOfQuantile>, 4, 1024> {
  TND_WIDE(V a, V b, V x, V dOut) { return timesParameterSlope<N>(dOut, Distribution<V>::beta(a, b, x), kByB, kOfQuantile); }
};
struct BetaincByA : BetaByParameter<false, false> {};
struct BetaincByB : BetaByParameter<true, false> {};
struct BetaincinvByA : BetaByParameter<false, true> {};
struct BetaincinvByB : BetaByParameter<true, true> {};
// clang-format on

}  // namespace tandem::math
