#pragma once

#include "ops/math/Formula.h"
#include "ops/math/lgamma.h"
#include "ops/math/polygamma.h"

namespace tandem::math {

// clang-format off
struct Digamma : Formula<1, 10> {
  TND_APPLY(V x) { return digamma(x); }
  TND_IS_USUAL(V x) { return steps::suitsDigammaSingle(x); }
  TND_APPLY_USUAL(V x) { return steps::digammaSingleOfPositive(x); }
};
struct Lgamma : Formula<1, 10> {
  TND_APPLY(V x) { return lgamma(x); }
  TND_IS_USUAL(V x) { return x >= V(4) && x < constant<V>(0x1p23); }
  TND_APPLY_USUAL(V x) { return steps::stirlingSingle<false>(x, steps::LogLessOne<V>(x)); }
};
struct LgammaBp : Formula<2, 10> {
  TND_APPLY(V x, V dOut) {
    // The pole may overflow where the product does not.
    const auto isTiny = abs(x) < constant<V>(0x1p-100);
    const V result = dOut * digamma(x);
    return any(isTiny) ? select(isTiny, -dOut / x, result) : result;
  }
  TND_IS_USUAL(V x) { return steps::suitsDigammaSingle(x); }
  TND_APPLY_USUAL(V x, V dOut) { return dOut * steps::digammaSingleOfPositive(x); }
};
struct DigammaBp : Formula<2, 8> {
  TND_APPLY(V x, V dOut) { return timesTrigamma(dOut, x); }
  TND_IS_USUAL(V x) { return x > V(0); }
  TND_APPLY_USUAL(V x, V dOut) { return steps::timesTrigammaSingle(dOut, x); }
  static constexpr double kLeastUsualResult = steps::kLeastTrigammaProduct;
};
struct Polygamma : Formula<2, 64> { TND_APPLY(V n, V x) { return polygamma(n, x); } };
// clang-format on

}  // namespace tandem::math
