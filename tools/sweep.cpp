// Checks the library's own unary float32 formulas on all 2^32 inputs, and prints the largest error of each.
//
//   sweep [exp|tanh|gelu|gelu_tanh|trigamma|...]...
#include <tandem.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string_view>
#include <vector>

#include "tests_cpu/support/functions.h"
#include "tests_cpu/support/realFunctions.h"

namespace {

using namespace tandem;
using namespace tandem::testing;

struct Worst {
  double error = 0;
  float at = 0;
};

struct Swept {
  std::string name;
  std::function<NDArray(const NDArray&)> compute;
  std::function<double(double)> rough;
  double bound;
};

std::vector<Swept> formulas() {
  std::vector<Swept> all;
  for (const Function function : kFunctions) {
    all.push_back({functionName(function), [=](const NDArray& x) { return evaluate(function, x); },
                   [=](double x) { return rough(function, x); }, 1});
  }
  for (const RealFunction& function : realFunctions()) {
    if (function.ranges.size() > 1 || function.kind != RealFunction::OWN) continue;
    const DeclarableOp& op = OpRegistry::get(function.name);
    all.push_back({op.name() + (function.flag ? "_tanh" : ""),
                   [&](const NDArray& x) {
                     return op.evaluate({x}, {}, {}, std::span(&function.flag, function.flag ? 1 : 0))[0];
                   },
                   [&](double x) { return function.rough(x, 0, 0); }, op.declaration().accuracy.float32});
  }
  return all;
}

// A double is a good enough oracle for a float. Most inputs are passed over without taking their error exactly.
void check(const Swept& formula, float x, float got, Worst& worst) {
  const double wanted = formula.rough(x);
  if (got == static_cast<float>(wanted) || std::abs(got - wanted) < worst.error * 0x1p-24 * std::abs(wanted)) return;
  const double error = ulpError(got, wanted, DataType::FLOAT32);
  if (error > worst.error) worst = {error, x};
}

Worst sweepSign(const Swept& formula, uint32_t sign) {
  constexpr uint32_t kBatch = 1 << 16;
  constexpr uint32_t kInfinity = 0x7f800000;
  Worst overall{0.5, 0};
#pragma omp parallel for schedule(dynamic)
  for (uint32_t batch = 0; batch < (1U << 31) / kBatch; ++batch) {
    std::vector<float> x(kBatch);
    for (uint32_t i = 0; i < kBatch; ++i) x[i] = std::bit_cast<float>(sign | (batch * kBatch + i));
    const NDArray result = formula.compute(NDArrayFactory::wrap(x.data(), {kBatch}));
    const float* got = result.bufferAsT<float>();
    Worst worst{0.5, 0};
    for (uint32_t i = 0; i < kBatch; ++i) {
      if (batch * kBatch + i <= kInfinity || !std::isnan(got[i])) check(formula, x[i], got[i], worst);
    }
#pragma omp critical
    overall = std::max(overall, worst, [](const Worst& a, const Worst& b) { return a.error < b.error; });
  }
  return overall;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  const std::vector<Swept> all = formulas();
  for (const std::string_view name : wanted) {
    if (std::ranges::count(all, name, &Swept::name) == 0) {
      std::fprintf(stderr, "sweep: there is no formula named '%s'\n", name.data());  // NOLINT: it is a whole argument
      return 2;
    }
  }
  bool passed = true;
  for (const Swept& formula : all) {
    if (!wanted.empty() && std::ranges::count(wanted, formula.name) == 0) continue;
    for (const uint32_t sign : {0U, 1U << 31}) {
      const Worst worst = sweepSign(formula, sign);
      std::printf("%-9s x %c 0  %.4f ULP at %.9g\n", formula.name.c_str(), sign == 0 ? '>' : '<', worst.error,
                  worst.at);
      std::fflush(stdout);
      passed = passed && worst.error <= formula.bound;
    }
  }
  return passed ? 0 : 1;
}
