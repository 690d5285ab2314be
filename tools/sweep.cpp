// Checks the library's own float32 formulas on all 2^32 inputs, and prints the largest error of each.
//
//   sweep [exp|log|lgamma|digamma|trigamma]...
#include <tandem.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <string_view>
#include <vector>

#include "tests_cpu/support/functions.h"

namespace {

using namespace tandem;
using namespace tandem::testing;

struct Worst {
  double error = 0;
  float at = 0;
};

// A double is a good enough oracle to pass over most inputs; those that might set a record are checked in long double.
void check(Function function, float x, float got, Worst& worst) {
  const double estimate = rough(function, x);
  const auto nearest = static_cast<float>(estimate);
  if (got == nearest || (std::isnan(got) && std::isnan(nearest))) return;
  const double error = ulpError(got, quick(function, x), DataType::FLOAT32);
  if (error > worst.error) worst = {error, x};
}

Worst sweepSign(Function function, uint32_t sign) {
  constexpr uint32_t kBatch = 1 << 16;
  Worst overall{0.5, 0};
#pragma omp parallel for schedule(dynamic)
  for (uint32_t batch = 0; batch < (1U << 31) / kBatch; ++batch) {
    std::vector<float> x(kBatch);
    for (uint32_t i = 0; i < kBatch; ++i) x[i] = std::bit_cast<float>(sign | (batch * kBatch + i));
    const NDArray result = evaluate(function, NDArrayFactory::wrap(x.data(), {kBatch}));
    const float* got = result.bufferAsT<float>();
    Worst worst;
    for (uint32_t i = 0; i < kBatch; ++i) check(function, x[i], got[i], worst);
#pragma omp critical
    overall = std::max(overall, worst, [](const Worst& a, const Worst& b) { return a.error < b.error; });
  }
  return overall;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string_view> wanted(argv + 1, argv + argc);
  for (const std::string_view name : wanted) {
    if (std::ranges::count(kFunctions, name, functionName) == 0) {
      std::fprintf(stderr, "sweep: there is no formula named '%s'\n", name.data());  // NOLINT: it is a whole argument
      return 2;
    }
  }
  bool passed = true;
  for (const Function function : kFunctions) {
    if (!wanted.empty() && std::ranges::count(wanted, functionName(function)) == 0) continue;
    for (const uint32_t sign : {0U, 1U << 31}) {
      const Worst worst = sweepSign(function, sign);
      std::printf("%-9s x %c 0  %.4f ULP at %.9g\n", functionName(function), sign == 0 ? '>' : '<', worst.error,
                  worst.at);
      std::fflush(stdout);
      passed = passed && worst.error <= 1;
    }
  }
  return passed ? 0 : 1;
}
