// Formulas as a user writes them, for the benchmark.
#pragma once

#include <tandem/ops/formula.h>

namespace tandem::math::bench {

struct Digamma : Formula<1, 10> {
  TND_APPLY(V x) { return digamma(x); }
};
TND_BUILD_FORMULA(Digamma);

struct Square : Formula<1> {
  TND_APPLY(V x) { return x * x; }
};
TND_BUILD_FORMULA(Square);

// Five Newton steps from Minka's first guess.
struct InverseDigamma : Formula<1, 100> {
  TND_APPLY(V y) {
    V x = select(y >= V(-2.22), exp(y) + V(0.5), V(-1) / (y + V(0.5772156649015329)));
    for (int step = 0; step < 5; ++step) x = x - (digamma(x) - y) / trigamma(x);
    return x;
  }
};
TND_BUILD_FORMULA(InverseDigamma);

}  // namespace tandem::math::bench
