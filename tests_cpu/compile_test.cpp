// Compiled functions: the eager bits and effects, the guards of a trace, and what the passes achieve.
#include <atomic>
#include <thread>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/compiled.h"

namespace tandem::testing {
namespace {

using enum DataType;

template <class Function>
::testing::AssertionResult says(const Compiled<Function>& compiled, const std::string& words) {
  const std::string explanation = compiled.explain();
  return ::testing::AssertionResult(explanation.find(words) != std::string::npos) << explanation;
}

void checkPrograms(uint64_t firstSeed, int count, int64_t length) {
  int64_t replayed = 0;
  for (uint64_t seed = firstSeed; seed < firstSeed + count && !::testing::Test::HasFailure(); ++seed) {
    const std::string explanation = checkRandomProgram(seed, length);
    EXPECT_FALSE(::testing::Test::HasFailure()) << explanation;
    replayed += countIn(explanation, "replayed");
  }
  // A few read a number to round it to 16 bits for a gradient, and so are traced for each value.
  EXPECT_GT(replayed, 2 * count * 9 / 10);
}

TEST(Compile, RandomProgramsOnSmallArraysGiveTheEagerBits) {
  forEachSimdTarget([] { checkPrograms(0, 500, 300); });
}

TEST(Compile, RandomProgramsOnLargeArraysGiveTheEagerBits) { checkPrograms(1000, 100, 80000); }

TEST(Compile, EveryOpAndItsGradientIsReplayed) { checkEveryOpCompiled({FLOAT32, FLOAT64, BFLOAT16, INT32}); }

TEST(Compile, LargeResultsAreStreamedWhole) {
  const auto f = [](const NDArray& x) { return std::pair(x * x + 1, x > 5); };
  const NDArray x = ops::range(0, 4200001, 1, FLOAT32);
  const auto compiled = compile(f);
  compiled(x);
  EXPECT_TRUE(ops::array_equal(compiled(x).first, f(x).first).e<bool>());
}

TEST(Compile, AChangingNumberIsNeitherStaleNorRetraced) {
  const auto f = [](const NDArray& x, const NDArray& s) { return x * s; };
  for (const DataType type : kFloatTypes) {
    const NDArray x = counting({5}, type, -2);
    const auto compiled = compile(f);
    for (const NDArray& s : {NDArray(2), NDArray(3), NDArray(1.0 / 3), NDArray(0.0), NDArray(-0.0)})
      EXPECT_TRUE(identical(compiled(x, s), f(x, s)));
    // Beside 16-bit floats a float is rounded and an integer is not, so each has a trace.
    EXPECT_EQ(countIn(compiled.explain(), "traced"), sizeOf(type) == 2 ? 2 : 1) << compiled.explain();
    // This one leaves the dtype's range, so the op computes in float64.
    EXPECT_TRUE(identical(compiled(x, 1e-42), f(x, 1e-42)));
  }
}

TEST(Compile, ANumberIsGuardedWhereItsTypeOrValueMatters) {
  const auto add = compile([](const NDArray& x, const NDArray& s) { return x + s; });
  const NDArray bytes = counting({2}, INT8);
  EXPECT_TRUE(holds(add(bytes, 1), {1, 2}));
  EXPECT_TRUE(holds(add(bytes, 0.5), {0.5, 1.5}));
  EXPECT_ERROR(BAD_INPUT, "out of range for int8", add(bytes, 300));

  const auto head =
      compile([](const NDArray& x, const NDArray& n) { return x.slice({Slice{0, n.e<int64_t>()}}).sum(); });
  for (const int n : {2, 3, 2}) EXPECT_EQ(head(counting({4}), n).e<int>(), n * (n - 1) / 2);
  EXPECT_TRUE(says(head, "2 traced, 1 replayed"));
  EXPECT_TRUE(says(head, "argument 1 has changed, and the function reads its value"));
}

TEST(Compile, ATraceOfSeparateArraysIsNotReplayedOnOverlappingOnes) {
  const auto f = compile([](const NDArray& p, const NDArray& r) { return (p *= 10) + r; });
  f(counting({2}), counting({2}));
  const NDArray a = counting({3}, FLOAT64, 1);
  EXPECT_TRUE(holds(f(a.slice({Slice{0, 2}}), a.slice({Slice{1}})), {30, 23}));
  EXPECT_TRUE(holds(a, {10, 20, 3}));
  EXPECT_TRUE(says(f, "shares memory with another"));

  const NDArray b = counting({4});
  EXPECT_TRUE(holds(f(b.slice({Slice{2}}), b.slice({Slice{0, 2}})), {20, 31}));
  EXPECT_TRUE(says(f, "1 replayed"));
}

TEST(Compile, AnArgumentIsToldFromACapturedArrayThatItOnceWas) {
  const NDArray origin = counting({3});
  const auto f = compile([&](const NDArray& x) { return x - origin; });
  EXPECT_TRUE(holds(f(origin), {0, 0, 0}));
  EXPECT_TRUE(holds(f(counting({3}, FLOAT64, 5)), {5, 5, 5}));
  EXPECT_TRUE(says(f, "1 replayed"));
}

TEST(Compile, CapturedArraysAreReadAndWrittenAtEachCall) {
  NDArray total = counting({2});
  NDArray rate = 1.0;
  const auto f = compile([&](const NDArray& x) { total += x * rate; });
  f(counting({2}, FLOAT64, 1));
  total.p(0, 100);
  f(counting({2}, FLOAT64, 1));
  EXPECT_TRUE(holds(total, {101, 5}));
  total = counting({2});
  f(counting({2}, FLOAT64, 1));
  rate = NDArray(10.0);
  f(counting({2}, FLOAT64, 1));
  EXPECT_TRUE(holds(total, {11, 23}));
  EXPECT_TRUE(says(f, "something that it captures has been replaced"));
}

TEST(Compile, ArraysThatTheFunctionMakesAreNewInEachCall) {
  const auto f = compile([](const NDArray& x) {
    const NDArray sums = NDArrayFactory::zeros({2}, FLOAT64);
    sums.p(1, 7);
    sums.slice({Slice{0, 1}}) += x;
    return std::pair(sums, ops::range(2) * 3);
  });
  for (int call = 0; call < 3; ++call) {
    const auto [sums, constant] = f(counting({1}, FLOAT64, call));
    EXPECT_TRUE(holds(sums, {static_cast<long double>(call), 7}));
    EXPECT_TRUE(holds(constant, {0, 3}));
    constant += 1;
  }
  EXPECT_TRUE(says(f, "2 replayed"));
}

TEST(Compile, AFunctionThatKeepsAnArrayIsNotReplayed) {
  NDArray state = counting({2});
  const auto f = compile([&] { state = state + 1; });
  for (int call = 0; call < 7; ++call) f();
  EXPECT_TRUE(holds(state, {7, 8}));
  EXPECT_TRUE(says(f, "it keeps an array after it has returned"));

  std::optional<NDArray> table;
  const auto lazy = compile([&](const NDArray& x) { return x + (table ? *table : table.emplace(counting({2}))); });
  for (int call = 0; call < 4; ++call) EXPECT_TRUE(holds(lazy(counting({2})), {0, 2}));
  EXPECT_TRUE(says(lazy, "2 traced, 2 replayed"));
}

TEST(Compile, DrawsFollowTheEagerSequenceFromAnyThread) {
  Generator own(5);
  Generator eager(5);
  const auto drawing = [](Generator& random) {
    return [&random](const NDArray& x) {
      const NDArray noise = ops::random_normal(random.next(), 0, 1, {6});
      return grad([&](const NDArray& y) { return ops::dropout(random.next(), y * noise).sum(); })(x);
    };
  };
  const auto f = compile(drawing(own));
  const NDArray x = counting({6}, FLOAT32);
  EXPECT_TRUE(identical(f(x), drawing(eager)(x)));
  std::thread([&] { EXPECT_TRUE(identical(f(x), drawing(eager)(x))); }).join();
  own = eager = Generator(9);
  EXPECT_TRUE(identical(f(x), drawing(eager)(x)));
  EXPECT_TRUE(says(f, "1 traced, 2 replayed"));
}

TEST(Compile, DrawsThatATraceCannotFollowAreNotRepeated) {
  Generator random(0);
  const auto shifted = compile([&] { return ops::random_uniform({0, random.next().counter + 100}, 0, 1); });
  const auto twin =
      compile([&] { return ops::random_uniform(random.next(), 0, 1) - ops::random_uniform({0, 3}, 0, 1); });
  for (int64_t call = 0; call < 3; ++call)
    EXPECT_TRUE(identical(shifted(), ops::random_uniform({0, call + 100}, 0, 1)));
  for (int64_t call = 3; call < 7; ++call)
    EXPECT_TRUE(identical(twin(), ops::random_uniform({0, call}, 0, 1) - ops::random_uniform({0, 3}, 0, 1)));

  const auto given = compile([](const NDArray& pair) { return ops::random_uniform(drawFrom(pair), 0, 1); });
  for (const int first : {1, 4})
    EXPECT_TRUE(identical(given(counting({2}, INT64, first)), ops::random_uniform({first, first + 1}, 0, 1)));
  EXPECT_TRUE(says(given, "1 replayed"));
}

TEST(Compile, AnOptimizerTakesItsStepsWithItsLatestSettings) {
  const auto trained = [](bool compiles) {
    const NDArray weights = counting({4, 3}, FLOAT32) / 10;
    Optimizer adam("adam", {{"weights", weights}});
    const auto step = [&](const NDArray& x, const NDArray& labels) {
      adam.step({grad([&](const NDArray& w) { return ops::cross_entropy(ops::matmul(x, w), labels); })(weights)});
    };
    const auto compiled = compile(step);
    for (int call = 0; call < 5; ++call) {
      adam.set({"learningRate", 0.1 / (call + 1)});
      const NDArray x = ops::sin(counting({3, 4}, FLOAT32, call));
      const NDArray labels = vectorOf<int64_t>({0, call == 3 ? -100 : 2, 1});
      compiles ? compiled(x, labels) : step(x, labels);
    }
    EXPECT_EQ(adam.steps(), 5);
    EXPECT_EQ(countIn(compiled.explain(), "replayed"), compiles ? 4 : 0) << compiled.explain();
    if (compiles) {
      EXPECT_ERROR(BAD_INPUT, "target must be below 3",
                   compiled(counting({3, 4}, FLOAT32), vectorOf<int64_t>({0, 3, 1})));
    }
    return weights;
  };
  EXPECT_TRUE(identical(trained(true), trained(false)));
}

TEST(Compile, ReadingAValueNamesTheOpAndTheRemedy) {
  const NDArray x = counting({3});
  EXPECT_ERROR(BAD_INPUT, "reads the values of the result of reduce_sum",
               compile([](const NDArray& y) { return y.sum().e<double>() > 0 ? y : -y; })(x));
  EXPECT_ERROR(BAD_INPUT, "choose between results with `where`",
               compile([](const NDArray& y) { return y * y.toVector<double>()[0]; })(x));
  EXPECT_ERROR(BAD_INPUT, "a captured array",
               compile([&](const NDArray& y) { return y * x.span<const double>()[0]; })(x.dup()));
  EXPECT_ERROR(BAD_INPUT, "Use assign or put", compile([](const NDArray& y) { y.p(0, 1); })(x));
  EXPECT_TRUE(holds(compile([](const NDArray& y) { return y * ops::range(3).sum().e<int>(); })(x), {0, 3, 6}));
}

TEST(Compile, AFailingCheckLeavesWhatTheEagerFunctionWould) {
  const auto f = compile([](const NDArray& before, const NDArray& divisors, const NDArray& after) {
    before += 1;
    const NDArray quotients = ops::floordiv(before, divisors);
    after += 1;
    return quotients;
  });
  const NDArray before = counting({2}, INT32);
  const NDArray after = counting({2}, INT32);
  f(before, counting({2}, INT32, 1), after);
  EXPECT_ERROR(BAD_INPUT, "floordiv: an integer is divided by zero", f(before, counting({2}, INT32), after));
  EXPECT_TRUE(holds(before, {2, 3}));
  EXPECT_TRUE(holds(after, {1, 2}));
}

TEST(Compile, ShapesThatDependOnValuesStillWork) {
  const auto f = [](const NDArray& x) { return (x * 2)[x > 0] + 1; };
  const auto compiled = compile(f);
  for (const int first : {1, 2, -1, -1, -2, 0, 5, -9})
    EXPECT_TRUE(identical(compiled(counting({4}, FLOAT32, first)), f(counting({4}, FLOAT32, first))));
  EXPECT_TRUE(says(compiled, "2 replayed"));

  const NDArray count = counting({});
  const auto withEffect = compile([&](const NDArray& x) { return x[x > 0] + (count += 1); });
  for (const int first : {1, 0, -1}) withEffect(counting({4}, FLOAT64, first));
  EXPECT_TRUE(holds(count, {3}));
}

TEST(Compile, AHandWrittenHelperSplitsTheGraph) {
  OpRegistry::add({.name = "test_compiled_helper",
                   .inputs = {{.name = "x", .types = {FLOAT64}, .contiguous = true}},
                   .contiguousOutputs = true,
                   .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), FLOAT64); },
                   .cpu =
                       [](const Context& call) {
                         std::ranges::reverse_copy(call.input(0).span<const double>(),
                                                   call.output(0).bufferAsT<double>());
                       }});
  const auto f = compile(
      [](const NDArray& x) { return OpRegistry::get("test_compiled_helper").evaluate({x * 2 + 1})[0] * x - 1; });
  f(counting({2}));
  EXPECT_TRUE(holds(f(counting({2}, FLOAT64, 1)), {4, 5}));
  EXPECT_TRUE(says(f, "run in 3 steps"));
}

TEST(Compile, ATapeAndANanCheckSeeThroughACallAndAProfileTimesIt) {
  const auto f = compile([](const NDArray& x) { return ops::log(x * x - 1).sum(); });
  const NDArray x = counting({2}, FLOAT64, 2);
  f(x);
  EXPECT_TRUE(isNear(grad(f)(x), {4.0 / 3, 0.75}, 1e-15));
  {
    const Profile profile;
    f(x);
    EXPECT_NE(profile.toString().find("compiled_function"), std::string::npos);
  }
  const NanCheck check;
  EXPECT_ERROR(NAN_RESULT, "log: it made a NaN", f(counting({2})));
}

TEST(Compile, AnotherThreadsTapeLearnsOfAReplay) {
  const auto f = compile([](const NDArray& x) { return x * x + 1; });
  const NDArray x = counting({2});
  f(x);
  Tape tape;
  tape.watch(x);
  NDArray y;
  std::thread([&] { y = f(x); }).join();
  EXPECT_ERROR(BAD_INPUT, "on another thread", tape.gradient((y * x).sum(), {x}));
}

TEST(Compile, ThePassesRemoveAndJoinWork) {
  const NDArray x = counting({100, 64}, FLOAT32) / 6400;
  const NDArray w = x.slice({Slice{0, 64}}).dup();
  const auto f = compile([&](const NDArray& y) {
    ops::exp(y);
    const NDArray hidden = ops::gelu(ops::matmul(y, w) + w[0]);
    return (ops::sin(hidden) * ops::sin(hidden) * ops::sqrt(NDArrayFactory::scalar(2.0F))).sum({1});
  });
  f(x);
  EXPECT_TRUE(says(f, "matmul, add, gelu -> float32 [100,64]\n    fused: sin, multiply, multiply, into reduce_sum"));
  EXPECT_TRUE(says(f, "400 bytes of results, and 25600 bytes in 1 slots"));
}

TEST(Compile, AReplayHoldsNoArrayOfTheCaller) {
  const auto f = compile([](const NDArray& x) { return ops::sort(x + 1) * 2; });
  f(counting({9}));
  f(counting({9}));
  const int64_t before = counters().liveBuffers;
  for (int call = 0; call < 3; ++call) f(counting({9}));
  EXPECT_EQ(counters().liveBuffers, before);
}

TEST(Compile, ArgumentsAndResultsMayBeNested) {
  const auto f = compile([](const Arrays& parts, const std::pair<NDArray, NDArray>& range) {
    Arrays clipped;
    for (const NDArray& part : parts) clipped.push_back(ops::clip(part, range.first, range.second));
    return std::tuple(clipped, parts.back().transpose());
  });
  for (const size_t count : {1, 2, 2}) {
    const Arrays parts(count, counting({1, 3}));
    const auto [clipped, view] = f(parts, std::pair(0.5, 1.5));
    EXPECT_EQ(clipped.size(), count);
    EXPECT_TRUE(holds(clipped.back(), {0.5, 1, 1.5}));
    EXPECT_EQ(view.dataBuffer(), parts.back().dataBuffer());
  }
}

TEST(Compile, TheCacheIsBoundedAndSaysWhyItTraces) {
  const auto f = compile([](const NDArray& x) { return x + 1; });
  for (int length = 1; length <= 40; ++length) f(counting({length}));
  EXPECT_TRUE(says(f, "argument 0 was float64 [39], and is float64 [40]"));
  f(counting({9}));
  f(counting({8}));
  EXPECT_TRUE(says(f, "41 traced, 1 replayed"));
}

TEST(Threads, ShareACompiledFunction) {
  const auto f = [](const NDArray& x) { return ops::cumsum(ops::exp(-x) * 2, 0) - x.max(); };
  const auto compiled = compile(f);
  std::vector<std::jthread> threads(6);
  for (int own = 0; std::jthread & thread : threads) {
    thread = std::jthread([&, first = own++] {
      for (int call = 0; call < 200; ++call) {
        const NDArray x = counting({1 + (call + first) % 37}, FLOAT32, first);
        ASSERT_TRUE(identical(compiled(x), f(x)));
      }
    });
  }
}

}  // namespace
}  // namespace tandem::testing
