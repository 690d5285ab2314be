// A value that leaves a tape's sight gives an error, and never a gradient with a term missing.
#include <thread>

#include "tests_cpu/support/catalogueCases.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;

NDArray onAnotherThread(const std::function<NDArray()>& work) {
  NDArray result;
  std::jthread([&, context = LaunchContext::current()] {
    const LaunchContext::Scope scope(context);
    result = work();
  }).join();
  return result;
}

void aTermFromAnotherThreadIsRefused() {
  const auto gradientWith = [](const std::function<NDArray(const NDArray&)>& term) {
    return grad([&](const NDArray& w) { return ops::reduce_sum(w + term(w)); })(vectorOf({1.0, 2.0}));
  };
  const auto elsewhere = [&](const std::function<NDArray(const NDArray&)>& term) {
    return gradientWith([&](const NDArray& w) { return onAnotherThread([&] { return term(w); }); });
  };
  EXPECT_ERROR(BAD_INPUT, "another thread",
               elsewhere([](const NDArray& w) { return ops::exp(w * 2).reshape({1, 2}); }));
  EXPECT_ERROR(BAD_INPUT, "another thread",
               elsewhere([](const NDArray& w) { return ops::zeros_as(w) += w.slice({0}); }));
  EXPECT_ERROR(BAD_INPUT, "another thread",
               grad([](const NDArray& w) { return onAnotherThread([&] { return w * w; }); })(1.0));
  // That thread has a tape of its own, on a copy or on the very array.
  const auto squares = [](const NDArray& v) { return ops::reduce_sum(v * v); };
  EXPECT_ERROR(BAD_INPUT, "another thread", elsewhere(grad(squares)));
  EXPECT_ERROR(BAD_INPUT, "another thread",
               elsewhere([&](const NDArray& w) { return valueAndGrad(squares)(w).first; }));
  EXPECT_ERROR(BAD_INPUT, "another thread", elsewhere([&](const NDArray& w) {
                 Tape tape;
                 tape.watch(w);
                 return tape.gradient(squares(w), {w})[0];
               }));
  EXPECT_TRUE(holds(elsewhere([&](const NDArray& w) { return grad(squares)(ops::stop_gradient(w)); }), {1, 1}));
  EXPECT_TRUE(holds(elsewhere([](const NDArray& w) { return ops::stop_gradient(w * w); }), {1, 1}));
  EXPECT_TRUE(holds(elsewhere([](const NDArray& w) { return ops::greater(w, 0) * 2.0; }), {1, 1}));
  // A thread that only reads, even if this one looks at what it found.
  const auto looks = [](const NDArray& w) {
    return ops::reduce_sum(onAnotherThread([&] { return w * w; })).e<double>() * w;
  };
  EXPECT_TRUE(holds(gradientWith(looks), {6, 6}));
}

void aTermFromRawPointersIsRefused() {
  const auto twice = [](const NDArray& x) {
    NDArray y = NDArrayFactory::zeros(x.shape(), x.dataType());
    NDArray::preparePrimaryUse({&y}, {&x});
    *y.bufferAsT<double>() = 2 * *x.bufferAsT<double>();
    NDArray::registerPrimaryUse({&y}, {&x});
    return y;
  };
  EXPECT_ERROR(BAD_INPUT, "raw pointers", grad([&](const NDArray& w) { return w * twice(twice(w)); })(3.0));
  EXPECT_TRUE(holds(grad([&](const NDArray& w) { return w * twice(ops::stop_gradient(w)); })(3.0), {6}));
}

void aResultOfAnEarlierTapesTimeIsAConstant() {
  const NDArray w = vectorOf({3.0});
  NDArray square;
  {
    Tape tape;
    tape.watch(w);
    square = onAnotherThread([&] { return w * w; });
  }
  Tape tape;
  tape.watch(w);
  EXPECT_TRUE(holds(tape.gradient(w * square, {w})[0], {9}));
}

void memoryUnderTwoNamesIsRefused() {
  double data[] = {1, 2};
  const NDArray w = NDArrayFactory::wrap(data, {2});
  const NDArray other = NDArrayFactory::wrap(data + 1, {1});
  Tape tape;
  tape.watch(w);
  EXPECT_ERROR(BAD_INPUT, "shares memory", w * other);
  EXPECT_ERROR(BAD_INPUT, "shares memory", other.assign(5));
  double result[2] = {};
  ops::square(w, NDArrayFactory::wrap(result, {2}));
  EXPECT_ERROR(BAD_INPUT, "shares memory", w + NDArrayFactory::wrap(result, {2}));
  const NDArray y = w * ops::stop_gradient(other);
  data[0] = 7;
  EXPECT_ERROR(BAD_INPUT, "through shared memory", w + y);
  data[0] = 1;
  EXPECT_TRUE(holds(tape.gradient(ops::reduce_sum(y), {w})[0], {2, 2}));
}

void aFollowedArrayIsNotExported() {
  const NDArray w = vectorOf({1.0, 2.0});
  const NDArray out = NDArrayFactory::zeros({2}, FLOAT64);
  auto* data = out.bufferAsT<double>();
  Tape tape;
  tape.watch(w);
  EXPECT_ERROR(BAD_INPUT, "a tape follows", io::toDlpack(w * 2));
  EXPECT_TRUE(holds(io::fromDlpack(io::toDlpack(ops::stop_gradient(w))), {1, 2}));
  ops::multiply(w, 2, out);
  data[1] = 0;
  EXPECT_ERROR(BAD_INPUT, "the result of multiply was written", ops::reduce_sum(out));
  EXPECT_ERROR(BAD_ARGUMENTS, "no gradient with respect to start",
               tape.gradient(ops::reduce_sum(ops::lin_space(w.slice({0}), 5, 3)), {w}));
}

void overlappingSlicesTakeLinearMemory() {
  constexpr int64_t kCount = 300;
  const NDArray v = counting({kCount});
  int64_t most = 0;
  const int64_t before = counters().liveBytes;
  static int64_t* peak = nullptr;
  peak = &most;
  static const DeclarableOp& probe =
      OpRegistry::add({.name = "test_memory_probe",
                       .inputs = {{"x"}},
                       .composite = [](const Context& call) { return ops::reduce_sum(call.input(0)); },
                       .gradient = {[](const Context& call, Backward& flow) {
                         *peak = std::max(*peak, counters().liveBytes);
                         flow.give(0, ops::ones_as(call.input(0)));
                       }}});
  Tape tape;
  tape.watch(v);
  NDArray total = 0.0;
  for (int64_t i = 0; i < kCount; ++i) total = total + probe.evaluate({v.slice({Slice{i}})})[0];
  EXPECT_TRUE(identical(tape.gradient(total, {v})[0], v + 1));
  EXPECT_LT(most - before, 12 * kCount * 8);
  peak = nullptr;
}

void manyViewsAreWatchedAndWrittenApart() {
  const NDArray x = counting({3, 200});
  const std::vector<NDArray> columns = ops::unstack(x, 1);
  Tape tape;
  for (size_t i = 0; i < columns.size(); i += 2) tape.watch(columns[i]);
  const std::vector<NDArray> gradients = tape.gradient(
      ops::reduce_sum(columns[4] * columns[5] + x.slice({0, Slice{5, 8}})), {columns[4], columns[6], columns[8]});
  EXPECT_TRUE(identical(gradients[0], columns[5]) && holds(gradients[1], {1, 0, 0}) && holds(gradients[2], {0, 0, 0}));

  const NDArray copy = ops::zeros_as(x);
  std::vector<NDArray> outputs = ops::unstack(copy, 1);
  OpRegistry::get("unstack").execute({x}, outputs, {}, {1});
  EXPECT_TRUE(identical(copy, x));
  outputs[150] = copy.slice({1, Slice{150, 153}});
  EXPECT_ERROR(BAD_OUTPUT, "[150] and", OpRegistry::get("unstack").execute({x}, outputs, {}, {1}));
}

}  // namespace

std::vector<Case> lostGradientCases() {
  return {TND_CASE(aTermFromAnotherThreadIsRefused),   TND_CASE(aResultOfAnEarlierTapesTimeIsAConstant),
          TND_CASE(aTermFromRawPointersIsRefused),     TND_CASE(memoryUnderTwoNamesIsRefused),
          TND_CASE(aFollowedArrayIsNotExported),       TND_CASE(overlappingSlicesTakeLinearMemory),
          TND_CASE(manyViewsAreWatchedAndWrittenApart)};
}

}  // namespace tandem::testing
