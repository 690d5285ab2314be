// The kinds of op, arguments by name, and shape inference.
#include <algorithm>
#include <cmath>

#include "tests_cpu/support/OpLog.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

bool hasRun(const OpLog& log, const std::string& op) {
  const auto isOp = [&](const std::string& line) { return line.starts_with(op + ' '); };
  return std::ranges::any_of(log.outermost, isOp) || std::ranges::any_of(log.nested, isOp);
}

struct Affine {
  double scale = 2;
  std::optional<int64_t> shift;
  Axes axes;
  bool negate = false;
  std::string_view label = "none";
};

const DeclarableOp& affineOp() {
  static const DeclarableOp& op = OpRegistry::add({
      .name = "test_affine_sum",
      .inputs = {{"x"}},
      .tArgs = {argument("scale", &Affine::scale)},
      .iArgs = {flagArgument("negate", &Affine::negate), argument("shift", &Affine::shift),
                argument("axes", &Affine::axes)},
      .sArgs = {argument("label", &Affine::label)},
      .composite =
          [](const Context& call) {
            const auto& args = call.args<Affine>();
            const NDArray z =
                ops::reduce_sum(call.input(0), args.axes) * args.scale + args.shift.value_or(std::ssize(args.label));
            return args.negate ? -z : z;
          },
  });
  return op;
}

TEST(Arguments, AreDecodedIntoAStructFromPositionsOrNames) {
  const NDArray x = counting({2, 2});
  EXPECT_TRUE(holds(affineOp().evaluate({x})[0], {16}));
  EXPECT_TRUE(holds(affineOp().evaluate({x}, {10}, {1, 3, 0})[0], {-23, -43}));
  EXPECT_TRUE(holds(affineOp().evaluateNamed({x}, {{"axes", {1}}, {"label", "ab"}, {"scale", 10}})[0], {12, 52}));
  EXPECT_TRUE(holds(affineOp().evaluateNamed({x}, {{"shift", 1}, {"negate", true}})[0], {-13}));
  EXPECT_EQ(affineOp().outputShapesNamed({x}, {{"axes", 0}})[0].extents().size(), 1);
  EXPECT_TRUE(affineOp().declaration().iArgs[2].member.isAxis);
}

TEST(Arguments, ThatAreWrongAreNamed) {
  const auto run = [](List<NamedArgument> arguments) { affineOp().evaluateNamed({counting({2})}, arguments); };
  EXPECT_ERROR(BAD_ARGUMENTS, "test_affine_sum: has no argument named 'axis'; it has scale, negate, shift, axes, label",
               run({{"axis", 0}}));
  EXPECT_ERROR(BAD_ARGUMENTS, "shift must be an integer, not a real number", run({{"shift", 0.5}}));
  EXPECT_ERROR(BAD_ARGUMENTS, "shift is given twice", run({{"shift", 1}, {"shift", 1}}));
  EXPECT_ERROR(BAD_ARGUMENTS, "shift takes one value, but got 2", run({{"shift", {1, 2}}}));
  EXPECT_ERROR(BAD_ARGUMENTS, "cannot hold 9007199254740993 exactly", run({{"scale", (int64_t{1} << 53) + 1}}));
  EXPECT_ERROR(BAD_PARAMS, "negate must be 0 or 1, not 2", run({{"negate", 2}}));
  EXPECT_ERROR(BAD_ARGUMENTS, "top_k: needs the argument k",
               OpRegistry::get("top_k").evaluateNamed({counting({2})}, {{"axis", 0}}));
}

TEST(Arguments, ThatLibnd4jReadsOtherwiseMustBeNamed) {
  const NDArray x = counting({2, 3});
  const auto op = [](const char* name) -> const DeclarableOp& { return OpRegistry::get(name); };
  EXPECT_ERROR(BAD_ARGUMENTS, "top_k: axis must be given by name, as libnd4j reads iArg 1 differently",
               op("top_k").evaluate({x}, {}, {1, 0}));
  EXPECT_ERROR(BAD_ARGUMENTS, "largest must be given by name", op("top_k").evaluate({x}, {}, {1}, {false}));
  for (const char* name : {"reduce_variance", "reduce_stdev"})
    EXPECT_ERROR(BAD_ARGUMENTS, "correction must be given by name", op(name).evaluate({x}, {1}));
  EXPECT_ERROR(BAD_ARGUMENTS, "correction must be given by name", op("reduce_variance_bp").evaluate({x, 1}, {1}));
  EXPECT_ERROR(BAD_ARGUMENTS, "shifts must be given by name", op("roll").evaluate({x}, {}, {1, 0, 1, 1}));
  EXPECT_ERROR(BAD_ARGUMENTS, "ranges must be given by name", op("slice").evaluate({x}, {}, {0, 1, 1}));
  EXPECT_ERROR(BAD_ARGUMENTS, "depth must be given by name", op("onehot").evaluate({x.cast(INT32)}, {}, {6, 0}));
  EXPECT_ERROR(BAD_ARGUMENTS, "k must be given by name", op("eye").evaluate({}, {}, {2, 2, 1}));

  EXPECT_TRUE(holds(op("top_k").evaluate({x}, {}, {1})[0], {2, 5}));
  EXPECT_TRUE(holds(op("roll").evaluate({x}, {}, {1, 0})[0], {3, 4, 5, 0, 1, 2}));
  EXPECT_TRUE(holds(op("eye").evaluateNamed({}, {{"rows", 2}, {"k", 1}})[0], {0, 1, 0, 0}));
}

TEST(Inputs, MayBeOptionalBeforeARequiredOne) {
  const DeclarableOp& op = OpRegistry::get("layer_norm_bp");
  std::vector<std::string> required;
  for (const OpInput& input : op.declaration().inputs) {
    if (input.arity == Arity::ONE) required.push_back(input.name);
  }
  EXPECT_EQ(required, (std::vector<std::string>{"x", "gain", "dOut"}));
  const NDArray x = counting({2, 3});
  EXPECT_ERROR(BAD_ARGUMENTS, "takes inputs (x, gain, [bias], dOut), but got 2", op.evaluate({x, 1}));
  const std::vector<NDArray> without = op.evaluate({x, 2, x * x});
  ASSERT_EQ(without.size(), 2);
  EXPECT_TRUE(identical(without[0], op.evaluate({x, 2, 7, x * x})[0]));
}

TEST(OutputShapes, RunsNoKernelOfAComposite) {
  static int kernelRuns = 0;
  static const DeclarableOp& counted = OpRegistry::add({
      .name = "test_counted",
      .inputs = {{"x"}},
      .shape = [](Context& call) { call.declareOutput({2, call.input(0).lengthOf()}, INT8); },
      .kernel = [](const Context& call) { call.output(0).assign(++kernelRuns); },
  });
  const DeclarableOp& outer = OpRegistry::add({
      .name = "test_outer_composite",
      .inputs = {{"x"}},
      .composite =
          [](const Context& call) {
            return counted.evaluate({ops::exp(-ops::square(call.input(0)))})[0].transpose() +
                   counted.evaluate({ops::range(1)})[0].transpose();
          },
  });
  // No machine could hold these.
  const ShapeInfo inferred = outer.outputShapes({NDArrayFactory::empty({int64_t{1} << 50})})[0];
  EXPECT_EQ(Shape(inferred.extents()), (Shape{int64_t{1} << 50, 2}));
  EXPECT_EQ(inferred.dataType(), INT8);
  EXPECT_EQ(kernelRuns, 0);
  EXPECT_TRUE(holds(outer.evaluate({counting({1})})[0], {3, 3}));
}

TEST(OutputShapes, OnlyCountsForUnique) {
  const NDArray x = vectorOf({3.0, 1.0, 3.0});
  OpLog log;
  const std::vector<ShapeInfo> shapes = OpRegistry::get("unique").outputShapes({x});
  EXPECT_EQ(shapes[0].length(), 2);
  EXPECT_EQ(shapes[2].length(), 3);
  EXPECT_FALSE(hasRun(log, "diff"));
  ops::unique(x);
  EXPECT_TRUE(hasRun(log, "diff"));
}

TEST(OutputShapes, DependOnValuesOnlyForTheOpsThatSaySo) {
  std::vector<std::string> names;
  for (const DeclarableOp* op : OpRegistry::list()) {
    if (op->declaration().valueDependentShape && !op->name().starts_with("test_")) names.push_back(op->name());
  }
  EXPECT_EQ(names, (std::vector<std::string>{"bincount", "boolean_mask", "logspace", "nonzero", "repeat", "unique",
                                             "unique_counts", "unique_values"}));

  OpDeclaration op{.name = "test_reads_in_shape",
                   .inputs = {{"n"}},
                   .shape = [](Context& call) { call.declareOutput({call.input(0).e<int64_t>()}, BOOL); },
                   .kernel = [](const Context& call) { call.output(0).assign(true); }};
  const NDArray two = NDArrayFactory::scalar(2);
  EXPECT_ERROR(BAD_INPUT, "declare the op with valueDependentShape", OpRegistry::add(op).evaluate({two}));
  op.name = "test_may_read_in_shape";
  op.valueDependentShape = true;
  EXPECT_TRUE(holds(OpRegistry::add(op).evaluate({two})[0], {1, 1}));
}

TEST(KernelOp, LeavesWhatItDoesNotAcceptToItsCompositeWhichAlsoDifferentiatesIt) {
  static int kernelRuns = 0;
  const DeclarableOp& op = OpRegistry::add({
      .name = "test_cube",
      .inputs = {{"x", {FLOAT64}}},
      .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), FLOAT64); },
      .cpu =
          [](const Context& call) {
            ++kernelRuns;
            for (int64_t i = 0; i < call.input(0).lengthOf(); ++i)
              call.output(0).p(i, std::pow(call.input(0).e<double>(i), 3));
          },
      .accepts = [](const Context& call) { return call.input(0).rankOf() == 1; },
      .composite = [](const Context& call) { return call.input(0) * ops::square(call.input(0)); },
  });
  EXPECT_TRUE(holds(op.evaluate({counting({3})})[0], {0, 1, 8}));
  EXPECT_TRUE(holds(op.evaluate({counting({1, 3})})[0], {0, 1, 8}));
  EXPECT_TRUE(
      holds(grad([&](const NDArray& x) { return ops::reduce_sum(op.evaluate({x})[0]); })(counting({3})), {0, 3, 12}));
  EXPECT_EQ(kernelRuns, 1);
}

TEST(CompositeOp, MustReturnWhatItsShapeFunctionDeclares) {
  const DeclarableOp& op = OpRegistry::add({
      .name = "test_inconsistent",
      .shape = [](Context& call) { call.declareOutput({3}, INT64); },
      .composite = [](const Context&) { return ops::range(4); },
  });
  const NDArray out = NDArrayFactory::zeros({3}, INT64);
  EXPECT_ERROR(KERNEL_FAILURE, "returned other shapes or dtypes", op.execute({}, {out}));
  EXPECT_TRUE(holds(out, {0, 0, 0}));
}

TEST(CompositeOp, PassesAGradientToAnArrayThatItCaptures) {
  static NDArray weight;
  weight = vectorOf({2.0, 3.0});
  const DeclarableOp& op = OpRegistry::add({
      .name = "test_captures",
      .inputs = {{"x"}},
      .composite = [](const Context& call) { return ops::vecdot(call.input(0), weight); },
  });
  Tape tape;
  tape.watch(weight);
  EXPECT_TRUE(holds(tape.gradient(op.evaluate({vectorOf({5.0, 7.0})})[0], {weight})[0], {5, 7}));
}

}  // namespace
}  // namespace tandem::testing
