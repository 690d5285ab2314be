// Compiled functions on a device. The emulator fuses only in the suite Fused, for which it is given a compiler.
#include <cstdlib>

#include "tests_cpu/support/compiled.h"
#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

bool canFuse() { return !isEmulated() || std::getenv("TANDEM_EMULATOR_CXX") != nullptr; }

TEST(CompiledOnDevice, RandomProgramsGiveTheEagerBits) {
  const LaunchContext::Scope scope(LaunchContext::cuda());
  for (uint64_t seed = 0; seed < 60 && !HasFailure(); ++seed) checkRandomProgram(seed, 300);
}

TEST(CompiledOnDevice, EveryOpAndItsGradientIsReplayed) {
  onDevice([] { checkEveryOpCompiled({FLOAT32}); });
}

TEST(CompiledOnDevice, ALoopOfStepsBecomesOneLaunchOfAGraphEach) {
  const LaunchContext::Scope scope(LaunchContext::cuda());
  const auto stepOf = [](const NDArray& weights) {
    return [weights](const NDArray& x, const NDArray& rate) {
      weights -= rate * grad([&](const NDArray& w) {
                   return ops::cumsum(ops::softmax(ops::matmul(x, w)), 1).square().mean();
                 })(weights);
    };
  };
  const NDArray x = ops::sin(counting({8, 6}));
  const NDArray eager = ops::cos(counting({6, 5}));
  const NDArray weights = eager.dup();
  const auto step = compile(stepOf(weights));
  for (int call = 0; call < 9; ++call) {
    // A graph has its numbers built in.
    const double rate = call < 7 ? 0.5 : 0.25;
    if (call == 4) x.p(0, 0, 3);
    const Counters before = counters();
    step(x, rate);
    if (call == 5 || call == 6) {
      EXPECT_EQ(counters().launches - before.launches, 1) << step.explain();
      EXPECT_EQ(counters().waits, before.waits);
    }
    stepOf(eager)(x, rate);
    EXPECT_TRUE(identical(weights, eager)) << call;
  }
  EXPECT_FALSE(weights.dataBuffer()->isExposed());
}

TEST(CompiledOnDevice, AnIndexOutOfRangeIsReportedByTheCall) {
  const LaunchContext::Scope scope(LaunchContext::cuda());
  const auto f = compile([](const NDArray& x, const NDArray& at) { return x[at + 1] * 2; });
  for (int call = 0; call < 3; ++call) EXPECT_TRUE(holds(f(counting({4}), counting({2}, INT64)), {2, 4}));
  EXPECT_ERROR(BAD_INPUT, "index 4 is out of range", f(counting({4}), counting({2}, INT64, 2)));
}

TEST(CompiledOnDevice, AScanAndItsGradientMatchTheCpus) {
  const auto f = grad([](const NDArray& xs) {
    return scan([](const Arrays& given) { return Arrays{ops::tanh(given[0] * given[1] + 1)}; }, {xs[0]}, {xs})[0].max();
  });
  const NDArray xs = counting({6, 3}, FLOAT32) / 9;
  EXPECT_TRUE(identical(onDevice([&] { return f(xs); }), on(LaunchContext::cpu(), [&] { return f(xs); })));
}

class Fused : public ::testing::Test {
  void SetUp() override {
    if (!canFuse()) GTEST_SKIP() << "the emulator has no compiler";
  }

  LaunchContext::Scope scope_{LaunchContext::cuda()};
};

TEST_F(Fused, RandomProgramsGiveTheEagerBits) {
  int fused = 0;
  for (uint64_t seed = 0; seed < 12 && !HasFailure(); ++seed) {
    const std::string explanation = checkRandomProgram(seed, seed % 3 == 0 ? 12000 : 300);
    EXPECT_EQ(explanation.find("nothing is fused"), std::string::npos) << explanation;
    fused += explanation.find("fused: ") != std::string::npos ? 1 : 0;
  }
  EXPECT_GE(fused, 8);
}

TEST_F(Fused, OneKernelServesAlignedAndOffsetArrays) {
  const auto f = [](const NDArray& x, const NDArray& s) { return (ops::erf(x * s) + x).cast(BFLOAT16) > 2; };
  const auto compiled = compile(f);
  const NDArray whole = counting({8200}, FLOAT32) / 1000;
  for (const int64_t first : {0, 0, 1, 4}) {
    const NDArray x = whole.slice({Slice{first, first + 8192}});
    const int64_t before = counters().launches;
    const NDArray got = compiled(x, 0.1 * static_cast<double>(first));
    EXPECT_TRUE(first == 0 || counters().launches == before + 1) << compiled.explain();
    EXPECT_TRUE(identical(got, f(x, 0.1 * static_cast<double>(first))));
  }
}

}  // namespace
}  // namespace tandem::testing
