#include <cmath>
#include <thread>

#include "examples/classifier.h"
#include "tests_cpu/support/catalogueCases.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using ops::reduce_sum;

NDArray slopeOf(const std::function<NDArray(const NDArray&)>& function, const NDArray& at) {
  return grad([&](const NDArray& x) { return reduce_sum(function(x)); })(at) + 0;
}

int64_t bytesAtProbe = 0;

// A copy of x, whose gradient notes how many bytes are live.
NDArray probed(const NDArray& x) {
  static const DeclarableOp& probe = OpRegistry::add({
      .name = "test_probe",
      .inputs = {{"x"}},
      .composite = [](const Context& call) { return call.input(0).dup(); },
      .gradient = {[](const Context&, Backward& flow) {
                     bytesAtProbe = counters().liveBytes;
                     flow.give(0, flow.dOut(0));
                   },
                   Keep::NOTHING},
  });
  return probe.evaluate({x})[0];
}

void derivativesOfLgammaAreThePolygammas() {
  const auto first = grad([](const NDArray& x) { return ops::lgamma(x); });
  EXPECT_DOUBLE_EQ(first(3.0).e<double>(), 0.92278433509846714);
  EXPECT_DOUBLE_EQ(grad(first)(3.0).e<double>(), 0.39493406684822644);
  EXPECT_DOUBLE_EQ(grad(grad(first))(3.0).e<double>(), -0.15411380631918857);
  EXPECT_DOUBLE_EQ(grad(grad(grad(first)))(3.0).e<double>(), 0.11893940226682915);
}

void eachArgumentIsAVariableOfItsOwn() {
  const NDArray x = vectorOf({2.0, 3.0});
  const auto [value, both] =
      valueAndGrad([](const NDArray& a, const NDArray& b) { return reduce_sum(a * b * b); })(x, x);
  EXPECT_TRUE(holds(value, {35}));
  EXPECT_TRUE(holds(both[0], {4, 9}));
  EXPECT_TRUE(holds(both[1], {8, 18}));
  const auto inner = [](const NDArray& a) { return a * grad([&](const NDArray& b) { return a * b; })(a); };
  EXPECT_TRUE(holds(grad(inner)(5.0), {10}));
  const auto all = grad([](const std::vector<NDArray>& v) { return reduce_sum(v[0] + v[1]); })(std::vector{x, x, x});
  EXPECT_NE(all[0].dataBuffer(), all[1].dataBuffer());
  EXPECT_TRUE(holds(all[1] += 1, {2, 2}));
  EXPECT_TRUE(holds(all[2], {0, 0}));
}

void everyViewOfWatchedMemoryIsFollowed() {
  const NDArray x = counting({2, 3});
  const NDArray earlier = x.slice({1});
  Tape tape;
  tape.watch(x);
  const NDArray windows = x.view(ShapeInfo::strided(FLOAT64, {4, 3}, {1, 1}), 0);
  const NDArray sum = reduce_sum(earlier * 100) + reduce_sum(windows) +
                      reduce_sum(x.transpose().reshape({6}).slice({Slice{0, 2}}) * 10) +
                      reduce_sum(ops::reverse(x).slice({0, 0}).broadcastTo({1000}));
  EXPECT_TRUE(holds(tape.gradient(sum, {x})[0], {11, 2, 3, 113, 102, 1101}));

  const NDArray left = x.slice({Slice{}, 0});
  const NDArray right = x.slice({Slice{}, 2});
  Tape parts;
  parts.watch(left);
  parts.watch(right);
  const NDArray constant = reduce_sum(ops::unique(x.slice({Slice{}, 1})).values);
  const auto gradients = parts.gradient(reduce_sum(left * right) * constant + reduce_sum(x), {left, right});
  EXPECT_TRUE(holds(gradients[0], {11, 26}));
  EXPECT_TRUE(holds(gradients[1], {1, 16}));
}

void writesIntoResultsAreRecorded() {
  const auto function = [](const NDArray& x) {
    const NDArray rows = NDArrayFactory::zeros({3, 2}, FLOAT64);
    rows.slice({0}).assign(x);
    ops::square(x, rows.slice({1}));
    rows.slice({Slice{}, 1}) *= x.slice({0});
    rows += x;
    rows.slice({0, 0}).assign(7);
    return rows;
  };
  // The sum is 7 + ab + a^2 + ab^2 + 2a + 3b.
  const NDArray at = vectorOf({2.0, 3.0});
  EXPECT_TRUE(holds(slopeOf(function, at), {18, 17}));
  EXPECT_TRUE(holds(slopeOf([&](const NDArray& x) { return slopeOf(function, x); }, at), {9, 11}));
  EXPECT_TRUE(holds(slopeOf([](const NDArray& x) { return (x * 2).assign(1) * x; }, at), {1, 1}));
}

void aWatchedArrayIsNotWritten() {
  const NDArray x = vectorOf({2.0, 3.0});
  Tape tape;
  tape.watch(x);
  const NDArray y = reduce_sum(x + 1);
  EXPECT_ERROR(BAD_OUTPUT, "add: it would write into the memory of a watched array", x += 1);
  EXPECT_ERROR(BAD_OUTPUT, "exp: it would write", ops::exp(0, x.slice({1})));
  EXPECT_TRUE(holds(x, {2, 3}));
  x.p(0, 5);
  EXPECT_ERROR(BAD_INPUT, "sin: a watched array was written", ops::sin(x));
  EXPECT_ERROR(BAD_INPUT, "gradient: a watched array was written", tape.gradient(y, {x}));
}

void aChangeAfterSavingIsAnError() {
  const NDArray at = vectorOf({2.0, 3.0});
  EXPECT_ERROR(BAD_INPUT, "exp: its output 0 was changed in place",
               slopeOf([](const NDArray& x) { return ops::exp(x) *= 2; }, at));
  const auto spoiled = [](const NDArray& x) {
    const NDArray factor = vectorOf({1.0, 1.0});
    NDArray product = x * factor;
    factor.p(0, 9);
    return product;
  };
  EXPECT_ERROR(BAD_INPUT, "multiply: its input 1 was changed in place", slopeOf(spoiled, at));
  const auto summed = [](const NDArray& x) {
    const NDArray factors = counting({2, 2});
    NDArray product = ops::einsum("ij,j->i", {factors, x});
    factors += 1;
    return product;
  };
  EXPECT_ERROR(BAD_INPUT, "einsum: ", slopeOf(summed, at));
  const auto unseen = [](const NDArray& x) {
    const NDArray y = x + 1;
    y.p(0, 9);
    return y * 2;
  };
  EXPECT_ERROR(BAD_INPUT, "multiply: the result of add was written", slopeOf(unseen, at));
  EXPECT_ERROR(BAD_ARGUMENTS, "matmul: it has no gradient",
               slopeOf([](const NDArray& x) { return ops::matmul(x, x, {.beta = 1}, reduce_sum(x)); }, at));
}

void exposedMemoryIsSavedAsACopy() {
  double factors[] = {4, 5};
  double results[2];
  const auto function = [&](const NDArray& x) {
    const NDArray out = NDArrayFactory::wrap(results, {2});
    ops::exp(x * NDArrayFactory::wrap(factors, {2}), out);
    NDArray sum = reduce_sum(out);
    factors[0] = results[1] = 99;
    return sum;
  };
  EXPECT_TRUE(holds(grad(function)(vectorOf({0.0, 0.0})), {4, 5}));
}

void onlyAnOpOnThePathNeedsAGradient() {
  const NDArray x = vectorOf({2.0, 3.0});
  const NDArray y = x.dup();
  const auto gradientFor = [&](const NDArray& source) {
    Tape tape;
    tape.watch(x);
    tape.watch(y);
    ops::unique(x);
    return tape.gradient(reduce_sum(x * ops::unique(y).values), {source})[0];
  };
  EXPECT_TRUE(holds(gradientFor(x), {2, 3}));
  EXPECT_ERROR(BAD_ARGUMENTS, "unique: it has no gradient with respect to x", gradientFor(y));
}

void pausesAndStopGradientMakeConstants() {
  const NDArray at = vectorOf({2.0, 3.0});
  EXPECT_TRUE(holds(slopeOf([](const NDArray& x) { return x * ops::stop_gradient(x); }, at), {2, 3}));
  const auto paused = [](const NDArray& x) {
    NDArray factor;
    {
      const Tape::Pause pause;
      factor = slopeOf([](const NDArray& y) { return y * y; }, x);
    }
    return x * factor;
  };
  EXPECT_TRUE(holds(slopeOf(paused, at), {4, 6}));
}

void tiesAndKinksAreAsDocumented() {
  const NDArray x = vectorOf({-1.0, 0.0, 2.0, 2.0});
  EXPECT_TRUE(holds(slopeOf([](const NDArray& v) { return ops::abs(v) + 10 * ops::relu(v); }, x), {-1, 0, 11, 11}));
  EXPECT_TRUE(holds(slopeOf([](const NDArray& v) { return ops::maximum(v, 0); }, x), {0, 0.5, 1, 1}));
  EXPECT_TRUE(holds(slopeOf([](const NDArray& v) { return ops::reduce_max(v); }, x), {0, 0, 0.5, 0.5}));
  EXPECT_TRUE(holds(slopeOf([](const NDArray& v) { return ops::clip(v, 0, 2) + ops::clipbyvalue(v, -1, 1); }, x),
                    {1, 2, 1, 1}));
  // Arrays for bounds take the kernel of four inputs and three outputs. The last low is above its high.
  for (const int64_t rows : {1, 3001}) {
    const auto clipped = [&](const NDArray& v, const NDArray& low, const NDArray& high) {
      return ops::reduce_sum(ops::clip(v.broadcastTo({rows, 4}), low, high) * vectorOf({1.0, 2.0, 3.0, 4.0}));
    };
    const auto [dx, dLow, dHigh] = grad(clipped)(x, vectorOf({0.0, 0.0, 0.0, 5.0}), vectorOf({1.0, 1.0, 1.0, 3.0}));
    EXPECT_TRUE(holds(dx / rows, {0, 2, 0, 0}));
    EXPECT_TRUE(holds(dLow / rows, {1, 0, 0, 0}));
    EXPECT_TRUE(holds(dHigh / rows, {0, 0, 3, 4}));
  }
  EXPECT_TRUE(holds(slopeOf([](const NDArray& v) { return ops::top_k(v, 1).first; }, x), {0, 0, 1, 0}));
  EXPECT_TRUE(holds(slopeOf([](const NDArray& v) { return ops::reduce_prod(v); }, x), {0, -4, 0, 0}));
  EXPECT_TRUE(holds(slopeOf([](const NDArray& v) { return ops::cumprod(v); }, x), {1, -7, 0, 0}));
  EXPECT_TRUE(
      holds(slopeOf([](const NDArray& v) { return ops::pow(v, 0) + ops::pow(0, ops::abs(v) + 1); }, x), {0, 0, 0, 0}));
  const auto lengths = [](const NDArray& v) { return ops::reduce_norm2(v) + ops::reduce_stdev(v) + ops::hypot(v, v); };
  EXPECT_TRUE(holds(slopeOf(lengths, x * 0), {0, 0, 0, 0}));
  const auto [dx, dy] = ops::pow_bp(vectorOf({0.0, 0.0, 0.0, 1e-200}), vectorOf({0.0, 1.0, 2.0, 2.0}), 1);
  EXPECT_TRUE(holds(dx, {0, 1, 0, 2e-200}));
  EXPECT_TRUE(holds(dy + 0, {0, 0, 0, 0}));
  const NDArray cofactors = slopeOf([](const NDArray& a) { return ops::matrix_determinant(a); },
                                    vectorOf({1.0, 2.0, 2.0, 4.0}).reshape({2, 2}));
  EXPECT_LT(ops::reduce_norm2(cofactors.reshape({4}) - vectorOf({4.0, -2.0, -2.0, 1.0})).e<double>(), 1e-14);
}

void anOutputOfAnotherDtypeLeavesTheGradientAlone() {
  const auto greatest = [](const NDArray& x) { return ops::reduce_max(x, {}, false, NDArrayFactory::zeros({})); };
  EXPECT_TRUE(holds(slopeOf(greatest, vectorOf({0.1, 0.7, 0.3})), {0, 1, 0}));
  const auto sine = [](const NDArray& x) {
    NDArray out = NDArrayFactory::zeros({1}, FLOAT16);
    ops::sin(x, out);
    return out;
  };
  EXPECT_NEAR(slopeOf(sine, vectorOf({1000.25})).e<double>(), std::cos(1000.25), 1e-15);
  const auto added = [](const NDArray& x) { return x * ops::matmul(x, x, {.beta = 1}, NDArrayFactory::ones({})); };
  EXPECT_TRUE(holds(slopeOf(added, vectorOf({2.0})), {13}));
}

void float16GradientsDoNotOverflowOnTheWay() {
  const NDArray many = ops::floormod(ops::range(70000), 2).cast(FLOAT16);
  const NDArray few = vectorOf({300.0, 300.0, 2.0, 0.001, 0.001}).cast(FLOAT16);
  const auto check = [](const NDArray& at, NDArray (*function)(const NDArray&)) {
    const NDArray wide = grad(function)(at.cast(FLOAT64)).slice({0});
    EXPECT_NEAR((grad(function)(at).slice({0}) / wide).e<double>(), 1, 2e-3);
  };
  check(many, [](const NDArray& x) { return ops::reduce_mean(x) * 1024; });
  check(many, [](const NDArray& x) { return ops::reduce_logsumexp(x) * 1024; });
  check(many, [](const NDArray& x) { return ops::reduce_stdev(x) * 1024; });
  check(few, [](const NDArray& x) { return ops::reduce_prod(x); });
  check(few * 4, [](const NDArray& x) { return ops::layer_norm(x, 1).slice({0}) * 100; });
}

void pseudoInversesAtTheirCutOff() {
  const NDArray b = vectorOf({1.0, 2.0});
  const std::function<NDArray(const NDArray&)> functions[] = {
      [](const NDArray& a) { return ops::pinv(a, 0.5); }, [&](const NDArray& a) { return ops::lstsq(a, b, 4, 0.5); }};
  const NDArray a = vectorOf({3.0, 1.0, 0.5, 1.0}).reshape({2, 2});
  const NDArray step = 1e-6 * vectorOf({1.0, -2.0, 3.0, 5.0}).reshape({2, 2});
  for (const auto& function : functions) {
    const auto [value, slope] = valueAndGrad([&](const NDArray& x) { return reduce_sum(function(x)); })(a);
    EXPECT_EQ(value.e<double>(), reduce_sum(function(a)).e<double>());
    const NDArray change = reduce_sum(function(a + step) - function(a - step));
    EXPECT_NEAR((2 * reduce_sum(slope * step) / change).e<double>(), 1, 1e-7);
  }
}

void aDeterminantOutOfRangeStillHasCofactors() {
  for (const double entry : {1e-22, 1e20}) {
    const NDArray a = (ops::eye(2, {}, 0, FLOAT64) * entry).cast(FLOAT32);
    EXPECT_NEAR(slopeOf([](const NDArray& x) { return ops::matrix_determinant(x); }, a).e<double>(0) / entry, 1, 1e-6);
  }
}

void constantDerivativesAndEmptyResultsGiveZeros() {
  EXPECT_TRUE(holds(grad(grad([](const NDArray& x) { return x * 3; }))(1.0), {0}));
  const auto nothing = [](const NDArray& x) { return ops::tensordot(NDArrayFactory::zeros({0, 2}, FLOAT64), x, 1); };
  EXPECT_TRUE(holds(slopeOf(nothing, vectorOf({2.0, 3.0})), {0, 0}));
}

void writingRowByRowCostsNoMoreThanTheRows() {
  const NDArray x = NDArrayFactory::ones({100});
  const NDArray rows = NDArrayFactory::zeros({50, 100});
  Tape tape;
  tape.watch(x);
  std::vector<NDArray> parts(50);
  for (NDArray& part : parts) part = x * 2;
  parts.back() = probed(parts.back());
  for (int64_t i = 0; i < 50; ++i) rows.slice({i}).assign(parts[i]);
  const int64_t before = counters().liveBytes;
  tape.gradient(reduce_sum(rows), {x});
  EXPECT_LT(bytesAtProbe - before, 3 * 20000);
}

void aUsersOpMayGiveAView() {
  static const DeclarableOp& reversed = OpRegistry::add({
      .name = "test_reversed_gradient",
      .inputs = {{"x"}},
      .composite = [](const Context& call) { return call.input(0); },
      .gradient = {[](const Context&, Backward& flow) { flow.give(0, -flow.dOut(0)); }},
  });
  const auto function = [](const NDArray& x) { return reversed.evaluate({x})[0] * 3 + x; };
  EXPECT_TRUE(holds(slopeOf(function, vectorOf({2.0, 3.0})), {-2, -2}));
}

void aUsersOpDeclaresItsGradient() {
  static std::vector<bool> needed;
  static const DeclarableOp& op = OpRegistry::add({
      .name = "test_scaled_exp",
      .inputs = {{"x"}, {"y"}},
      .composite = [](const Context& call) { return ops::exp(call.input(0)) * call.input(1); },
      .gradient = {[](const Context& call, Backward& flow) {
        needed = {flow.needs(0), flow.needs(1)};
        flow.give(0, flow.dOut(0) * call.output(0));
      }},
  });
  const NDArray at = vectorOf({0.0, 0.0});
  EXPECT_TRUE(holds(slopeOf([](const NDArray& x) { return op.evaluate({x, counting({3, 2})})[0]; }, at), {6, 9}));
  EXPECT_EQ(needed, (std::vector{true, false}));
  EXPECT_ERROR(BAD_ARGUMENTS, "test_scaled_exp: it has no gradient with respect to y",
               slopeOf([](const NDArray& y) { return op.evaluate({1, y})[0]; }, at));
}

void aTapeKeepsOnlyWhatItNeedsAndFreesItGoingBack() {
  const NDArray x = NDArrayFactory::ones({1000});
  const int64_t before = counters().liveBytes;
  Tape tape;
  tape.watch(x);
  NDArray y = probed(x);
  for (int i = 0; i < 20; ++i) y = ops::tanh(y * 2 + 1);
  y = reduce_sum(y);
  EXPECT_EQ((counters().liveBytes - before) / 4000, 20);
  tape.gradient(y, {x});
  EXPECT_EQ((bytesAtProbe - before) / 4000, 1);
  EXPECT_LT(counters().liveBytes - before, 100);
}

void aLongChainNeedsNoStack() {
  const int steps = LaunchContext::current().isCpu() ? 100000 : 300;
  const auto chain = [&](NDArray x) {
    for (int i = 0; i < steps; ++i) x = -x;
    return x;
  };
  EXPECT_TRUE(holds(grad(chain)(1.0), {1}));
}

void misuseOfATapeIsNamed() {
  const NDArray x = vectorOf({2.0, 3.0});
  Tape tape;
  EXPECT_ERROR(BAD_DATA_TYPE, "watch: only floats and complex numbers have gradients, not int32",
               tape.watch(x.cast(INT32)));
  EXPECT_ERROR(BAD_INPUT, "overlaps itself", tape.watch(x.broadcastTo({2, 2})));
  tape.watch(x);
  const NDArray y = x * x;
  EXPECT_ERROR(BAD_SHAPE, "needs a seed", tape.gradient(y, {x}));
  EXPECT_ERROR(BAD_SHAPE, "seed [3] does not broadcast", tape.gradient(y, {x}, counting({3})));
  EXPECT_ERROR(BAD_INPUT, "source 1 is not an array that the tape watches", tape.gradient(y, {x, y}, 1));
  EXPECT_ERROR(BAD_INPUT, "not computed from a watched array", tape.gradient(ops::argmax(y).cast(FLOAT64), {x}));
  std::jthread([&] { EXPECT_ERROR(BAD_INPUT, "only by the thread that opened it", tape.gradient(y, {x}, 1)); }).join();
  tape.watch(y);
  const auto gradients = tape.gradient(y * y, {x, y}, vectorOf({1.0, 10.0}));
  EXPECT_TRUE(holds(gradients[0], {32, 1080}));
  EXPECT_TRUE(holds(gradients[1], {8, 180}));
  EXPECT_ERROR(BAD_INPUT, "the tape has ended", tape.gradient(y, {x}, 1));
  EXPECT_TRUE(holds(x += 1, {3, 4}));
}

void theClassifierLearnsItsSpirals() {
  const classifier::Data data = classifier::drawSpirals(60, 1);
  const auto parameters = classifier::train(data, 16, LaunchContext::current().isCpu() ? 400 : 60);
  EXPECT_GT(classifier::accuracy(parameters, data), LaunchContext::current().isCpu() ? 0.95 : 0.6);
}

}  // namespace

std::vector<Case> tapeCases() {
  return {TND_CASE(derivativesOfLgammaAreThePolygammas),
          TND_CASE(eachArgumentIsAVariableOfItsOwn),
          TND_CASE(everyViewOfWatchedMemoryIsFollowed),
          TND_CASE(writesIntoResultsAreRecorded),
          TND_CASE(aWatchedArrayIsNotWritten),
          TND_CASE(aChangeAfterSavingIsAnError),
          TND_CASE(exposedMemoryIsSavedAsACopy),
          TND_CASE(onlyAnOpOnThePathNeedsAGradient),
          TND_CASE(pausesAndStopGradientMakeConstants),
          TND_CASE(tiesAndKinksAreAsDocumented),
          TND_CASE(anOutputOfAnotherDtypeLeavesTheGradientAlone),
          TND_CASE(float16GradientsDoNotOverflowOnTheWay),
          TND_CASE(pseudoInversesAtTheirCutOff),
          TND_CASE(aDeterminantOutOfRangeStillHasCofactors),
          TND_CASE(constantDerivativesAndEmptyResultsGiveZeros),
          TND_CASE(writingRowByRowCostsNoMoreThanTheRows),
          TND_CASE(aUsersOpMayGiveAView),
          TND_CASE(aUsersOpDeclaresItsGradient),
          TND_CASE(aTapeKeepsOnlyWhatItNeedsAndFreesItGoingBack),
          TND_CASE(aLongChainNeedsNoStack),
          TND_CASE(misuseOfATapeIsNamed),
          TND_CASE(theClassifierLearnsItsSpirals)};
}

}  // namespace tandem::testing
