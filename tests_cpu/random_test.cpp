// The distributions of the random ops. The seeds are fixed, and each bound fails a true sample once in a million.
#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/philox.h"

namespace tandem::testing {
namespace {

using enum DataType;
constexpr int64_t kDraws = 200000;

double normalBelow(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

// Kolmogorov and Smirnov's test, which for a discrete law is conservative. `below` is P(X <= x), and `step` the gap
// between a discrete law's values.
::testing::AssertionResult follows(const NDArray& draws, const std::function<double(double)>& below, double step = 0) {
  std::vector<double> x = draws.toVector<double>();
  std::ranges::sort(x);
  const auto n = static_cast<double>(x.size());
  double distance = 0;
  for (auto first = x.begin(); first != x.end();) {
    const auto last = std::upper_bound(first, x.end(), *first);
    distance = std::max({distance, std::abs(below(*first) - static_cast<double>(last - x.begin()) / n),
                         std::abs(below(*first - step) - static_cast<double>(first - x.begin()) / n)});
    first = last;
  }
  return distance * std::sqrt(n) < 2.7 ? ::testing::AssertionSuccess()
                                       : ::testing::AssertionFailure() << "distance " << distance;
}

TEST(Random, TheReferencePhiloxHasThePublishedAnswers) {
  EXPECT_EQ(philox(0, 0, 0), (std::array<uint64_t, 2>{0xe169c58d6627e8d5, 0x9b00dbd8bc57ac4c}));
  EXPECT_EQ(philox(~0UL, ~0UL, ~0UL), (std::array<uint64_t, 2>{0x41c83b0e408f276d, 0x6d5451fda20bc7c6}));
}

TEST(Random, ContinuousDrawsFollowTheirLaws) {
  Generator random(1);
  for (const DataType type : {FLOAT32, FLOAT64}) {
    EXPECT_TRUE(
        follows(ops::random_uniform(random.next(), -1, 3, {kDraws}, type), [](double x) { return (x + 1) / 4; }));
    EXPECT_TRUE(follows(ops::random_normal(random.next(), 5, 2, {kDraws}, type),
                        [](double x) { return normalBelow((x - 5) / 2); }));
    for (const double alpha : {0.2, 1.0, 2.5, 300.0}) {
      EXPECT_TRUE(follows(ops::random_gamma(random.next(), alpha, 3, {kDraws}, type), [&](double x) {
        return boost::math::gamma_p(alpha, x / 3);
      })) << alpha;
    }
  }
  EXPECT_FALSE(follows(ops::random_normal(random.next(), 0, 1.05, {kDraws}), normalBelow));
  // 253 of 4 million are expected beyond four deviations.
  EXPECT_NEAR(
      ops::count_nonzero(ops::greater(ops::abs(ops::random_normal(random.next(), 0, 1, {4000000})), 4)).e<double>(),
      253, 80);
}

TEST(Random, DiscreteDrawsFollowTheirLaws) {
  Generator random(2);
  EXPECT_TRUE(follows(
      ops::random_bernoulli(random.next(), 0.3, {kDraws}), [](double x) { return x < 0   ? 0
                                                                                 : x < 1 ? 0.7
                                                                                         : 1; }, 1));
  EXPECT_TRUE(
      follows(ops::random_integers(random.next(), -3, 4, {kDraws}, INT8), [](double x) { return (x + 4) / 7; }, 1));
  EXPECT_TRUE(follows(ops::random_integers(random.next(), 0, uint64_t{3} << 62, {kDraws}, UINT64),
                      [](double x) { return x / 0x3p62; }));
  for (const double rate : {0.5, 9.9, 10.0, 47.0, 1e4}) {
    EXPECT_TRUE(follows(
        ops::random_poisson(random.next(), rate, {kDraws}),
        [&](double k) { return k < 0 ? 0 : boost::math::gamma_q(k + 1, rate); }, 1))
        << rate;
  }
  EXPECT_TRUE(follows(ops::random_poisson(random.next(), 1e15, {kDraws}),
                      [](double k) { return normalBelow((k - 1e15) / std::sqrt(1e15)); }));
  const NDArray categories =
      ops::random_categorical(random.next(), ops::log(vectorOf({1.0, 0.0, 3.0, 4.0})) + 900, {kDraws});
  EXPECT_TRUE(follows(categories, [](double k) { return k < 0 ? 0 : k < 2 ? 0.125 : k < 3 ? 0.5 : 1; }, 1));
  EXPECT_EQ(ops::bincount(categories).e<int>(1), 0);
}

TEST(Random, EveryOrderIsAsLikely) {
  Generator random(3);
  std::vector<int64_t> ranks;
  for (int trial = 0; trial < 12000; ++trial) {
    std::vector<int> order = ops::random_permutation(random.next(), 4).toVector<int>();
    ranks.push_back(0);
    while (std::ranges::prev_permutation(order).found) ++ranks.back();
  }
  EXPECT_TRUE(follows(vectorOf(ranks), [](double rank) { return (rank + 1) / 24; }, 1));
}

TEST(Random, NeighbouringElementsCountersAndSplitsAreIndependent) {
  Generator random(4);
  Generator child = random.split();
  const auto draw = [](Draw which) { return ops::random_normal(which, 0, 1, {kDraws}, FLOAT64); };
  const NDArray x = draw({4, 1});
  EXPECT_TRUE(identical(draw(random.next()), x));
  for (const NDArray& y :
       {ops::roll(x, 1), draw(random.next()), draw({5, 1}), draw(child.next()), draw(child.next())}) {
    EXPECT_TRUE(follows((x + y) / std::sqrt(2.0), normalBelow));
  }
}

TEST(Random, AUniformDrawNeverRoundsUpToHigh) {
  for (const DataType type : kFloatTypes) {
    const NDArray high = ops::nextafter(NDArrayFactory::ones({}, type), 2);
    EXPECT_TRUE(holds(ops::reduce_max(ops::random_uniform({5, 0}, 1, high, {1000}, type)), {1}));
    EXPECT_LT(ops::reduce_max(ops::random_uniform({5, 0}, 0, 1, {100000}, type)).e<double>(), 1);
  }
}

}  // namespace
}  // namespace tandem::testing
