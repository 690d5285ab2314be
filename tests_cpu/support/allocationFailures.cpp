// An op that runs out of memory must say so, and leak nothing. It leaves each output untouched or whole, and changes no
// other input.
#include <algorithm>

#include <new>

#include "tests_cpu/support/RecordTest.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using Values = std::vector<std::vector<long double>>;

enum class Way : uint8_t { DENSE, PADDED, OVER_ITS_INPUT, NEW_OUTPUTS, ON_A_TAPE };

Values valuesOf(const std::vector<NDArray>& arrays) {
  Values values(arrays.size());
  std::ranges::transform(arrays, values.begin(), elementsOf);
  return values;
}

bool applies(Way way, const OpCall& call, const Expected& first) {
  if (way == Way::DENSE || way == Way::PADDED || way == Way::NEW_OUTPUTS) return true;
  if (call.inputs.empty() || call.inputs[0].isWeakScalar()) return false;
  const NDArray& x = call.inputs[0];
  return way == Way::ON_A_TAPE ? x.dataType() == DataType::FLOAT64 && x.lengthOf() < 100
                               : x.dataType() == first.type && x.shape() == first.extents;
}

// One call on arrays of its own.
struct Attempt {
  Attempt(const DeclarableOp& called, const OpCall& given, const std::vector<Expected>& expected, Way chosen)
      : way(chosen), layout(way == Way::PADDED ? Layout::PADDED : Layout::C), call(called, copied(given)) {
    for (const Expected& output : expected) outputs.push_back(guarded(output.extents, output.type, layout));
    if (way == Way::OVER_ITS_INPUT) outputs[0] = call.inputs()[0];
  }

  OpCall copied(OpCall given) const {
    for (NDArray& input : given.inputs) input = inLayout(input, layout);
    return given;
  }

  // It makes no allocation of its own.
  void operator()() {
    try {
      if (way == Way::NEW_OUTPUTS) return void(call.evaluate());
      if (way != Way::ON_A_TAPE) return call.execute(outputs);
      Tape tape;
      tape.watch(call.inputs()[0]);
      tape.gradient(call.evaluate()[0], {call.inputs()[0]}, 1);
    } catch (const Error& error) {
      status = error.status();
    } catch (const std::bad_alloc&) {
      status = way == Way::ON_A_TAPE ? Status::OUT_OF_MEMORY : Status::KERNEL_FAILURE;
    }
  }

  void check(const OpCall& original, const Values& before, const Values& whole) const {
    EXPECT_TRUE(status == Status::OK || status == Status::OUT_OF_MEMORY) << static_cast<int>(status);
    for (size_t i = way == Way::OVER_ITS_INPUT ? 1 : 0; i < call.inputs().size(); ++i)
      EXPECT_TRUE(identical(call.inputs()[i], original.inputs[i]));
    for (size_t i = 0; i < outputs.size(); ++i) {
      EXPECT_TRUE(holds(outputs[i], whole[i]) || (status != Status::OK && holds(outputs[i], before[i])))
          << "output " << i << " is half written";
    }
  }

  Way way;
  Layout layout;
  PreparedCall call;
  std::vector<NDArray> outputs;

  Status status = Status::OK;
};

}  // namespace

int64_t RecordTest::checkAllocationFailures(const std::vector<Shape>& shapes, const Failing& failing,
                                            const std::function<int64_t()>& held) {
  const DeclarableOp& op = OpRegistry::get(record_.name);
  int64_t failures = 0;
  forEachCall(shapes, {DataType::INT16, DataType::FLOAT16, DataType::FLOAT64}, [&](const OpCall& call) {
    const std::vector<Expected> expected = record_.reference(call);
    for (const Way way : {Way::DENSE, Way::PADDED, Way::OVER_ITS_INPUT, Way::NEW_OUTPUTS, Way::ON_A_TAPE}) {
      if (!applies(way, call, expected[0])) continue;
      SCOPED_TRACE("way " + std::to_string(static_cast<int>(way)));
      // A run with no failure also fills every cache. On a tape it is refused if the op has no gradient.
      Attempt plain(op, call, expected, way);
      const Values before = valuesOf(plain.outputs);
      failing(INT32_MAX, std::ref(plain));
      if (way == Way::ON_A_TAPE && plain.status != Status::OK) continue;
      ASSERT_EQ(plain.status, Status::OK);
      const Values whole = valuesOf(plain.outputs);
      const int64_t heldBefore = held();
      for (int64_t nth = 0, reached = 1; reached != 0 && !HasFailure(); ++nth) {
        SCOPED_TRACE("allocation " + std::to_string(nth));
        Attempt attempt(op, call, expected, way);
        reached = failing(nth, std::ref(attempt)) ? 1 : 0;
        attempt.check(call, before, whole);
        failures += attempt.status == Status::OK ? 0 : 1;
      }
      EXPECT_LE(held(), heldBefore) << "memory leaked";
    }
  });
  return failures;
}

}  // namespace tandem::testing
