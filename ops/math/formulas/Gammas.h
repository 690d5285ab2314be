#pragma once

#include "ops/math/Formula.h"
#include "ops/math/bessel.h"
#include "ops/math/gamma.h"

namespace tandem::math {

// clang-format off
/// Makes a formula of a `wide`, which takes doubles.
template <class Self, int kInputCount, int kRelativeCost>
struct InDouble : Formula<kInputCount, kRelativeCost> {  // NOLINT(bugprone-crtp-constructor-accessibility): never made
  template <class V, class... Rest>
  TND_INLINE static V apply(V x, Rest... rest) {
    if constexpr (kIsSingle<V>) {
      return narrow(Self::wide(widen(x), widen(rest)...));
    } else {
      return Self::wide(x, rest...);
    }
  }
};

#define TND_WIDE template <class V> TND_RARE static V wide
struct Gamma : InDouble<Gamma, 1, 64> { TND_WIDE(V x) { return gamma(x); } };
struct LogPoch : InDouble<LogPoch, 2, 64> { TND_WIDE(V x, V n) { return logPoch(x, n); } };
struct Lbeta : InDouble<Lbeta, 2, 96> { TND_WIDE(V a, V b) { return lbeta(a, b); } };
struct Zeta : InDouble<Zeta, 2, 256> { TND_WIDE(V x, V q) { return zeta(x, q); } };
struct I0e : InDouble<I0e, 1, 20> { TND_WIDE(V x) { return scaledBesselI<0>(x); } };
struct I1e : InDouble<I1e, 1, 20> { TND_WIDE(V x) { return scaledBesselI<1>(x); } };
#undef TND_WIDE
// clang-format on

}  // namespace tandem::math
