#include <tandem/ops/helper.h>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

// A helper as simple as a user's: it knows one dtype at a time, and would be wrong if its arrays overlapped.
template <class T>
void reversedDigamma(const Context& context) {
  const NDArray& x = context.input(0);
  const NDArray& y = context.input(1);
  const NDArray& z = context.output(0);
  for (int64_t i = 0; i < z.lengthOf(); ++i) {
    const double sum = x.bufferAsT<T>()[(z.lengthOf() - 1 - i) * x.strideAt(0)] + y.bufferAsT<T>()[0];
    z.bufferAsT<T>()[i * z.strideAt(0)] = convert<T>(context.tArg(0) * math::digamma(sum));
  }
}

const DeclarableOp& usersOp() {
  static const DeclarableOp& op = OpRegistry::add({
      .name = "test_reversed_digamma",
      .aliases = {"test_alias"},
      .inputs = {{"x", TND_TYPE_SET(TND_FLOAT_TYPES)}, {"y", TND_TYPE_SET(TND_FLOAT_TYPES)}},
      .tArgs = {{"scale", 1.0}},
      .promotion = Promotion::COMMON,
      .shape = [](Context& context) { context.declareOutput({context.input(0).lengthOf()}, context.promotedType()); },
      .cpu =
          [](const Context& context) {
            TND_BUILD_SINGLE_SELECTOR(context.promotedType(), reversedDigamma, (context), TND_FLOAT_TYPES);
          },
  });
  return op;
}

OpDeclaration minimal(std::string name) {
  return {.name = std::move(name),
          .shape = [](Context& context) { context.declareOutput({1}, INT64); },
          .cpu = [](const Context&) {}};
}

TEST(UsersOp, GetsPromotionDefaultsOverlapAndOutputConversion) {
  const NDArray wanted = ops::digamma(vectorOf({3.5, 2.5, 1.5}));
  EXPECT_TRUE(identical(usersOp().evaluate({vectorOf<int>({1, 2, 3}), 0.5})[0], wanted));
  const NDArray x = vectorOf({1.0, 2.0, 3.0});
  const NDArray narrow = NDArrayFactory::zeros({3}, FLOAT16);
  OpRegistry::get("test_alias").execute({x, 0.5}, {narrow}, {2});
  EXPECT_TRUE(identical(narrow, (2 * wanted).cast(FLOAT16)));
  usersOp().execute({x, 0.5}, {x});
  EXPECT_TRUE(identical(x, wanted));
  EXPECT_ERROR(BAD_DATA_TYPE,
               "test_reversed_digamma: x has dtype int32, but must be one of float16, bfloat16, float32, float64",
               usersOp().evaluate({vectorOf<int>({1}), 1}));
}

TEST(UsersOp, TakesAnyNumberOfInputsAndText) {
  OpDeclaration op = minimal("test_counter");
  op.inputs = {{"first"}, {.name = "rest", .arity = Arity::ANY}};
  op.sArgs = {{"word", "four"}};
  op.cpu = [](const Context& context) { context.output(0).p(context.inputCount() * 10 + std::ssize(context.sArg(0))); };
  const DeclarableOp& counter = OpRegistry::add(op);
  EXPECT_TRUE(holds(counter.evaluate({1})[0], {14}));
  EXPECT_TRUE(holds(counter.evaluate(std::vector<NDArray>(9), {}, {}, {}, {}, {"ab"}, LaunchContext::cpu())[0], {92}));
  EXPECT_ERROR(BAD_ARGUMENTS, "test_counter: takes inputs (first, [rest...]), but got 0", counter.evaluate({}));
}

TEST(UsersOp, HasItsMistakesReportedByName) {
  const auto run = [](const char* name, const std::function<void(OpDeclaration&)>& spoil) {
    OpDeclaration op = minimal(name);
    spoil(op);
    OpRegistry::add(op).evaluate({});
  };
  EXPECT_ERROR(KERNEL_FAILURE, "test_throws: oops", run("test_throws", [](OpDeclaration& op) {
                 op.cpu = [](const Context&) { throw std::logic_error("oops"); };
               }));
  EXPECT_ERROR(BAD_ARGUMENTS, "test_reads: has no input -1",
               run("test_reads", [](OpDeclaration& op) { op.cpu = [](const Context& c) { c.input(-1); }; }));
  EXPECT_ERROR(KERNEL_FAILURE, "declared 1 of 2 outputs",
               run("test_short", [](OpDeclaration& op) { op.outputs = {"a", "b"}; }));
  EXPECT_ERROR(BAD_ARGUMENTS, "needs a shape function",
               run("test_shapeless", [](OpDeclaration& op) { op.shape = nullptr; }));
  EXPECT_ERROR(BAD_ARGUMENTS, "its tArgs must be the required ones",
               run("test_order", [](OpDeclaration& op) { op.tArgs = {{"a", 1.0}, {"b"}}; }));
  EXPECT_ERROR(BAD_ARGUMENTS, "must be a letter followed by", run("test \"quoted\"", [](OpDeclaration&) {}));
}

TEST(UsersOp, CopiedFromABuiltInChecksTheSameAtEverySize) {
  OpDeclaration copy = OpRegistry::get("exp").declaration();
  copy.name = "test_exp_of_float64_matrices";
  copy.family = "";
  copy.inputs[0].types = {FLOAT64};
  copy.shape = [shape = copy.shape](Context& context) {
    if (context.input(0).rankOf() != 2) throw Error(Status::BAD_SHAPE, "x must be a matrix");
    shape(context);
  };
  const DeclarableOp& op = OpRegistry::add(copy);
  for (const int64_t length : {8, 100000}) {
    const NDArray floats = NDArrayFactory::zeros({1, length}, FLOAT32);
    const NDArray vector = NDArrayFactory::zeros({length}, FLOAT64);
    EXPECT_ERROR(BAD_DATA_TYPE, "x has dtype float32", op.evaluate({floats}));
    EXPECT_ERROR(BAD_DATA_TYPE, "x has dtype float32", op.execute({floats}, {floats}));
    EXPECT_ERROR(BAD_SHAPE, "x must be a matrix", op.execute({vector}, {vector}));
    EXPECT_EQ(op.evaluate({floats.cast(FLOAT64)})[0].e<double>(length - 1), 1);
  }
}

TEST(Registry, RefusesATakenNameAndKeepsNoPartOfTheOp) {
  OpDeclaration op = minimal("test_clash");
  op.aliases = {usersOp().declaration().aliases[0]};
  EXPECT_ERROR(BAD_ARGUMENTS, "the name 'test_alias' is taken by test_reversed_digamma", OpRegistry::add(op));
  EXPECT_ERROR(BAD_ARGUMENTS, "there is no op named 'test_clash'", OpRegistry::get("test_clash"));
  EXPECT_ERROR(BAD_ARGUMENTS, "there is no op named 'tandem.test_alias'", OpRegistry::get("tandem.test_alias"));
  EXPECT_EQ(&OpRegistry::get("astype"), &OpRegistry::get("tandem.cast"));
}

// Gives every built-in's name to a user's op, and returns whether only calls by name have changed.
bool onlyCallsByNameFindUsersOps() {
  for (const DeclarableOp* builtIn : OpRegistry::list()) {
    if (builtIn->declaration().family.empty()) continue;
    const DeclarableOp* added = &OpRegistry::add(minimal(builtIn->name()));
    if (&OpRegistry::get(builtIn->name()) != added || &OpRegistry::get("tandem." + builtIn->name()) != builtIn)
      return false;
  }
  const NDArray x = vectorOf({1.0, 3.0});
  Tape tape;
  tape.watch(x);
  return holds(tape.gradient(ops::reduce_max(x * x), {x})[0], {0, 6}) &&
         holds(ops::reduce_variance_bp(x, 1.0), {-1, 1});
}

TEST(Registry, FindsAUsersOpBeforeABuiltInOfTheSameName) {
  // Ops cannot be removed again, so this runs in a process of its own.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(onlyCallsByNameFindUsersOps() ? 0 : 1), ::testing::ExitedWithCode(0), "");
}

TEST(Errors, NameTheOpTheRuleAndWhatCame) {
  const NDArray a = counting({2, 3});
  EXPECT_ERROR(BAD_SHAPE, "multiply_bp: x [2,3] and y [4] do not broadcast", ops::multiply_bp(a, counting({4}), a));
  EXPECT_ERROR(BAD_SHAPE, "multiply_bp: dOut [2,3] does not broadcast to the result's shape [3]",
               ops::multiply_bp(a.slice({0}), 1, a));
  EXPECT_ERROR(BAD_SHAPE, "polygamma: n [2] and x [2,3] do not broadcast", ops::polygamma(counting({2}), a));
  EXPECT_ERROR(BAD_DATA_TYPE, "subtract: x has dtype bool", a.cast(BOOL) - true);
  EXPECT_ERROR(BAD_PARAMS, "reduce_sum: axis -3 is out of range for rank 2", ops::reduce_sum(a, {-3}));
  EXPECT_ERROR(BAD_PARAMS, "reduce_sum: axis 1 is repeated", ops::reduce_sum(a, {1, -1}));
  EXPECT_ERROR(BAD_ARGUMENTS, "exp: takes no iArgs, but got 1", OpRegistry::get("exp").evaluate({a}, {}, {1}));
  EXPECT_ERROR(BAD_ARGUMENTS, "add: takes inputs (x, y), but got 1", OpRegistry::get("add").evaluate({a}));
  EXPECT_ERROR(BAD_ARGUMENTS, "cast: takes its dtype", OpRegistry::get("cast").evaluate({a}));
  const NDArray tall = NDArray(1.0).broadcastTo({int64_t{1} << 40, 1});
  EXPECT_ERROR(BAD_SHAPE, "add: the size of float64 [1099511627776,1099511627776] overflows", tall + tall.transpose());
  EXPECT_ERROR(BAD_SHAPE, "overflows", ops::multiply_bp(tall, tall.transpose(), 1));
}

TEST(TypedCalls, WriteIntoAGivenOutput) {
  const NDArray x = counting({2, 2}, FLOAT64, 1);
  const NDArray out = NDArrayFactory::zeros({2, 2}, FLOAT64);
  ops::cast(x * 100, UINT8, out);
  EXPECT_TRUE(holds(out, {100, 200, 255, 255}));
  ops::reduce_sum(x, {0}, false, out.slice({0}));
  ops::logspace(1, 3, 2, 2, out.slice({1}));
  EXPECT_TRUE(holds(out, {4, 6, 2, 8}));
  EXPECT_TRUE(identical(ops::assign(x.cast(INT8), 2.9), NDArrayFactory::full<int8_t>({2, 2}, 2)));
}

}  // namespace
}  // namespace tandem::testing
