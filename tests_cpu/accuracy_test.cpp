// Seeded samples against the oracle, on every instruction set. Each test prints the largest error that it saw.
// TANDEM_TEST_SAMPLES multiplies the sample sizes.
#include <bit>
#include <cmath>
#include <cstdio>
#include <random>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/functions.h"
#include "tests_cpu/support/samples.h"

namespace tandem::testing {
namespace {

using enum DataType;
using enum Function;
using Values = std::vector<double>;

constexpr double kDigammaRoot = 1.4616321449683623;

class SampledAccuracy : public ::testing::Test {
 protected:
  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }

  Values uniformIn(double low, double high, int count) {
    Values values(scaledCount(count));
    for (double& value : values) value = uniform(low, high);
    return values;
  }

  // center +- 2^e, with e uniform; a center of 0 gives only positive values.
  Values around(double center, double lowestExponent, double highestExponent, int count) {
    Values values = uniformIn(lowestExponent, highestExponent, count);
    for (double& value : values) value = center + std::exp2(value) * (center != 0 && uniform(0, 1) < 0.5 ? -1 : 1);
    return values;
  }

  static Values joined(std::initializer_list<Values> parts, double sign = 1) {
    Values all;
    for (const Values& part : parts) {
      for (const double value : part) all.push_back(sign * value);
    }
    return all;
  }

  Values positives() {
    return joined({uniformIn(0, 6, 60000), uniformIn(0, 100, 20000), around(0, -12, 30, 20000),
                   around(0, -1074, 1024, 10000), around(1, -53, -1, 5000), around(2, -52, -1, 5000),
                   around(kDigammaRoot, -52, -1, 10000)});
  }

  Values negatives() {
    return joined(
        {uniformIn(0, 6, 50000), uniformIn(0, 100, 20000), around(0, -12, 50, 20000), around(0, -1074, 0, 5000),
         around(1, -50, -1, 3000), around(7, -48, -1, 3000), around(4096, -38, -1, 3000), around(2.5, -50, -2, 3000)},
        -1);
  }

  // Computes the array on each instruction set, checks that the bits are the same, and gives it.
  static Values onEveryTarget(const std::function<NDArray()>& compute) {
    NDArray first;
    forEachSimdTarget([&] {
      const NDArray result = compute();
      if (first.isEmpty()) first = result;
      EXPECT_TRUE(identical(result, first));
    });
    return first.toVector<double>();
  }

  void note(double error, const std::string& where) {
    if (error <= worst_) return;
    worst_ = error;
    worstAt_ = where;
  }

  void expectWorstAtMost(double bound, const std::string& what) {
    std::printf("ULP  %-34s %.3f\n", what.c_str(), worst_);
    EXPECT_LE(worst_, bound) << what << " at " << worstAt_;
    worst_ = 0;
  }

  static std::string hex(double value) { return (std::ostringstream() << std::hexfloat << value).str(); }

  // The fast oracle finds the suspects, and the 50-digit one judges them.
  void check(Function function, DataType type, const Values& sample, double bound, const char* range,
             long double (*scaleAt)(double) = nullptr) {
    const NDArray x = vectorOf(sample).cast(type);
    const Values arguments = x.toVector<double>();
    const Values got = onEveryTarget([&] { return evaluate(function, x); });
    for (size_t i = 0; i < got.size(); ++i) {
      const long double scale = scaleAt != nullptr ? scaleAt(arguments[i]) : 0;
      const long double estimate = quick(function, arguments[i]);
      double error = ulpError(got[i], estimate, type, scale);
      if (error < worst_ - 0.02 && i % 1000 != 0) continue;
      if (std::isnormal(estimate) && std::isnormal(arguments[i]))
        error = ulpError(got[i], exact(function, arguments[i]), type, scale);
      note(error, hex(arguments[i]));
    }
    expectWorstAtMost(bound, std::string(functionName(function)) + " " + range + " " + std::string(nameOf(type)));
  }

  std::mt19937_64 random_{20261225};
  double worst_ = 0;
  std::string worstAt_;
};

TEST_F(SampledAccuracy, Exp) {
  check(EXP, FLOAT32, joined({uniformIn(-110, 95, 100000), around(0, -30, 1, 10000)}), 1, "");
  check(EXP, FLOAT64, joined({uniformIn(-750, 715, 100000), uniformIn(-2, 2, 50000), around(0, -60, 1, 10000)}), 1, "");
}

TEST_F(SampledAccuracy, Log) {
  for (const DataType type : {FLOAT32, FLOAT64}) check(LOG, type, positives(), 1, "");
}

TEST_F(SampledAccuracy, DigammaOfPositives) {
  check(DIGAMMA, FLOAT32, positives(), 1, "x>0");
  check(DIGAMMA, FLOAT64, positives(), 2, "x>0");
}

TEST_F(SampledAccuracy, DigammaOfNegatives) {
  check(DIGAMMA, FLOAT32,
        joined({negatives(), around(-0.5040830082644554, -25, -3, 5000), around(-1.5734984731623904, -23, -3, 5000)}),
        1, "x<0");
  check(DIGAMMA, FLOAT64, negatives(), 4, "x<0");
}

// There is a root between any two poles. Its nearest doubles lose the most digits.
TEST_F(SampledAccuracy, DigammaNearItsNegativeRoots) {
  Values sample;
  for (const double exponent : joined({uniformIn(0, 8, 100), uniformIn(8, 50, 100)})) {
    double low = -std::floor(std::exp2(exponent));
    double high = low + 1;
    for (double middle = low + 0.5; middle != low && middle != high; middle = (low + high) / 2)
      (quick(DIGAMMA, middle) < 0 ? low : high) = middle;
    for (const double x : {low, high, low - std::exp2(uniform(-50, -5)), high + std::exp2(uniform(-50, -5))}) {
      if (x != std::rint(x)) sample.push_back(x);
    }
  }
  const Values got = onEveryTarget([&] { return ops::digamma(vectorOf(sample)); });
  for (size_t i = 0; i < got.size(); ++i) note(ulpError(got[i], exact(DIGAMMA, sample[i]), FLOAT64), hex(sample[i]));
  expectWorstAtMost(4, "digamma at negative roots float64");
}

TEST_F(SampledAccuracy, Trigamma) {
  check(TRIGAMMA, FLOAT32, joined({positives(), negatives()}), 1, "");
  check(TRIGAMMA, FLOAT64, joined({positives(), negatives()}), 4, "");
}

TEST_F(SampledAccuracy, LgammaOfPositives) {
  check(LGAMMA, FLOAT32, positives(), 1, "x>0");
  // Below 3 the fitted ratio has its largest rounding errors.
  check(LGAMMA, FLOAT64, joined({positives(), uniformIn(2, 3, 50000), {0x1.5aab430176deap+1}}), 3, "x>0");
}

TEST_F(SampledAccuracy, LgammaOfNegatives) {
  check(LGAMMA, FLOAT32, joined({negatives(), around(-2.4570247382208006, -22, -3, 5000)}), 1, "x<0");
  check(LGAMMA, FLOAT64, negatives(), 4, "x<0", [](double x) { return std::max(1.0L, quick(LGAMMA, -x)); });
}

TEST_F(SampledAccuracy, SixteenBitFloatsOnEveryInput) {
  std::vector<uint16_t> patterns(1 << 16);
  std::iota(patterns.begin(), patterns.end(), 0);
  for (const DataType type : {FLOAT16, BFLOAT16}) {
    const NDArray x(DataBuffer::wrap(patterns.data(), 2 << 16), ShapeInfo(type, {1 << 16}));
    // Rounding a float32 that is within 1 ULP adds at most 2^-13 of a float16's.
    for (const Function function : kFunctions) check(function, type, x.toVector<double>(), 0.5 + 0x1p-13, "");
  }
}

TEST_F(SampledAccuracy, PolygammaOfHigherOrders) {
  for (const DataType type : {FLOAT32, FLOAT64}) {
    for (const double sign : {1, -1}) {
      for (const int n : {2, 3, 4, 7, 12, 18, 19, 30, 100, 171, 400}) {
        Values sample = joined({uniformIn(0, 4, 15), uniformIn(0, 2.0 * n + 20, 30), around(n / 2.718, -4, 2, 10),
                                around(0.5, -30, -2, 5)},
                               sign);
        if (sign > 0) sample = joined({sample, around(0, -40, 120, 15)});
        const NDArray x = vectorOf(sample).cast(type);
        const Values got = onEveryTarget([&] { return ops::polygamma(n, x); });
        for (size_t i = 0; i < got.size(); ++i) {
          const auto at = x.e<double>(i);
          if (at <= 0 && at == std::rint(at)) continue;
          const bool cancels = at < 0 && n % 2 == 0 && type == FLOAT64;
          const long double pole =
              cancels ? std::tgamma(n + 1.0L) / std::pow(std::abs(at - std::rint(at)), n + 1.0L) : 0;
          note(ulpError(got[i], exactPolygamma(n, at), type, pole), std::to_string(n) + ", " + hex(at));
        }
      }
      expectWorstAtMost(type == FLOAT32 ? 1 : 8,
                        std::string("polygamma n>=2 x") + (sign > 0 ? ">0 " : "<0 ") + std::string(nameOf(type)));
    }
  }
}

TEST_F(SampledAccuracy, Logspace) {
  for (const DataType type : kFloatTypes) {
    for (int trial = 0; trial < scaledCount(40); ++trial) {
      const double base = trial % 4 == 0   ? 10
                          : trial % 4 == 1 ? 1 + std::exp2(uniform(-50, 0))
                                           : std::exp2(uniform(-20, 20));
      // The widest of these run from underflow to overflow.
      const double reach = (type == FLOAT64   ? 1200
                            : type == FLOAT16 ? 28
                                              : 160) /
                           std::log2(base) * (trial % 3 == 0 ? 1 : 0.1);
      const double start = uniform(-reach, reach);
      const double stop = uniform(-reach, reach);
      const auto num = static_cast<int64_t>(std::exp2(trial == 0 ? 20.1 : uniform(0, 16)));
      const Values got = onEveryTarget([&] { return ops::logspace(start, stop, num, base, type); });
      for (int probe = 0; probe < 40; ++probe) {
        const int64_t i = probe < 2 ? probe * (num - 1) : static_cast<int64_t>(random_() % num);
        note(ulpError(got[i], exactLogspace(start, stop, num, base, i), type), "trial " + std::to_string(trial));
      }
    }
    expectWorstAtMost(1, "logspace " + std::string(nameOf(type)));
  }
}

TEST_F(SampledAccuracy, IntegerLogspaceIsTheTruncatedExactValue) {
  for (int trial = 0; trial < scaledCount(30); ++trial) {
    const double base = trial % 2 == 0 ? 2 + trial : uniform(1.5, 20);
    const double stop = std::floor(62.9 / std::log2(base));
    const auto num = static_cast<int64_t>(stop) * (1 + trial % 5) + 1;
    forEachSimdTarget([&] {
      const NDArray got = ops::logspace(0, stop, num, base, INT64);
      for (int64_t i = 0; i < num; ++i)
        ASSERT_EQ(got.e<int64_t>(i), exactTruncatedLogspace(0, stop, num, base, i)) << base << " " << i;
    });
  }
}

// The exact sums over the axes on which `target` has extent 1, by Kahan's method in long double.
std::vector<long double> exactSums(const NDArray& values, const NDArray& factors, const Shape& target) {
  const std::vector<long double> a = elementsOf(values);
  const std::vector<long double> b = elementsOf(factors.broadcastTo(values.shape()));
  const NDArray places = counting(target);
  const std::vector<long double> place = elementsOf(places.broadcastTo(values.shape()));
  std::vector<long double> sums(places.lengthOf());
  std::vector<long double> lost(places.lengthOf());
  for (size_t i = 0; i < a.size(); ++i) {
    const auto at = static_cast<size_t>(place[i]);
    const long double term = a[i] * b[i] - lost[at];
    const long double sum = sums[at] + term;
    lost[at] = (sum - sums[at]) - term;
    sums[at] = sum;
  }
  return sums;
}

TEST_F(SampledAccuracy, SumsOfSameSignedData) {
  const std::vector<std::pair<Shape, Shape>> cases{
      {{400003}, {1}},          {{700, 601}, {1, 601}},   {{700, 601}, {700, 1}},          {{100003, 3}, {1, 3}},
      {{40000, 9}, {40000, 1}}, {{8, 40000}, {1, 40000}}, {{40, 7, 33, 31}, {1, 7, 1, 1}}, {{2000, 128}, {2000, 1}}};
  for (const DataType type : {FLOAT32, FLOAT64}) {
    for (const bool products : {false, true}) {
      for (const auto& [extents, target] : cases) {
        // Equal terms make rounding errors pile up in one direction, and spread ones vary them.
        for (const double spread : {0.0, 1.0, 20.0}) {
          const auto draw = [&] {
            Values values(ShapeInfo(type, extents).length());
            for (double& value : values) value = 0.1 * std::exp2(uniform(0, spread));
            return vectorOf(values).cast(type).reshape(extents);
          };
          const NDArray values = draw();
          const NDArray factors = products ? draw() : NDArrayFactory::ones({}, type);
          std::vector<int64_t> axes;
          for (size_t axis = 0; axis < target.size(); ++axis) {
            if (target[axis] == 1) axes.push_back(static_cast<int64_t>(axis));
          }
          const Values got = onEveryTarget([&] {
            return products ? ops::multiply_bp(factors, NDArrayFactory::ones(target, type), values).second
                            : ops::reduce_sum(values, axes);
          });
          const std::vector<long double> wanted = exactSums(values, factors, target);
          for (size_t i = 0; i < got.size(); ++i)
            note(ulpError(got[i], wanted[i], type), ::testing::PrintToString(extents));
        }
      }
      expectWorstAtMost(type == FLOAT32 ? 2 : 4,
                        (products ? "multiply_bp " : "reduce_sum ") + std::string(nameOf(type)));
    }
  }
}

}  // namespace
}  // namespace tandem::testing
