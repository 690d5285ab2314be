#pragma once

#include "ops/math/Formula.h"

namespace tandem::math {

/// Boost.Math's regularised incomplete functions, computed in a wider type. They are compiled once, in
/// ops/helpers/cpu/incomplete.cpp.
template <class T>
T incompleteGamma(T a, T x, bool upper);
template <class T>
T incompleteBeta(T a, T b, T x);

struct Igamma : Formula<2, 1024> {
  TND_APPLY(V a, V x) {
    return eachLane([](auto p, auto q) { return incompleteGamma(p, q, false); }, a, x);
  }
};
struct Igammac : Formula<2, 1024> {
  TND_APPLY(V a, V x) {
    return eachLane([](auto p, auto q) { return incompleteGamma(p, q, true); }, a, x);
  }
};
struct Betainc : Formula<3, 2048> {
  TND_APPLY(V a, V b, V x) { return eachLane(incompleteBeta<ScalarOf<V>>, a, b, x); }
};

}  // namespace tandem::math
