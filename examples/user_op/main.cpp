// Declares the two ops, and tests them.
#include <tandem.h>
#include <tandem/ops/testing.h>

#include <iostream>

#include "formulas.h"

using namespace tandem;

int main() try {
  OpRegistry::add({
      .name = "expected_log",
      .inputs = {{"alpha"}, {"total"}},
      .formula = formula<math::dirichlet::ExpectedLog>,
      .gradient = {[](const Context& call, Backward& grads) {
        grads.give(0, ops::digamma_bp(call.input(0), grads.dOut(0)));
        grads.give(1, ops::digamma_bp(call.input(1), -grads.dOut(0)));
      }},
  });
  OpRegistry::add({.name = "dirichlet_kl", .inputs = {{"a"}, {"b"}}, .formula = formula<math::dirichlet::Divergence>});

  const auto expectedLog = [](const auto& x) { return ops::digamma(x[0]) - ops::digamma(x[1]); };
  std::cout << testing::checkOp({.op = "expected_log", .ranges = {{0.5, 9}}, .reference = expectedLog}) << '\n';

  const auto divergence = [&](const auto& x) {
    const auto logBeta = [](const NDArray& p) {
      return ops::reduce_sum(ops::lgamma(p), {-1}) - ops::lgamma(ops::reduce_sum(p, {-1}));
    };
    const NDArray means = expectedLog(std::vector{x[0], ops::reduce_sum(x[0], {-1}, true)});
    return logBeta(x[1]) - logBeta(x[0]) + ops::reduce_sum((x[0] - x[1]) * means, {-1});
  };
  // Its terms are as large as the lgamma of a row's sum.
  std::cout << testing::checkOp(
                   {.op = "dirichlet_kl", .ranges = {{0.5, 2}}, .reference = divergence, .scale = 2000, .leastRank = 1})
            << '\n';
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
