#include <unistd.h>

#include <cmath>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using Calls = std::map<std::string, int64_t>;

Calls callsOf(const Profile& profile) {
  Calls calls;
  for (const Profile::Row& row : profile.rows()) calls[row.op] = row.calls;
  return calls;
}

TEST(Profile, CountsTheProgramsOwnCallsWithTheirBytes) {
  const NDArray x = counting({100, 100});
  Profile profile;
  for (int i = 0; i < 3; ++i) ops::trace(x + 1);
  EXPECT_ERROR(BAD_SHAPE, "do not broadcast", x + counting({3}));
  std::thread([&] { ops::log(x); }).join();
  profile.stop();
  ops::exp(x);
  EXPECT_EQ(callsOf(profile), (Calls{{"add", 3}, {"trace", 3}}));
  for (const Profile::Row& row : profile.rows()) {
    EXPECT_EQ(row.bytes, 3 * (row.op == "add" ? 160000 : 80008));
    EXPECT_GT(row.seconds, 0);
    EXPECT_EQ(row.deviceSeconds + row.launches + row.transfers + row.waits, 0);
  }
  EXPECT_NE(profile.toString().find("480.0 kB"), std::string::npos) << profile;
}

TEST(Profile, ListsABackwardPassUnderTheForwardOps) {
  Tape tape;
  const NDArray x = counting({2, 2});
  tape.watch(x);
  const NDArray y = ops::trace(ops::exp(x) * x);
  const Profile profile;
  EXPECT_TRUE(isNear(tape.gradient(y, {x})[0], {1, 0, 0, 4 * std::exp(3)}, 1e-15));
  for (const char* op : {"trace (gradient)", "multiply (gradient)", "exp (gradient)"})
    EXPECT_EQ(callsOf(profile)[op], 1) << op;
}

TEST(Profile, FindsThePeakOfTemporariesInsideAKernel) {
  static const DeclarableOp& op = OpRegistry::add({
      .name = "with_scratch",
      .inputs = {{"x"}},
      .shape = [](Context& call) { call.declareOutput({}, DataType::FLOAT64); },
      .cpu = [](const Context& call) { call.output(0).p(NDArrayFactory::ones({5000}).e<double>(0)); },
  });
  const NDArray x = counting({100000});
  const int64_t before = counters().liveBytes;
  const Profile outer;
  op.evaluate({x});
  const Profile inner;
  EXPECT_EQ(outer.peakBytes(), before + 8 + 20000);
  EXPECT_EQ(inner.peakBytes(), before);
}

TEST(Profile, SavesATraceInWhichCallsNest) {
  const NDArray x = counting({2, 2});
  const Profile profile;
  ops::trace(x);
  const std::string path = ::testing::TempDir() + "tandem_trace_" + std::to_string(getpid()) + ".json";
  profile.saveTrace(path);
  const nlohmann::json trace = nlohmann::json::parse(std::ifstream(path));
  std::filesystem::remove(path);
  std::map<std::string, std::pair<double, double>> spans;
  for (const nlohmann::json& event : trace["traceEvents"]) {
    if (event["ph"] == "X")
      spans[event["name"]] = {event["ts"], event["ts"].get<double>() + event["dur"].get<double>()};
  }
  ASSERT_EQ(spans.size(), 2);
  EXPECT_LE(spans["trace"].first, spans["reduce_sum"].first);
  EXPECT_GE(spans["trace"].second, spans["reduce_sum"].second);
  EXPECT_ERROR(FILE_ERROR, "saveTrace: /missing/trace.json", profile.saveTrace("/missing/trace.json"));
}

TEST(Profile, MayEndInsideACallOnAnotherThreadOrOutOfOrder) {
  static std::optional<Profile> first;
  static std::optional<NanCheck> check;
  static const DeclarableOp& op = OpRegistry::add({
      .name = "ends_the_profile",
      .inputs = {{"x"}},
      .composite =
          [](const Context& call) {
            first.reset();
            check.reset();
            return ops::sqrt(call.input(0));
          },
  });
  first.emplace();
  check.emplace();
  const Profile second;
  op.evaluate({1.0});
  first.emplace();
  std::thread([] { first.reset(); }).join();
  std::thread([] { check.emplace(); }).join();
  EXPECT_TRUE(holds(ops::sqrt(-1.0), {kNaN}));
  check.reset();
  EXPECT_EQ(callsOf(second), (Calls{{"ends_the_profile", 1}, {"sqrt", 1}}));
}

TEST(NanCheck, NamesTheOpAndTheElement) {
  const NDArray x = vectorOf<float>({4, 1, -1, -2}).reshape({2, 2});
  {
    const NanCheck check;
    EXPECT_ERROR(NAN_RESULT, "log: it made a NaN, at [1,0] of its result, which is float32 [2,2]", ops::log(x + 0));
    EXPECT_ERROR(NAN_RESULT, "reduce_sum: it made a NaN", ops::reduce_sum(x / 0));
    const NDArray y = x.dup();
    EXPECT_ERROR(NAN_RESULT, "sqrt: it made a NaN", ops::sqrt(y, y));
  }
  EXPECT_TRUE(std::isnan(ops::log(x).e<float>(2)));
}

TEST(NanCheck, LetsOldNansPassAndStillSeesNewOnes) {
  const NDArray x = vectorOf({kNaN, 1.0, -1.0});
  const NanCheck check;
  EXPECT_TRUE(holds(ops::reduce_sum(x * 2 + ops::fill({3}, kNaN, DataType::FLOAT64)), {kNaN}));
  EXPECT_ERROR(NAN_RESULT, "sqrt: it made a NaN, at [2]", ops::sqrt(x));
}

TEST(NanCheck, NamesTheForwardOpInABackwardPass) {
  const auto masked = [](const NDArray& x) { return ops::reduce_sum(ops::sqrt(x) * vectorOf({0.0, 1.0})); };
  static const DeclarableOp& norm = OpRegistry::add({
      .name = "careless_norm",
      .inputs = {{"x"}},
      .composite = [](const Context& call) { return ops::sqrt(ops::reduce_sum(ops::square(call.input(0)))); },
  });
  const NanCheck check;
  EXPECT_ERROR(NAN_RESULT, "sqrt: its gradient made a NaN, in the backward pass", grad(masked)(vectorOf({0.0, 4.0})));
  EXPECT_ERROR(NAN_RESULT, "careless_norm: its gradient made a NaN",
               grad([](const NDArray& x) { return norm.evaluate({x})[0]; })(vectorOf({0.0, 0.0})));
  EXPECT_TRUE(holds(grad(masked)(vectorOf({1.0, 4.0})), {0, 0.25}));
  // These rules guard their own divisions by 0.
  EXPECT_TRUE(holds(
      grad([](const NDArray& x) { return ops::reduce_norm2(x) + ops::reduce_prod(x); })(vectorOf({0.0, 0.0})), {0, 0}));
}

TEST(NanCheck, IsNotSeenByAProfile) {
  const Profile profile;
  const NanCheck check;
  EXPECT_TRUE(holds(grad(grad([](const NDArray& x) { return ops::square(x); }))(3.0), {2}));
  EXPECT_FALSE(callsOf(profile).contains("isnan"));
}

}  // namespace
}  // namespace tandem::testing
