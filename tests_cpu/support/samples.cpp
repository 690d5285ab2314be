#include "tests_cpu/support/samples.h"

#include <cmath>
#include <cstdlib>

namespace tandem::testing {
namespace {

double uniform(double low, double high, Random& random) { return std::uniform_real_distribution(low, high)(random); }

double anySign(Random& random) { return below(random, 2) == 0 ? -1 : 1; }

// Powers of two beyond this are out of range.
double reachOf(DataType type) { return type == DataType::FLOAT64 ? 1075 : type == DataType::FLOAT16 ? 25 : 150; }

double rounded(double x, DataType type) { return NDArrayFactory::scalar(x).cast(type).e<double>(); }

double parameter(DataType type, Random& random) {
  constexpr double kReaches[] = {2, 6, 12, 30, 83};
  const double reach = std::min(kReaches[below(random, 5)], type == DataType::FLOAT16 ? 15.9 : 83);
  const double value = std::exp2(uniform(-reach, reach, random));
  return rounded(below(random, 8) == 0 ? std::ceil(2 * value) / 2 : value, type);
}

// A distance from the mode in log(x) or logit(x), where the density is about a Gaussian with exponential tails.
double distance(double deviation, DataType type, Random& random) {
  if (below(random, 6) == 0) return uniform(-0.69, 0.69, random) * reachOf(type);
  const double deviations = below(random, 2) == 0 ? uniform(-4, 4, random) : uniform(-40, 40, random);
  return deviations * std::min(deviation, 1.0);
}

double probability(DataType type, Random& random) {
  const int64_t kind = below(random, 4);
  if (kind == 0) return 1 - std::exp2(uniform(-std::min(reachOf(type) / 6, 53.0), 0, random));
  return kind == 1 ? uniform(0, 1, random) : std::exp2(uniform(kind == 2 ? -20 : -reachOf(type), 0, random));
}

}  // namespace

double drawFrom(Range range, DataType type, bool isSlow, Random& random) {
  const auto [low, high] = range;
  const double sign = anySign(random);
  const int64_t kind = below(random, 8);
  if (kind < 2) return uniform(low, high, random);
  if (kind < 4) return uniform(std::max(low, -3.0), std::min(high, 3.0), random);
  if (kind == 4) return uniform(low, high, random) / 7.5 + (low == 1 ? 1 : 0);
  if (isSlow) return std::max(low, 0.0) + std::exp2(uniform(-20, high == 40 && low != 1 ? 45 : 0, random));
  if (kind == 5) return (sign < 0 ? high : low) + sign * std::exp2(uniform(-53, 0, random));
  return sign * std::exp2(kind == 6 ? uniform(-30, 30, random) : uniform(-reachOf(type), reachOf(type), random));
}

double drawWithEdges(Range range, DataType type, Random& random) {
  constexpr double kEdges[] = {0.0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, HUGE_VAL, -HUGE_VAL, NAN};
  return below(random, 20) == 0 ? kEdges[below(random, std::size(kEdges))] : drawFrom(range, type, false, random);
}

Point gammaPoint(DataType type, Random& random) {
  const double a = parameter(type, random);
  return {a, std::max(a, 1.0) * std::exp(distance(1 / std::sqrt(a), type, random)), 0};
}

Point betaPoint(DataType type, Random& random) {
  const double a = parameter(type, random);
  const double b = parameter(type, random);
  const double odds = std::max(a, 1.0) / std::max(b, 1.0) * std::exp(distance(std::sqrt(1 / a + 1 / b), type, random));
  return {a, b, odds < 1 ? odds / (1 + odds) : 1 - 1 / (1 + odds)};
}

Point gammaProbability(DataType type, Random& random) {
  return {parameter(type, random), probability(type, random), 0};
}

Point betaProbability(DataType type, Random& random) {
  return {parameter(type, random), parameter(type, random), probability(type, random)};
}

int scaledCount(int count) {
  const char* factor = std::getenv("TANDEM_TEST_SAMPLES");
  return factor != nullptr ? count * std::stoi(factor) : count;
}

std::vector<NDArray> sampleOf(size_t inputs, int count, DataType type, const std::function<Point()>& draw) {
  std::vector<std::vector<double>> columns(inputs);
  for (int i = 0; i < count; ++i) {
    const Point point = draw();
    for (size_t input = 0; input < inputs; ++input) columns[input].push_back(point[input]);
  }
  std::vector<NDArray> arrays;
  arrays.reserve(inputs);
  for (const std::vector<double>& column : columns)
    arrays.push_back(NDArrayFactory::create<double>({count}, column).cast(type));
  return arrays;
}

}  // namespace tandem::testing
