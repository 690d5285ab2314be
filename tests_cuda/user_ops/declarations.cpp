#include <tandem.h>

#include "tests_cuda/user_ops/formulas.h"
#include "tests_cuda/user_ops/helpers.h"

namespace tandem::testing {
namespace {

namespace formulas = math::tests;

constexpr DataTypeSet kFloats = TND_TYPE_SET(TND_FLOAT_TYPES);

void declareLikeInput(Context& call) { call.declareOutput(call.input(0).shape(), call.promotedType()); }

void declareRowSums(Context& call) {
  const NDArray& x = call.input(0);
  const int summed = shape::normalizeAxis(call.iArg(0), x.rankOf());
  Shape extents;
  for (int axis = 0; axis < x.rankOf(); ++axis) {
    if (axis != summed) extents.push_back(x.sizeAt(axis));
  }
  call.declareOutput(extents, call.promotedType());
}

// It knows nothing of strides.
template <class T>
void reverseDense(const Context& call) {
  const T* x = call.input(0).bufferAsT<T>();
  T* z = call.output(0).bufferAsT<T>();
  const int64_t length = call.output(0).lengthOf();
  parallelFor(length, [=](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) z[i] = x[length - 1 - i];
  });
}

void declareFormulas() {
  OpRegistry::add({.name = "my_digamma", .inputs = {{"x"}}, .formula = formula<formulas::Digamma>});
  OpRegistry::add({.name = "mix", .inputs = {{"x"}, {"y"}}, .formula = formula<formulas::Mix>});
  OpRegistry::add({
      .name = "leaky",
      .inputs = {{"x"}},
      .tArgs = {{"slope", 0.1}},
      .formula = formula<formulas::Leaky>,
      .gradient = {[](const Context& call, Backward& grads) {
        grads.give(0, applyFormula<formulas::LeakyGradient>({call.input(0), grads.dOut(0), call.tArg(0)}));
      }},
  });
  OpRegistry::add({
      .name = "my_softmax",
      .inputs = {{"x"}},
      .formula = formula<formulas::Softmax>,
      .gradient = {[](const Context& call, Backward& grads) {
        grads.give(0, applyFormula<formulas::SoftmaxGradient>({call.output(0), grads.dOut(0)}));
      }},
  });
  OpRegistry::add({.name = "scaled_dot",
                   .inputs = {{"x"}, {"y"}},
                   .tArgs = {{"scale", 1.0}},
                   .formula = formula<formulas::ScaledDot>});
}

void declareHelpers() {
  OpRegistry::add({
      .name = "twice_plus_one",
      .inputs = {{"x", TND_TYPE_SET(TND_NUMERIC_TYPES)}},
      .promotion = Promotion::COMMON,
      .inPlace = true,
      .shape = declareLikeInput,
      .cpu = twicePlusOne,
      .cuda = TND_IF_CUDA(twicePlusOne),
      .gradient = {[](const Context& /*call*/, Backward& grads) { grads.give(0, 2 * grads.dOut(0)); }},
  });
  OpRegistry::add({
      .name = "row_sums",
      .inputs = {{"x", kFloats}},
      .iArgs = {{"axis", -1}},
      .promotion = Promotion::FLOAT,
      .shape = declareRowSums,
      .cpu = [](const Context& call) { ops::reduce_sum(call.input(0), {call.iArg(0)}, false, call.output(0)); },
      .cuda = rowSumsOnDevice,
  });
  OpRegistry::add({
      .name = "clip_above",
      .inputs = {{"x", kFloats}},
      .tArgs = {{"limit"}},
      .promotion = Promotion::FLOAT,
      .shape = declareLikeInput,
      .kernel =
          [](const Context& call) {
            if (!call.launchContext().isCpu()) return clipAbove(call.input(0), call.tArg(0), call.output(0));
            ops::minimum(call.input(0), call.tArg(0), call.output(0));
          },
  });
  OpRegistry::add({
      .name = "reverse_all",
      .inputs = {{.name = "x", .types = kFloats, .contiguous = true}},
      .promotion = Promotion::FLOAT,
      .contiguousOutputs = true,
      .shape = declareLikeInput,
      .cpu =
          [](const Context& call) {
            TND_BUILD_SINGLE_SELECTOR(call.promotedType(), reverseDense, (call), TND_FLOAT_TYPES);
          },
  });
}

[[maybe_unused]] const bool kAreDeclared = (declareFormulas(), declareHelpers(), true);

}  // namespace
}  // namespace tandem::testing
