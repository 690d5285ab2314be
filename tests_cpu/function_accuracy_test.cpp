// The real functions against their declared bounds, on seeded samples. Each test prints the largest error that it saw.
// TANDEM_TEST_SAMPLES multiplies the sample sizes.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/layouts.h"
#include "tests_cpu/support/oracle.h"
#include "tests_cpu/support/realFunctions.h"

namespace tandem::testing {
namespace {

using enum DataType;

class FunctionAccuracy : public ::testing::TestWithParam<RealFunction> {
 protected:
  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }

  // From all over the range, from its middle, from near its ends, and unless the oracle is slow, of any size.
  double draw(RealFunction::Range range, DataType type) {
    const auto [low, high] = range;
    const double sign = below(random_, 2) == 0 ? -1 : 1;
    const double reach = type == FLOAT32 ? 150 : 1075;
    const int64_t kind = below(random_, 8);
    if (kind < 2) return uniform(low, high);
    if (kind < 4) return uniform(std::max(low, -3.0), std::min(high, 3.0));
    if (kind == 4) return uniform(low, high) / 7.5 + (low == 1 ? 1 : 0);
    if (GetParam().kind == RealFunction::SLOW)
      return std::max(low, 0.0) + std::exp2(uniform(-20, high == 40 && low != 1 ? 45 : 0));
    if (kind == 5) return (sign < 0 ? high : low) + sign * std::exp2(uniform(-53, 0));
    return sign * std::exp2(kind == 6 ? uniform(-30, 30) : uniform(-reach, reach));
  }

  std::vector<NDArray> sample(DataType type) {
    constexpr double kEdges[] = {0.0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, kInf, -kInf, kNaN};
    const char* factor = std::getenv("TANDEM_TEST_SAMPLES");
    const bool isSlow = GetParam().kind == RealFunction::SLOW;
    std::vector<NDArray> inputs;
    for (const RealFunction::Range range : GetParam().ranges) {
      std::vector<double> values(static_cast<size_t>(isSlow ? 600 : 100000) *
                                 (factor != nullptr ? std::stoi(factor) : 1));
      for (double& value : values)
        value = !isSlow && below(random_, 20) == 0 ? kEdges[below(random_, std::size(kEdges))] : draw(range, type);
      inputs.push_back(vectorOf(values).cast(type));
    }
    return inputs;
  }

  Random random_{20261225};
};

TEST_P(FunctionAccuracy, IsWithinItsBound) {
  const RealFunction& function = GetParam();
  const DeclarableOp& op = OpRegistry::get(function.name);
  for (const DataType type : {FLOAT32, FLOAT64}) {
    const std::vector<NDArray> inputs = sample(type);
    const auto compute = [&](const std::vector<NDArray>& given) {
      return op.evaluate(given, {}, {}, std::span(&function.flag, function.flag ? 1 : 0))[0];
    };
    const NDArray result = compute(inputs);

    // Each lane has other neighbours when the arrays start one element later.
    std::vector<NDArray> later = inputs;
    for (NDArray& input : later) input = input.slice({Slice{1}});
    EXPECT_TRUE(identical(compute(later), result.slice({Slice{1}})));
    if (function.kind != RealFunction::FROM_LIBM)
      forEachSimdTarget([&] { EXPECT_TRUE(identical(compute(inputs), result)); });

    std::vector<std::vector<long double>> x(3, elementsOf(result));
    for (size_t i = 0; i < inputs.size(); ++i) x[i] = elementsOf(inputs[i]);
    double worst = 0;
    size_t worstAt = 0;
    for (size_t i = 0; const long double got : elementsOf(result)) {
      const long double wanted = function.exact(x[0][i], x[1][i], x[2][i]);
      const double error = ulpError(static_cast<double>(got), wanted, type,
                                    function.scale != nullptr ? function.scale(x[0][i], x[1][i], x[2][i]) : 0);
      if (error > worst) worst = error, worstAt = i;
      ++i;
    }
    std::printf("ULP  %-10s%-5s %s %.2f\n", function.name, function.flag ? "tanh" : "",
                type == FLOAT32 ? "float32" : "float64", worst);
    EXPECT_LE(worst, type == FLOAT32 ? op.declaration().accuracy.float32 : op.declaration().accuracy.float64)
        << "at " << std::setprecision(17) << x[0][worstAt] << ", " << x[1][worstAt] << ", " << x[2][worstAt]
        << " it gave " << result.e<double>(worstAt);
  }
}

INSTANTIATE_TEST_SUITE_P(All, FunctionAccuracy, ::testing::ValuesIn(realFunctions()), [](const auto& test) {
  return test.param.name + std::string(test.param.flag ? "_tanh" : "");
});

TEST(ElementaryFunctions, DeclareFourUlpsAtMost) {
  for (const char* name :
       {"rsqrt", "cbrt",  "exp2",      "expm1", "log2", "log10", "log1p", "sinh", "cosh", "tanh",  "asinh", "acosh",
        "atanh", "hypot", "logaddexp", "sin",   "cos",  "tan",   "asin",  "acos", "atan", "atan2", "pow"}) {
    const Accuracy& bounds = OpRegistry::get(name).declaration().accuracy;
    EXPECT_LE(std::max(bounds.float32, bounds.float64), 4) << name;
  }
}

}  // namespace
}  // namespace tandem::testing
