// A plug-in of users' ops, for user_ops.py.
#include <tandem/ops/helper.h>

#include "bench/userFormulas.h"
#include "examples/user_op/formulas.h"

TND_PLUGIN(ops) {
  using namespace tandem;
  ops.push_back({.name = "user_digamma", .inputs = {{"x"}}, .formula = formula<math::bench::Digamma>});
  ops.push_back({.name = "user_square", .inputs = {{"x"}}, .formula = formula<math::bench::Square>});
  ops.push_back({.name = "user_inverse_digamma", .inputs = {{"y"}}, .formula = formula<math::bench::InverseDigamma>});
  ops.push_back(
      {.name = "user_dirichlet_kl", .inputs = {{"a"}, {"b"}}, .formula = formula<math::dirichlet::Divergence>});
}
