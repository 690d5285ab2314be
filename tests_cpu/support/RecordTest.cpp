#include "tests_cpu/support/RecordTest.h"

#include <algorithm>
#include <array>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

Layout anyLayout(Random& random) {
  return below(random, 3) == 0 ? Layout::C : kLayouts[below(random, std::size(kLayouts))];
}

// Random strides, with some axes broadcast.
NDArray anyOperand(Random& random, Shape extents, DataType type, bool mayShrink) {
  for (int64_t& extent : extents) extent = mayShrink && below(random, 3) == 0 ? 1 : extent;
  Shape stored = extents;
  for (int64_t& extent : stored) extent = below(random, 10) == 0 ? 1 : extent;
  return inLayout(randomArray(stored, type, random, false), anyLayout(random)).broadcastTo(extents);
}

}  // namespace

std::vector<std::string> recordedNames(bool onlyMixing) {
  std::vector<std::string> names;
  for (const OpRecord& record : opRecords()) {
    if (record.mixes || !onlyMixing) names.push_back(record.name);
  }
  return names;
}

Shape randomShape(Random& random, int64_t length) {
  std::vector<int64_t> extents;
  for (int64_t rank = below(random, 5); rank > 0; --rank) {
    extents.push_back(rank == 1 ? length
                                : 1 + below(random, std::min<int64_t>(length, int64_t{3} << below(random, 8))));
    length = std::max<int64_t>(length / extents.back(), 1);
  }
  std::ranges::shuffle(extents, random);
  return extents;
}

void checkInAnyLayout(Random& random, const char* name, const OpCall& call) {
  SCOPED_TRACE(describe(call));
  const std::vector<Expected> expected = recordOf(name).reference(call);
  std::vector<NDArray> outputs;
  outputs.reserve(expected.size());
  for (const Expected& output : expected) outputs.push_back(guarded(output.extents, output.type, anyLayout(random)));
  recordOf(name).execute(call, outputs);
  EXPECT_TRUE(matches(outputs, expected)) << name;
  for (const NDArray& output : outputs) EXPECT_TRUE(guardsIntact(output)) << name;
}

void checkRandomBroadcast(Random& random, int64_t maxLength) {
  const Shape extents = randomShape(random, 1 + below(random, maxLength));
  const DataType type = std::array{FLOAT32, FLOAT64, INT16, BFLOAT16}[below(random, 4)];
  const NDArray x = anyOperand(random, extents, type, true);
  const NDArray y = anyOperand(random, extents, below(random, 4) == 0 ? FLOAT32 : type, true);
  checkInAnyLayout(random, "subtract", {{x, y}});
  checkInAnyLayout(random, "multiply_bp",
                   {{x, y, anyOperand(random, shape::broadcast(x.shape(), y.shape()), type, false)}});
  OpCall sum{.inputs = {anyOperand(random, extents, type, false)}};
  for (int64_t axis = 0; axis < std::ssize(extents); ++axis) {
    if (below(random, 2) == 0) sum.i.push_back(axis);
  }
  checkInAnyLayout(random, "reduce_sum", sum);
}

void RecordTest::forEachCall(const std::vector<Shape>& shapes, List<DataType> types,
                             const std::function<void(OpCall)>& test) {
  int calls = 0;
  for (const Shape& extents : shapes) {
    for (const DataType type : types) {
      if (!record_.types.contains(type)) continue;
      for (const OpCall& call : record_.calls(extents, type, random_)) {
        SCOPED_TRACE(describe(call));
        test(call);
        if (HasFailure()) return;
        ++calls;
      }
    }
  }
  EXPECT_GT(calls, 0);
}

std::vector<NDArray> RecordTest::outputsFor(const std::vector<Expected>& expected, Layout layout) {
  std::vector<NDArray> outputs(expected.size());
  std::ranges::transform(expected, outputs.begin(),
                         [&](const Expected& e) { return guarded(e.extents, e.type, layout); });
  return outputs;
}

void RecordTest::checkAliasing() {
  forEachCall({{}, {130}, {12, 12}, {9, 150}}, {INT32, FLOAT16, FLOAT32, FLOAT64}, [&](const OpCall& original) {
    const std::vector<Expected> expected = record_.reference(original);
    for (size_t in = 0; in < original.inputs.size(); ++in) {
      for (size_t out = 0; out < expected.size(); ++out) {
        // The output starts where the input does, one element later, or runs backwards through it.
        for (const int variant : {0, 1, 2}) {
          const ShapeInfo inputInfo(original.inputs[in].dataType(), original.inputs[in].shape());
          const ShapeInfo outputInfo(expected[out].type, expected[out].extents);
          const auto buffer = DataBuffer::create(16 * (std::max(inputInfo.length(), outputInfo.length()) + 1));
          OpCall call = original;
          call.inputs[in] = NDArray(buffer, inputInfo);
          setElements(call.inputs[in], elementsOf(original.inputs[in]));
          std::vector<NDArray> outputs = outputsFor(expected, Layout::C);
          outputs[out] = NDArray(buffer, outputInfo, variant == 1 ? 1 : 0);
          if (variant == 2 && outputInfo.rank() > 0) outputs[out] = outputs[out].slice({Slice{.step = -1}});
          record_.execute(call, outputs);
          EXPECT_TRUE(matches(outputs, expected)) << "input " << in << ", output " << out << ", variant " << variant;
        }
      }
    }
  });
}

}  // namespace tandem::testing
