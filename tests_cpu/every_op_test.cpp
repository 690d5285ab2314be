// Each op's record, crossed with dtypes, shapes, layouts, aliasing, thread counts and instruction sets.
#include <algorithm>
#include <set>

#include "tests_cpu/support/RecordTest.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

TEST(OpRecords, CoverEveryRegisteredOp) {
  for (const DeclarableOp* op : OpRegistry::list()) {
    if (op->name().starts_with("test_")) continue;
    EXPECT_EQ(std::ranges::count(recordedNames(), op->name()), 1) << op->name();
    EXPECT_FALSE(op->declaration().doc.empty()) << op->name();
  }
}

using EveryOp = RecordTest;

TEST_P(EveryOp, MatchesItsReferenceOnEveryTypeShapeAndTarget) {
  forEachCall({{}, {0}, {3, 0, 2}, {1}, {17}, {5, 7}, {2, 3, 37}, {2, 1, 2, 3, 1, 2, 2, 2}, {3, 300}}, kAllTypes,
              [&](const OpCall& call) {
                const std::vector<Expected> expected = record_.reference(call);
                const std::vector<NDArray> first = record_.evaluate(call);
                EXPECT_TRUE(matches(first, expected));
                forEachSimdTarget([&] {
                  const std::vector<NDArray> got = record_.evaluate(call);
                  for (size_t i = 0; i < got.size(); ++i)
                    EXPECT_TRUE(record_.portable ? identical(got[i], first[i]) : matches(got, expected));
                });
              });
}

TEST_P(EveryOp, InfersItsShapesFromArraysWithoutStorage) {
  const DeclarableOp& op = OpRegistry::get(record_.name);
  forEachCall({{}, {3, 0}, {5}, {2, 3, 4}}, {BOOL, INT16, FLOAT16, FLOAT64}, [&](OpCall call) {
    const std::vector<Expected> expected = record_.reference(call);
    for (NDArray& input : call.inputs) {
      if (op.declaration().valueDependentShape || input.isWeakScalar()) continue;
      input = NDArray(DataBuffer::withoutStorage(input.dataBuffer()->bytes()), input.info(), input.offset());
    }
    const std::vector<ShapeInfo> shapes = PreparedCall(op, call).outputShapes();
    ASSERT_EQ(shapes.size(), expected.size());
    for (size_t i = 0; i < shapes.size(); ++i) {
      EXPECT_EQ(Shape(shapes[i].extents()), expected[i].extents);
      EXPECT_EQ(shapes[i].dataType(), expected[i].type);
    }
  });
}

TEST_P(EveryOp, GivesTheSameResultInEveryLayoutAndWritesNothingElse) {
  forEachCall({{}, {2, 0}, {67}, {9, 3}, {3, 4, 5}, {19, 131}}, {BOOL, UINT8, INT16, INT64, FLOAT16, FLOAT32, FLOAT64},
              [&](const OpCall& dense) {
                const std::vector<Expected> expected = record_.reference(dense);
                const std::vector<NDArray> plain = record_.evaluate(dense);
                for (const Layout layout : kLayouts) {
                  OpCall call = dense;
                  const bool alike = below(random_, 3) == 0;
                  for (NDArray& input : call.inputs) input = inLayout(input, alike ? layout : anyLayout()).asReadOnly();
                  SCOPED_TRACE(describe(call) + " into layout " + std::to_string(static_cast<int>(layout)));
                  const std::vector<NDArray> outputs = outputsFor(expected, layout);
                  record_.execute(call, outputs);
                  if (record_.sums) {
                    EXPECT_TRUE(matches(outputs, expected));
                  }
                  for (size_t i = 0; i < outputs.size() && !record_.sums; ++i)
                    EXPECT_TRUE(identical(outputs[i], plain[i]));
                  for (const NDArray& output : outputs) EXPECT_TRUE(guardsIntact(output));
                  for (size_t i = 0; i < call.inputs.size(); ++i)
                    EXPECT_TRUE(identical(call.inputs[i], dense.inputs[i]));
                }
              });
}

class EveryMixingOp : public RecordTest {};

TEST_P(EveryMixingOp, PromotesMixedTypes) {
  forEachCall({{6, 35}}, kAllTypes, [&](OpCall call) {
    for (const DataType other : kAllTypes) {
      call.inputs[1] = randomArray(call.inputs[1].shape(), other, random_, false);
      EXPECT_TRUE(matches(record_.evaluate(call), record_.reference(call))) << other;
    }
  });
}

TEST_P(EveryOp, ConvertsItsResultToAnOutputOfAnotherType) {
  // Elementwise ops wrap, except those that store a given bound, and `around`, which takes several steps.
  const std::set<std::string> elementwise{"Arithmetic", "Elementary functions", "Comparisons and bits", "Activations"};
  const bool wraps = elementwise.contains(OpRegistry::get(record_.name).declaration().family) &&
                     !record_.name.starts_with("clip") && record_.name != "around";
  forEachCall({{5, 140}}, {INT8, UINT32, FLOAT16, FLOAT32, FLOAT64}, [&](const OpCall& call) {
    const std::vector<NDArray> plain = record_.evaluate(call);
    for (const DataType type : {INT16, INT64, BFLOAT16, FLOAT32, FLOAT64}) {
      std::vector<NDArray> outputs;
      outputs.reserve(plain.size());
      for (const NDArray& result : plain)
        outputs.push_back(guarded(result.shape(), type, result.isContiguous() ? Layout::C : Layout::FORTRAN));
      if (isComplex(plain[0].dataType()) || (isFloat(plain[0].dataType()) && !isFloat(type))) {
        EXPECT_ERROR(BAD_DATA_TYPE, "cannot take a result", record_.execute(call, outputs));
        continue;
      }
      const auto fits = [&](const NDArray& result) {
        return isFloat(type) || ops::all(ops::equals(result.cast(type), result)).e<bool>();
      };
      if (!wraps && !std::ranges::all_of(plain, fits)) {
        EXPECT_ERROR(BAD_INPUT, "only a cast narrows", record_.execute(call, outputs));
        continue;
      }
      record_.execute(call, outputs);
      for (size_t i = 0; i < plain.size(); ++i) EXPECT_TRUE(identical(outputs[i], plain[i].cast(type))) << type;
    }
  });
}

TEST_P(EveryOp, WorksAsIfAnOutputDidNotOverlapAnInput) { checkAliasing(); }

TEST_P(EveryOp, HasTheGradientOfItsFiniteDifferences) { checkGradient(); }

TEST_P(EveryOp, GivesTheSameBitsOnAnyNumberOfThreads) {
  forEachCall({{70001}, {263, 271}, {23011, 3}}, {UINT8, FLOAT32, FLOAT64}, [&](OpCall call) {
    for (NDArray& input : call.inputs) input = inLayout(input, below(random_, 2) == 0 ? Layout::C : anyLayout());
    const std::vector<NDArray> first = record_.evaluate(call);
    EXPECT_TRUE(matches(first, record_.reference(call))) << describe(call);
    forEachThreadCount([&] {
      const std::vector<NDArray> got = record_.evaluate(call);
      for (size_t i = 0; i < got.size(); ++i) EXPECT_TRUE(identical(got[i], first[i]));
    });
  });
}

TEST_P(EveryOp, RefusesABadCallAndWritesNothing) {
  forEachCall({{4, 6}}, {FLOAT32, INT32}, [&](const OpCall& call) {
    const std::vector<NDArray> outputs = outputsFor(record_.reference(call), Layout::C);
    const std::vector<long double> before = elementsOf(outputs[0]);
    const uint64_t writes = outputs[0].dataBuffer()->writeCount();
    const auto refuses = [&](Status status, std::string_view words,
                             const std::function<void(OpCall&, std::vector<NDArray>&)>& spoil) {
      OpCall bad = call;
      std::vector<NDArray> badOutputs = outputs;
      spoil(bad, badOutputs);
      EXPECT_TRUE(fails(status, record_.name + ": ", [&] { record_.execute(bad, badOutputs); }));
      EXPECT_TRUE(fails(status, words, [&] { record_.execute(bad, badOutputs); }));
      EXPECT_TRUE(holds(outputs[0], before));
      EXPECT_EQ(outputs[0].dataBuffer()->writeCount(), writes);
    };
    const OpDeclaration& op = OpRegistry::get(record_.name).declaration();
    const auto refusesSurplus = [&](const char* kind, const auto& declared, auto member, auto value) {
      if (!declared.empty() && declared.back().arity == Arity::ANY) return;
      refuses(Status::BAD_ARGUMENTS, kind, [&](OpCall& c, auto&) { (c.*member).resize(declared.size() + 1, value); });
    };
    refusesSurplus("inputs", op.inputs, &OpCall::inputs, NDArray(1));
    refusesSurplus("tArgs", op.tArgs, &OpCall::t, 1.0);
    refusesSurplus("iArgs", op.iArgs, &OpCall::i, 1);
    refusesSurplus("bArgs", op.bArgs, &OpCall::b, false);
    refusesSurplus("dArgs", op.dArgs, &OpCall::d, FLOAT32);
    if (!op.inputs.empty() && op.inputs[0].arity == Arity::ONE) {
      refuses(Status::BAD_ARGUMENTS, "inputs", [](OpCall& c, auto&) { c.inputs.clear(); });
    }
    refuses(Status::BAD_ARGUMENTS, "output", [](OpCall&, auto& o) { o.pop_back(); });
    refuses(Status::BAD_ARGUMENTS, "output", [](OpCall&, auto& o) { o.push_back(o[0].dup()); });
    refuses(Status::BAD_OUTPUT, "has shape [99]", [](OpCall&, auto& o) { o.back() = NDArrayFactory::zeros({99}); });
    refuses(Status::BAD_OUTPUT, "is read-only", [](OpCall&, auto& o) { o.back() = o.back().asReadOnly(); });
    if (outputs.back().lengthOf() > 1) {
      refuses(Status::BAD_OUTPUT, "overlaps itself", [](OpCall&, auto& o) {
        o.back() = NDArrayFactory::zeros({}, o.back().dataType()).broadcastTo(o.back().shape());
      });
    }
  });
}

class EveryComplexOp : public RecordTest {};

TEST_P(EveryComplexOp, ExtendsItsRealFormAndHasItsGradient) {
  checkComplex();
  checkGradient(true);
}

TEST(OpRecords, ThatHaveNoComplexMeaningRefuseItByName) {
  const std::vector<std::string> accepting = complexNames();
  for (const OpRecord& record : opRecords()) {
    if (std::ranges::count(accepting, record.name) > 0) continue;
    Random random(1);
    OpCall call = record.calls({4, 6}, record.types.contains(FLOAT32) ? FLOAT32 : INT32, random)[0];
    if (call.inputs.empty()) continue;
    call.inputs[0] = call.inputs[0].cast(COMPLEX64);
    EXPECT_ERROR(BAD_DATA_TYPE, record.name + ": ", record.evaluate(call)) << record.name;
    EXPECT_ERROR(BAD_DATA_TYPE, "complex", record.evaluate(call)) << record.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Records, EveryComplexOp, ::testing::ValuesIn(complexNames()),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Records, EveryOp, ::testing::ValuesIn(recordedNames()),
                         [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Records, EveryMixingOp, ::testing::ValuesIn(recordedNames(true)),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace tandem::testing
