// Loops, batching and derivatives of functions.
#include <algorithm>
#include <cmath>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/compiled.h"
#include "tests_cpu/support/records.h"

namespace tandem::testing {
namespace {

using enum DataType;

NDArray wavy(const Shape& extents, int first = 0) { return ops::sin(counting(extents, FLOAT64, first)); }

::testing::AssertionResult areClose(const Arrays& got, const Arrays& wanted) {
  for (size_t i = 0; i < wanted.size() && got.size() == wanted.size(); ++i) {
    if (!got[i].isSameShape(wanted[i]) || got[i].dataType() != wanted[i].dataType() ||
        !ops::allclose(got[i], wanted[i], 1e-9, 1e-12, true).e<bool>())
      return ::testing::AssertionFailure() << "result " << i << " is\n" << got[i] << "\nand not\n" << wanted[i];
  }
  return ::testing::AssertionResult(got.size() == wanted.size());
}

Arrays mappedByLoop(const ArrayFunction& function, const Arrays& batches) {
  std::vector<Arrays> parts;
  for (int64_t member = 0; member < batches[0].sizeAt(0); ++member) {
    Arrays slices;
    for (const NDArray& batch : batches) slices.push_back(batch[member]);
    const Arrays results = function(slices);
    parts.resize(results.size());
    for (size_t i = 0; i < results.size(); ++i) parts[i].push_back(results[i]);
  }
  Arrays stacked;
  for (const Arrays& part : parts) stacked.push_back(ops::stack(part));
  return stacked;
}

// A recurrent layer, with its weights captured.
struct Recurrence {
  Arrays step(const Arrays& given) const {
    const NDArray next = ops::tanh(ops::matmul(weights, given[0]) + given[1]);
    return {next, next.square().sum()};
  }
  NDArray lossByScan(const NDArray& start, const NDArray& xs, bool reverse) const {
    const Arrays results = scan([&](const Arrays& given) { return step(given); }, {start}, {xs}, -1, reverse);
    return results[0].sum() + (results[1] * counting({xs.sizeAt(0)})).sum();
  }
  NDArray lossByLoop(NDArray state, const NDArray& xs, bool reverse) const {
    NDArray total = 0.0;
    for (int64_t count = 0; count < xs.sizeAt(0); ++count) {
      const int64_t at = reverse ? xs.sizeAt(0) - 1 - count : count;
      const Arrays results = step({state, xs[at]});
      state = results[0];
      total = total + results[1] * at;
    }
    return state.sum() + total;
  }

  NDArray weights;
};

TEST(Scan, GivesThePlainLoopsResultsAndDerivatives) {
  const Arrays at{wavy({3, 3}), wavy({3}, 1), wavy({5, 3}, 2)};
  for (const bool reverse : {false, true}) {
    const auto byScan = [&](const Arrays& x) { return Arrays{Recurrence{x[0]}.lossByScan(x[1], x[2], reverse)}; };
    const auto byLoop = [&](const Arrays& x) { return Arrays{Recurrence{x[0]}.lossByLoop(x[1], x[2], reverse)}; };
    EXPECT_TRUE(areClose(byScan(at), byLoop(at)));
    EXPECT_TRUE(areClose(jacobian(byScan, at), jacobian(byLoop, at)));
    EXPECT_TRUE(areClose(hessian(byScan, at), hessian(byLoop, at)));
  }
}

TEST(Scan, StaysOneStepOfACompiledFunctionWithTheEagerBits) {
  int runs = 0;
  const auto f = grad([&](const Arrays& x) { return ++runs, Recurrence{x[0]}.lossByScan(x[1], x[2], false); });
  const auto compiled = compile(f);
  for (int call = 0; call < 3; ++call) {
    const Arrays at{wavy({3, 3}, call), wavy({3}), wavy({200, 3})};
    const Arrays got = compiled(at);
    for (size_t i = 0; const NDArray& wanted : f(at)) EXPECT_TRUE(identical(got[i++], wanted));
  }
  EXPECT_EQ(runs, 4);
  EXPECT_LT(std::ranges::count(compiled.explain(), '\n'), 20) << compiled.explain();
}

TEST(Scan, UpdatesWhatItCarriesInPlaceButNotTheCallersArray) {
  const NDArray table = NDArrayFactory::zeros({4}, FLOAT32);
  const auto fill = [](const NDArray& i, const Arrays& carried) {
    return Arrays{carried[0].put({i}, i * i), carried[1] + carried[0].sum()};
  };
  const Arrays results = foriLoop(1, 4, fill, {table, 0});
  EXPECT_TRUE(holds(results[0], {0, 1, 4, 9}));
  EXPECT_TRUE(identical(results[1], NDArrayFactory::scalar(20.0F)));
  EXPECT_TRUE(holds(table, {0, 0, 0, 0}));
  EXPECT_TRUE(holds(foriLoop(4, 1, fill, {table + 1, 7})[0], {1, 1, 1, 1}));
}

TEST(Scan, DrawsAnewInEachStepAndGivesTheGradientTheSameDraws) {
  Generator own(3);
  Generator plain(3);
  const auto noisy = [](Generator& random, const NDArray& x) {
    return ops::dropout(random.next(), x, 0.2) + ops::random_normal(random.next(), 0, 1, {8}, FLOAT64);
  };
  const auto compiled = compile(grad([&](const NDArray& x) {
    return scan([&](const Arrays& given) { return Arrays{noisy(own, given[0])}; }, {x}, {}, 3)[0].square().sum();
  }));
  const auto byLoop =
      grad([&](const NDArray& x) { return noisy(plain, noisy(plain, noisy(plain, x))).square().sum(); });
  for (int call = 0; call < 3; ++call) EXPECT_TRUE(areClose({compiled(wavy({8}))}, {byLoop(wavy({8}))}));
  EXPECT_EQ(countIn(compiled.explain(), "replayed"), 2) << compiled.explain();
}

TEST(Scan, RefusesWhatItCannotRepeat) {
  const NDArray x = counting({3});
  EXPECT_ERROR(BAD_SHAPE, "goes in as float64 [3], but comes out as float64 []",
               scan([](const Arrays& c) { return Arrays{c[0].sum()}; }, {x}, {}, 2));
  EXPECT_ERROR(BAD_OUTPUT, "scan: the function writes into a captured array",
               scan([&](const Arrays& c) { return x += 1, c; }, {x}, {}, 2));
  EXPECT_ERROR(BAD_SHAPE, "differ in their first axis",
               scan([](const Arrays& c) { return c; }, {}, {x, counting({4})}));
  EXPECT_ERROR(BAD_ARGUMENTS, "a length", scan([](const Arrays& c) { return c; }, {x}, {}));
  EXPECT_TRUE(holds(x, {0, 1, 2}));
}

// Each input in turn is the batch, and then all are.
TEST(Vmap, GivesEveryOpAndItsGradientAsALoopWould) {
  for (const OpRecord& record : opRecords()) {
    if (!record.types.contains(FLOAT64) || OpRegistry::get(record.name).declaration().valueDependentShape) continue;
    Random random(1);
    const std::vector<OpCall> calls = record.calls({3, 4}, FLOAT64, random);
    for (const OpCall& call : std::span(calls).first(std::min<size_t>(calls.size(), 6))) {
      for (size_t chosen = 0; chosen <= std::min<size_t>(call.inputs.size(), 3); ++chosen) {
        SCOPED_TRACE(record.name + ' ' + describe(call) + " over input " + std::to_string(chosen));
        std::vector<size_t> places;
        Arrays batches;
        for (size_t i = 0; i < call.inputs.size(); ++i) {
          const NDArray& x = call.inputs[i];
          if (x.isWeakScalar() || (chosen != 0 && chosen != i + 1)) continue;
          places.push_back(i);
          batches.push_back(ops::stack({x, isInexact(x.dataType()) ? x * 0.75 : x}));
        }
        const ArrayFunction op = [&](const Arrays& slices) {
          OpCall own = call;
          for (size_t k = 0; k < places.size(); ++k) own.inputs[places[k]] = slices[k];
          return record.evaluate(own);
        };
        const ArrayFunction gradient = [&](const Arrays& slices) {
          const auto [results, pullback] = vjp(op, slices);
          return pullback(results);
        };
        for (const ArrayFunction* function : {&op, &gradient}) {
          Arrays wanted;
          try {
            if (!batches.empty()) wanted = mappedByLoop(*function, batches);
          } catch (const Error&) {
            continue;  // It has no such gradient, or the values do not suit it.
          }
          if (wanted.empty()) continue;
          try {
            EXPECT_TRUE(areClose(vmap(*function, batches), wanted));
          } catch (const Error& error) {
            // The manual names these. Their gradients depend on what the op read on the host.
            const bool readsAnInput = record.name.ends_with("quantile") || record.name.ends_with("percentile") ||
                                      record.name == "histogram_bin_edges" || record.name == "boolean_mask_assign";
            EXPECT_TRUE(readsAnInput && function == &gradient) << error.what();
          }
        }
      }
    }
  }
}

TEST(Vmap, GivesEachExamplesGradientWithNoLoop) {
  const Arrays weights{wavy({6, 4}), wavy({6}), wavy({3, 6})};
  const auto perExample = [&](const Arrays& example) {
    return grad([&](const Arrays& w) {
      return ops::cross_entropy(ops::matmul(w[2], ops::linear(example[0], w[0], w[1], {}, "gelu")), example[1]);
    })(weights);
  };
  const auto opsFor = [&](int64_t batch) {
    const Arrays batches{wavy({batch, 4}), ops::range(batch) % 3};
    Profile profile;
    const Arrays got = vmap(perExample, batches);
    profile.stop();
    EXPECT_TRUE(areClose(got, mappedByLoop(perExample, batches)));
    int64_t calls = 0;
    for (const Profile::Row& row : profile.rows()) calls += row.calls;
    return calls;
  };
  EXPECT_EQ(opsFor(50), opsFor(5));
}

TEST(Vmap, ComposesWithItselfWithGradientsAndWithCompile) {
  const NDArray shared = wavy({3});
  const ArrayFunction f = [&](const Arrays& x) {
    const NDArray sums = NDArrayFactory::zeros({2, 3}, FLOAT64);
    sums[0] += x[0] * shared;
    return Arrays{sums.transpose().max({1}) * ops::stop_gradient(x[0]), shared * 2};
  };
  const ArrayFunction twice = [&](const Arrays& x) { return vmap([&](const Arrays& y) { return vmap(f, y); }, x); };
  const ArrayFunction looped = [&](const Arrays& x) {
    return mappedByLoop([&](const Arrays& y) { return mappedByLoop(f, y); }, x);
  };
  const auto compiled = compile(twice);
  for (int call = 0; call < 3; ++call) {
    const Arrays at{wavy({2, 4, 3}, call)};
    EXPECT_TRUE(areClose(compiled(at), looped(at)));
    EXPECT_TRUE(areClose(jacobian(twice, at), jacobian(looped, at)));
  }
  EXPECT_EQ(countIn(compiled.explain(), "replayed"), 2) << compiled.explain();
  EXPECT_EQ(vmap(f, {wavy({0, 3})})[0].shape(), (Shape{0, 3}));
}

TEST(Vmap, RefusesWhatDiffersFromALoop) {
  const NDArray x = counting({2, 3});
  Generator random(0);
  EXPECT_ERROR(BAD_INPUT, "draws from a Generator",
               vmap([&](const Arrays& y) { return Arrays{ops::dropout(random.next(), y[0])}; }, {x}));
  EXPECT_ERROR(BAD_OUTPUT, "writes into argument 0", vmap([](const Arrays& y) { return Arrays{y[0] += 1}; }, {x}));
  EXPECT_ERROR(BAD_INPUT, "depends on values", vmap([](const Arrays& y) { return Arrays{y[0][y[0] > 1]}; }, {x}));
  EXPECT_ERROR(BAD_INPUT, "vmap: the function reads",
               vmap([](const Arrays& y) { return Arrays{y[0] * y[0].e<double>(0)}; }, {x}));
  EXPECT_EQ(random.state().counter, 0);
}

// f(x, y) = (x0 x1 y, x1^2, sin y)
Arrays threeResults(const Arrays& at) {
  return {ops::stack({at[0][0] * at[0][1] * at[1], at[0][1].square()}), ops::sin(at[1])};
}

TEST(Derivatives, OfAFunctionAreThoseWorkedOutByHand) {
  const Arrays at{vectorOf<double>({2, 3}), NDArrayFactory::scalar(0.0) + 5};
  const auto [results, pullback] = vjp(threeResults, at);
  EXPECT_TRUE(holds(results[0], {30, 9}));
  EXPECT_TRUE(holds(pullback({vectorOf<double>({1, 0}), 0})[0], {15, 10}));
  EXPECT_TRUE(holds(pullback({vectorOf<double>({1, 1}), 0})[0], {15, 16}));
  EXPECT_ERROR(BAD_SHAPE, "vjp: array 0 must have shape [2]", pullback({1, 0}));

  const Arrays tangents = jvp(threeResults, at, {vectorOf<double>({1, -1}), 2}).second;
  EXPECT_TRUE(holds(tangents[0], {17, -6}));
  EXPECT_TRUE(isNear(tangents[1], {2 * std::cos(5.0)}, 1e-15));

  const Arrays blocks = jacobian(threeResults, at);
  EXPECT_TRUE(holds(blocks[0], {15, 10, 0, 6}));
  EXPECT_TRUE(holds(blocks[1], {6, 0}));
  EXPECT_TRUE(holds(ops::abs(hessian(threeResults, at)[0]), {0, 5, 5, 0, 0, 0, 0, 2}));
}

TEST(Derivatives, OfManyResultsOfFewArgumentsTakeLittleMemory) {
  const NDArray times = ops::range(300000).cast(FLOAT64);
  const NDArray slopes =
      jacobian([&](const Arrays& p) { return Arrays{p[0][0] * times + p[0][1]}; }, {counting({2})})[0];
  EXPECT_EQ(slopes.shape(), (Shape{300000, 2}));
  EXPECT_TRUE(holds(slopes[-1], {299999, 1}));
}

TEST(Derivatives, CompileWithTheEagerBits) {
  const auto f = [](const Arrays& at) {
    Arrays all = hessian(threeResults, at);
    all.push_back(jvp(threeResults, at, at).second[0]);
    return all;
  };
  const auto compiled = compile(f);
  for (int call = 0; call < 3; ++call) {
    const Arrays at{wavy({2}, call), wavy({}, call + 1)};
    const Arrays got = compiled(at);
    for (size_t i = 0; const NDArray& wanted : f(at)) EXPECT_TRUE(identical(got[i++], wanted));
  }
  EXPECT_EQ(countIn(compiled.explain(), "replayed"), 2) << compiled.explain();
}

}  // namespace
}  // namespace tandem::testing
