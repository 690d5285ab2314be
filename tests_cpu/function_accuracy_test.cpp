// The real functions against their declared bounds, on seeded samples. Each test prints the largest error that it saw.
// TANDEM_TEST_SAMPLES multiplies the sample sizes.
#include <cmath>
#include <cstdio>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/layouts.h"
#include "tests_cpu/support/oracle.h"
#include "tests_cpu/support/realFunctions.h"

namespace tandem::testing {
namespace {

using enum DataType;

class FunctionAccuracy : public ::testing::TestWithParam<RealFunction> {
 protected:
  std::vector<NDArray> sample(DataType type) {
    const RealFunction& function = GetParam();
    const bool isSlow = function.kind == RealFunction::SLOW;
    return sampleOf(function.ranges.size(), scaledCount(isSlow ? function.count : 100000), type, [&] {
      if (function.sampler != nullptr) return function.sampler(type, random_);
      Point point{};
      for (size_t i = 0; const Range range : function.ranges)
        point[i++] = isSlow ? drawFrom(range, type, true, random_) : drawWithEdges(range, type, random_);
      return point;
    });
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
