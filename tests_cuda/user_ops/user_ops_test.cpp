// Users' formulas and helpers are right, by checkOp and by exact values. faults_test.cpp shows that checkOp can fail.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tandem.h>
#include <tandem/ops/helper.h>
#include <tandem/ops/testing.h>

#include <cmath>

#include "tests_cuda/user_ops/formulas.h"

namespace tandem::testing {
namespace {

using enum DataType;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

NDArray call(const char* op, List<NDArray> inputs, List<double> tArgs = {}) {
  return OpRegistry::get(op).evaluate(inputs, tArgs)[0];
}

// Runs an action on each instruction set, and on the device.
void everywhere(const std::function<void()>& action) {
  for (const std::string_view target : simdTargets()) {
    SCOPED_TRACE(target);
    useSimdTarget(target);
    action();
  }
  const LaunchContext::Scope scope(LaunchContext::cuda());
  action();
}

TEST(UserFormula, HasTheBitsOfTheBuiltInOnAllBackEnds) {
  const auto reference = [](const Arrays& x) { return ops::digamma(x[0]); };
  EXPECT_THAT(checkOp({.op = "my_digamma", .ranges = {{0.01, 50}}, .reference = reference, .ulps = 1, .scale = 0}),
              HasSubstr("in float16, bfloat16, float32, float64, on the CPU and on"));
  const NDArray x = ops::lin_space(-30.01, 30, 5000, FLOAT32);
  const std::vector<float> wanted = ops::digamma(x).toVector<float>();
  const int64_t fallbacks = counters().hostFallbacks;
  everywhere([&] { EXPECT_EQ(call("my_digamma", {x}).toVector<float>(), wanted); });
  EXPECT_EQ(counters().hostFallbacks, fallbacks);
}

TEST(UserFormula, TakesTArgsAndHasAFormulaForItsGradient) {
  const auto reference = [](const Arrays& x) { return ops::maximum(x[0], x[0] * 0.3); };
  EXPECT_THAT(checkOp({.op = "leaky", .arguments = {{"slope", 0.3}}, .reference = reference, .ulps = 2, .scale = 0}),
              Not(HasSubstr("Skipped")));
  EXPECT_EQ(call("leaky", {NDArrayFactory::create<int>({2}, {-10, 3})}).toVector<double>(), (std::vector{-1.0, 3.0}));
}

TEST(UserFormula, FusesOnTheCpuAndIsReplayedOnADevice) {
  const auto f = [](const NDArray& x) { return call("leaky", {call("my_digamma", {x * 2})}, {0.3}) + x; };
  everywhere([&] {
    const auto compiled = compile(f);
    for (const double last : {3, 5, 7}) {
      const NDArray x = ops::lin_space(0.01, last, 5000, FLOAT32);
      EXPECT_EQ(compiled(x).toVector<float>(), f(x).toVector<float>());
    }
    EXPECT_THAT(compiled.explain(), HasSubstr("2 replayed"));
    if (LaunchContext::current().isCpu()) {
      EXPECT_THAT(compiled.explain(), HasSubstr("fused: multiply, my_digamma, leaky, add"));
    }
  });
}

TEST(UserFormula, MayBeOfIntegersAlone) {
  const auto reference = [](const Arrays& x) { return ops::bitwise_xor(x[0], ops::bitwise_or(x[1], true)); };
  EXPECT_THAT(checkOp({.op = "mix", .ranges = {{-300, 300}}, .reference = reference, .shapes = {{5, 70}}}),
              HasSubstr("uint64, on the CPU"));
  everywhere(
      [] { EXPECT_THAT([] { call("mix", {1.5, 2}); }, ThrowsMessage<Error>(HasSubstr("must be one of bool, int8"))); });
}

TEST(UserFormula, MustFitItsDeclaration) {
  const auto refusal = [](const OpDeclaration& op, const char* words) {
    EXPECT_THAT([&] { OpRegistry::add(op); }, ThrowsMessage<Error>(HasSubstr(words)));
  };
  const FormulaRef leaky = formula<math::tests::Leaky>;
  refusal({.name = "a", .inputs = {{"x"}}, .formula = leaky},
          "the formula Leaky takes 2 values, but the op has 1 inputs and 0 tArgs");
  refusal({.name = "b", .inputs = {{"x"}, {.name = "y", .arity = Arity::ANY}}, .formula = leaky},
          "can be left without a value");
  refusal({.name = "c", .inputs = {{"x"}, {"y"}}, .resultType = BOOL, .formula = leaky}, "no shape, resultType");
  EXPECT_THAT([] { applyFormula<math::tests::Leaky>({1.0}); }, ThrowsMessage<Error>(HasSubstr("Leaky: takes inputs")));
}

TEST(RowFormula, GivesARowAndItsGradient) {
  const auto reference = [](const Arrays& x) { return ops::softmax(x[0]); };
  EXPECT_THAT(checkOp({.op = "my_softmax", .reference = reference, .scale = 0, .leastRank = 1}),
              Not(HasSubstr("Skipped")));
  EXPECT_THAT([] { call("my_softmax", {1.0}); }, ThrowsMessage<Error>(HasSubstr("needs at least one axis")));
}

TEST(RowFormula, GivesANumberOfRowsThatBroadcast) {
  const auto reference = [](const Arrays& x) { return ops::reduce_sum(x[0] * x[1] * 0.5, {-1}) + x[0].sizeAt(-1); };
  checkOp({.op = "scaled_dot", .arguments = {{"scale", 0.5}}, .reference = reference, .leastRank = 1});
  const NDArray column = NDArrayFactory::create<int>({2, 1}, {1, 2});
  everywhere([&] {
    for (const double length : {3, 50}) {
      const NDArray row = NDArrayFactory::ones({static_cast<int64_t>(length)}, FLOAT16);
      EXPECT_EQ(call("scaled_dot", {column, row}, {10}).toVector<double>(), (std::vector{11 * length, 21 * length}));
      EXPECT_EQ(call("scaled_dot", {row, 3}).e<double>(), 4 * length);
    }
  });
}

TEST(RowFormula, HasTheSameBitsEverywhereAtEveryLength) {
  for (const DataType type : {FLOAT32, FLOAT64}) {
    for (const int64_t length : {1, 2, 15, 16, 17, 31, 32, 33, 47, 48, 63, 64, 65, 1025, 2100}) {
      const NDArray x = (ops::sin(ops::lin_space(0, 9e4, 19 * length, FLOAT64)) * 9).cast(type).reshape({19, length});
      const std::vector<double> rows = call("my_softmax", {x}).toVector<double>();
      const std::vector<double> numbers = call("scaled_dot", {x, ops::exp(x)}).toVector<double>();
      everywhere([&] {
        EXPECT_EQ(call("my_softmax", {x}).toVector<double>(), rows) << length;
        EXPECT_EQ(call("scaled_dot", {x, ops::exp(x)}).toVector<double>(), numbers) << length;
      });
    }
  }
}

TEST(RowFormula, KeepsSmallTermsAndLetsNoRowSpoilAnother) {
  for (const auto& [type, large] : {std::pair(FLOAT32, 0x1p30), std::pair(FLOAT64, 0x1p80)}) {
    for (const int64_t length : {5, 100}) {
      const NDArray x = NDArrayFactory::ones({3, length}, type);
      x.p(0, 0, large);
      x.p(0, -1, -large);
      x.p(1, 1, INFINITY);
      x.p(2, -1, NAN);
      everywhere([&] {
        const std::vector<double> sums = call("scaled_dot", {x, 1}).toVector<double>();
        EXPECT_EQ(sums[0], 2 * length - 2);
        EXPECT_EQ(sums[1], INFINITY);
        EXPECT_TRUE(std::isnan(sums[2]));
        const NDArray shares = call("my_softmax", {x});
        EXPECT_EQ(shares.e<double>(0, 0), 1);
        EXPECT_TRUE(std::isnan(shares.e<double>(2, 0)));
      });
    }
  }
}

TEST(Helper, OfForRangeServesBothBackEnds) {
  const auto reference = [](const Arrays& x) { return x[0] + x[0] + 1; };
  EXPECT_THAT(checkOp({.op = "twice_plus_one", .ranges = {{-50, 50}}, .reference = reference}),
              Not(HasSubstr("Skipped")));
}

TEST(Helper, SumsRowsAlongAnyAxisWithABlockOfAnySize) {
  for (const int64_t axis : {0, 1, -1}) {
    const auto reference = [=](const Arrays& x) { return ops::reduce_sum(x[0], {axis}); };
    checkOp({.op = "row_sums",
             .arguments = {{"axis", axis}},
             .reference = reference,
             .shapes = {{3, 100}, {2, 3, 4}, {2, 0}}});
  }
}

TEST(Helper, InTheStyleOfLibnd4jRunsAtAnyRank) {
  const auto reference = [](const Arrays& x) { return ops::minimum(x[0], 0.5); };
  checkOp({.op = "clip_above",
           .arguments = {{"limit", 0.5}},
           .reference = reference,
           .ulps = 0,
           .shapes = {{}, {0}, {700}, {3, 4, 5}, {2, 3, 4, 5}, {2, 3, 1, 2, 3, 2}}});
}

TEST(Helper, GetsContiguousArraysIfItAsks) {
  const auto reference = [](const Arrays& x) {
    return x[0].reshape({x[0].lengthOf()}).slice({Slice{.step = -1}}).reshape(x[0].shape());
  };
  EXPECT_THAT(checkOp({.op = "reverse_all", .reference = reference, .ulps = 0}), HasSubstr("Skipped: a device kernel"));
}

TEST(Helper, ParallelForPassesAnExceptionOn) {
  const auto failAtTheEnd = [](int64_t /*begin*/, int64_t end) {
    if (end == 1 << 20) throw Error(Status::BAD_INPUT, "the last part");
  };
  EXPECT_THAT([&] { parallelFor(1 << 20, failAtTheEnd); }, ThrowsMessage<Error>("the last part"));
}

TEST(Helper, CoordsAreThoseOfAnArray) {
  const int64_t extents[] = {3, 2, 1, 4, 2, 3, 2};
  const int64_t strides[] = {1000, -1, 77, 10, 0, 300, 7};
  for (int rank = 0; rank <= 7; ++rank) {
    for (int64_t index = 0; index < ShapeInfo(BOOL, List<int64_t>(std::span(extents, rank))).length(); ++index) {
      int64_t wanted[kMaxRank];
      shape::Coords coords;
      TND_INDEX2COORDS(index, rank, extents, wanted);
      TND_INDEX2COORDS(index, rank, extents, coords);
      for (int axis = 0; axis < rank; ++axis) ASSERT_EQ(coords[axis], wanted[axis]);
      for (int axes = 0; axes <= rank; ++axes)
        ASSERT_EQ(shape::coords2index(axes, strides, coords), shape::coords2index(axes, strides, wanted));
      ASSERT_EQ(shape::offsetOf(index, rank, extents, strides), shape::coords2index(rank, strides, wanted));
    }
  }
}

}  // namespace
}  // namespace tandem::testing
