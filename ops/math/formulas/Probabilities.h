#pragma once

#include "ops/math/Formula.h"
#include "ops/math/activations.h"

namespace tandem::math {

// clang-format off
struct Erf : Formula<1, 6> { TND_APPLY(V x) { return erf(x); } };
struct Erfc : Formula<1, 8> { TND_APPLY(V x) { return erfc(x); } };
struct Erfcx : Formula<1, 8> { TND_APPLY(V x) { return erfcx(x); } };
struct Erfinv : Formula<1, 12> { TND_APPLY(V x) { return erfinv(x); } };
struct Ndtr : Formula<1, 8> { TND_APPLY(V x) { return ndtr(x); } };
struct LogNdtr : Formula<1, 20> { TND_APPLY(V x) { return logNdtr(x); } };
struct Ndtri : Formula<1, 12> { TND_APPLY(V p) { return ndtri(p); } };
struct Logit : Formula<1, 6> { TND_APPLY(V p) { return logit(p); } };

/// Takes a u from [0, 1) to [low, high). What rounds to high becomes low.
struct UniformBetween : Formula<3> {
  TND_APPLY(V u, V low, V high) {
    // The width itself might overflow.
    const V half = mulAdd(high, constant<V>(0.5), low * constant<V>(-0.5));
    const V value = mulAdd(u + u, half, low);
    return select(half >= V(0) && half < constant<V>(kInfinity), select(value >= high, low, value), constant<V>(kNaN));
  }
};
struct NormalAround : Formula<3, 12> {
  TND_APPLY(V u, V mean, V deviation) {
    return select(deviation < V(0), constant<V>(kNaN), mulAdd(normalOf(u), deviation, mean));
  }
};
// clang-format on

}  // namespace tandem::math
