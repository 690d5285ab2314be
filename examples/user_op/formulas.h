// The whole computation of two ops, for every instruction set and for CUDA.
#pragma once

#include <tandem/ops/formula.h>

namespace tandem::math::dirichlet {

/// The mean of log(p) under a Dirichlet whose parameters add up to `total`.
struct ExpectedLog : Formula<2, 20> {
  TND_APPLY(V alpha, V total) { return digamma(alpha) - digamma(total); }
};
TND_BUILD_FORMULA(ExpectedLog);

/// The KL divergence of Dirichlet(a) from Dirichlet(b), for each row.
struct Divergence : RowFormula<2, 30> {
  TND_APPLY_TO_ROWS(Row a, Row b) {
    const V total = sumOf(a);
    const V ofTotal = digamma(total);
    const auto term = [&](V x, V y) { return lgamma(y) - lgamma(x) + (x - y) * (digamma(x) - ofTotal); };
    return lgamma(total) - lgamma(sumOf(b)) + sumOf(term, a, b);
  }
};
TND_BUILD_FORMULA(Divergence);

}  // namespace tandem::math::dirichlet
