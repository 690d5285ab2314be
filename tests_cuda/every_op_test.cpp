// The op records of tests_cpu on the device. Results have the CPU's very bits, except that sums need only meet their
// bounds.
#include "examples/dirichlet.h"
#include "tests_cpu/support/RecordTest.h"
#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

using enum DataType;

class EveryOpOnDevice : public RecordTest {
 protected:
  // Runs the call into outputs of this layout, and of this dtype if one is given.
  void compareWithCpu(const OpCall& call, Layout layout, std::optional<DataType> type = {}) {
    SCOPED_TRACE(describe(call) + " into layout " + std::to_string(static_cast<int>(layout)));
    std::vector<NDArray> onCpu = record_.evaluate(call);
    const DataType resultType = onCpu[0].dataType();
    if (type && isComplex(resultType)) type = complexTypeOf(*type);
    std::vector<NDArray> outputs;
    for (NDArray& result : onCpu) {
      result = result.cast(type.value_or(result.dataType()));
      outputs.push_back(guarded(result.shape(), result.dataType(), layout));
    }
    onDevice([&] { record_.execute(call, outputs); });
    const bool rounds = (record_.sums || !record_.portable) && isInexact(resultType);
    if (rounds && type) onCpu = onDevice([&] { return record_.evaluate(call); });
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!rounds || type) {
        EXPECT_TRUE(identical(outputs[i], onCpu[i].cast(outputs[i].dataType())));
      }
      EXPECT_TRUE(guardsIntact(outputs[i]));
    }
    if (rounds && !type) {
      EXPECT_TRUE(matches(outputs, record_.reference(call)));
    }
  }
};

TEST_P(EveryOpOnDevice, MatchesItsReferenceOnEveryTypeAndShapeWithoutFallingBack) {
  const int64_t fallbacks = counters().hostFallbacks;
  forEachCall({{}, {0}, {3, 0, 2}, {17}, {2, 3, 48}, {2, 1, 2, 3, 1, 2, 2, 2}, {3, 300}}, kAllTypes,
              [&](const OpCall& call) {
                EXPECT_TRUE(matches(onDevice([&] { return record_.evaluate(call); }), record_.reference(call)));
                compareWithCpu(call, Layout::C);
              });
  EXPECT_EQ(counters().hostFallbacks > fallbacks, record_.name == "eig" || record_.name == "eigvals");
}

TEST_P(EveryOpOnDevice, MatchesTheCpuInEveryLayout) {
  forEachCall({{64}, {9, 3}, {2, 17, 40}, {37, 80}}, {BOOL, UINT8, INT16, INT64, FLOAT16, FLOAT32, FLOAT64},
              [&](OpCall call) {
                for (const Layout layout : kLayouts) {
                  const bool alike = below(random_, 3) == 0;
                  for (NDArray& input : call.inputs) input = inLayout(input, alike ? layout : anyLayout());
                  compareWithCpu(call, layout);
                }
              });
}

TEST_P(EveryOpOnDevice, MatchesTheCpuOnMixedTypesAndScalars) {
  forEachCall({{6, 40}}, kAllTypes, [&](OpCall call) {
    compareWithCpu(call, record_.evaluate(call)[0].isContiguous() ? Layout::C : Layout::FORTRAN, FLOAT32);
    if (!record_.mixes) return;
    for (const DataType other : kAllTypes) {
      call.inputs[1] = randomArray(call.inputs[1].shape(), other, random_, false);
      if (!record_.sums || isFloat(call.inputs[0].dataType())) compareWithCpu(call, Layout::C);
    }
    if (record_.sums) return;
    for (const NDArray& scalar : {NDArray(3), NDArray(0.1)}) {
      call.inputs[1] = scalar;
      compareWithCpu(call, Layout::C);
    }
  });
}

TEST_P(EveryOpOnDevice, MatchesTheCpuWhenBlocksStrideAndSumsAreShared) {
  const int64_t length = record_.sums || record_.mixes ? 270003 : 40003;
  forEachCall({{length}, {264, length / 520}, {23011, 3}}, {record_.types.contains(FLOAT32) ? FLOAT32 : INT32},
              [&](const OpCall& call) { compareWithCpu(call, Layout::C); });
  forEachCall({{4, 70, 136}}, {INT8, BFLOAT16, FLOAT64},
              [&](const OpCall& call) { compareWithCpu(call, anyLayout()); });
}

TEST_P(EveryOpOnDevice, WorksAsIfAnOutputDidNotOverlapAnInput) {
  onDevice([&] { checkAliasing(); });
}

TEST_P(EveryOpOnDevice, HasTheGradientOfItsFiniteDifferences) {
  onDevice([&] { checkGradient(); });
}

TEST_P(EveryOpOnDevice, SurvivesTheFailureOfAnyDeviceAllocation) {
  if (!isEmulated()) GTEST_SKIP() << "only the emulator can fail on request";
  const auto limit = TND_EMULATOR(emulator_limit_allocations);
  const auto failing = [&](int64_t nth, const std::function<void()>& action) {
    limit(nth);
    onDevice(action);
    return limit(INT64_MAX) < 0;
  };
  const int64_t failures = checkAllocationFailures({{3, 5}, {2, 3, 40}}, failing, [] {
    LaunchContext::synchronizeDevice(0);
    const LaunchContext::DeviceInfo info = LaunchContext::deviceInfo(0);
    return info.totalBytes - info.freeBytes;
  });
  EXPECT_GT(failures, 0);
}

INSTANTIATE_TEST_SUITE_P(Records, EveryOpOnDevice, ::testing::ValuesIn(recordedNames()),
                         [](const auto& test) { return test.param; });

class EveryComplexOpOnDevice : public RecordTest {};

TEST_P(EveryComplexOpOnDevice, MatchesTheCpuAndHasItsGradient) {
  onDevice([&] {
    checkComplex();
    checkGradient(true);
  });
}

INSTANTIATE_TEST_SUITE_P(Records, EveryComplexOpOnDevice, ::testing::ValuesIn(complexNames()),
                         [](const auto& test) { return test.param; });

TEST(OnDevice, RandomBroadcastsAndSumsMatchAPlainLoop) {
  Random random(5);
  for (int trial = 0; trial < 600 && !HasFailure(); ++trial)
    onDevice([&] { checkRandomBroadcast(random, trial % 20 == 0 ? 50000 : 2000); });
}

TEST(OnDevice, AGradientTakesWeakScalarsAndOneOperand) {
  const NDArray x = counting({40, 64}, FLOAT32);
  const auto [dx, dy] = onDevice([&] { return ops::multiply_bp(x, 2, 3); });
  EXPECT_TRUE(identical(dx, NDArrayFactory::full({40, 64}, 6.0F)));
  EXPECT_TRUE(holds(dy, {3 * 2560 * 2559 / 2.0}));
  EXPECT_TRUE(identical(onDevice([&] { return ops::multiply_bp(x, x.slice({1}), 1, ops::Operand::Y); }),
                        ops::reduce_sum(x, {0})));
}

TEST(OnDevice, LongLogspacesHaveTheBitsOfTheCpu) {
  for (const auto& [num, reach] : {std::pair<int64_t, double>{(1 << 20) + 77, 9}, {600000, 330}}) {
    const auto series = [&] { return ops::logspace(-reach, reach, num, 10, FLOAT64); };
    EXPECT_TRUE(identical(onDevice(series), series()));
  }
}

TEST(OnDevice, ArraysPast31BitsAreIndexedRight) {
  const NDArray a = NDArrayFactory::empty({3, (int64_t{1} << 30) + 16}, UINT8);
  onDevice([&] {
    a.assign(7);
    a.slice({Slice{}, -1}).assign(vectorOf<uint8_t>({1, 2, 3}));
    EXPECT_TRUE(holds(ops::reduce_sum(a.slice({Slice{}, Slice{-4}}), {1}), {22, 23, 24}));
    EXPECT_EQ(ops::reduce_sum(a.reshape({-1}).slice({Slice{.step = 1 << 16}})).e<int64_t>(), 7 * (3 * (1 << 14) + 1));
  });
}

TEST(OnDevice, TheExampleFitAgreesWithTheCpuAndMovesOnlyScalars) {
  const NDArray counts = dirichlet::drawCounts({0.3, 0, 2, 5, 1}, 2000, 40).cast(UINT8);
  const dirichlet::Fit cpu = dirichlet::fit(counts);
  const dirichlet::Fit device = onDevice([&] { return dirichlet::fit(counts); });
  for (int k = 0; k < 5; ++k) EXPECT_NEAR(device.alpha.e<double>(k), cpu.alpha.e<double>(k), 1e-9);
  EXPECT_NEAR(device.logLikelihood / cpu.logLikelihood, 1, 1e-12);
  EXPECT_GT(device.bytesMovedInLoop, 0);
  EXPECT_LE(device.bytesMovedInLoop, 64 * device.steps);
}

}  // namespace
}  // namespace tandem::testing
