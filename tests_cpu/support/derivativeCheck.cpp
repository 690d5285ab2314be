#include <cmath>
#include <cstdio>
#include <numeric>

#include "tests_cpu/support/checks.h"
#include "tests_cpu/support/derivatives.h"
#include "tests_cpu/support/oracle.h"

namespace tandem::testing {
namespace {

using Arrays = std::vector<NDArray>;

Arrays sampleFor(const Derivative& derivative, DataType type, bool thorough) {
  const bool isSlow = derivative.count > 0;
  if (thorough && !isSlow && derivative.sampler == nullptr && sizeOf(type) == 2 && derivative.ranges.size() == 1) {
    std::vector<uint16_t> patterns(1 << 16);
    std::iota(patterns.begin(), patterns.end(), 0);
    return {NDArray(DataBuffer::wrap(patterns.data(), 2 << 16), ShapeInfo(type, {1 << 16})).dup()};
  }
  Random random(20261231);
  const int count = scaledCount(isSlow ? derivative.count : 20000) / (thorough ? 1 : isSlow ? 4 : 20);
  return sampleOf(derivative.ranges.size(), count, type, [&] {
    if (derivative.sampler != nullptr) return derivative.sampler(type, random);
    Point point{};
    for (size_t i = 0; const Range range : derivative.ranges) point[i++] = drawWithEdges(range, type, random);
    return point;
  });
}

NDArray resultOf(const Derivative& derivative, const Arrays& inputs) {
  return derivative.call != nullptr ? derivative.call(inputs) : OpRegistry::get(derivative.op).evaluate(inputs)[0];
}

// The sign shows that dOut is used.
Arrays gradientsOf(const Derivative& derivative, const Arrays& inputs, const Arrays& sources) {
  Tape tape;
  for (const NDArray& source : sources) tape.watch(source);
  Arrays gradients = tape.gradient(-ops::reduce_sum(resultOf(derivative, inputs)), sources);
  for (NDArray& gradient : gradients) gradient = -gradient;
  return gradients;
}

// Asking for one gradient alone, or under another tape, takes other paths through a rule.
std::vector<Arrays> gradientsByEveryPath(const Derivative& derivative, const Arrays& inputs) {
  const Arrays sources(inputs.begin() + derivative.firstInput, inputs.end());
  std::vector<Arrays> paths{gradientsOf(derivative, inputs, sources), {}};
  for (const NDArray& source : sources) paths[1].push_back(gradientsOf(derivative, inputs, {source})[0]);
  Tape outer;
  for (const NDArray& source : sources) outer.watch(source);
  paths.push_back(gradientsOf(derivative, inputs, sources));
  return paths;
}

// The oracle's arguments, by input.
std::vector<std::vector<long double>> argumentsOf(const Arrays& inputs) {
  std::vector<std::vector<long double>> columns(3);
  for (size_t i = 0; i < 3; ++i) columns[i] = elementsOf(inputs[std::min(i, inputs.size() - 1)]);
  return columns;
}

}  // namespace

void checkDerivative(const Derivative& derivative, bool thorough) {
  for (const DataType type : kFloatTypes) {
    const Arrays inputs = sampleFor(derivative, type, thorough);
    const auto x = argumentsOf(inputs);
    std::vector<Derivative::Partials> wanted;
    for (size_t i = 0; i < x[0].size(); ++i) {
      const bool hasNaN = std::isnan(x[0][i]) || std::isnan(x[1][i]) || std::isnan(x[2][i]);
      wanted.push_back(hasNaN ? Derivative::Partials{NAN, NAN, NAN} : derivative.exact(x[0][i], x[1][i], x[2][i]));
    }

    const std::vector<Arrays> paths = gradientsByEveryPath(derivative, inputs);
    for (size_t input = derivative.firstInput; input < inputs.size(); ++input) {
      double worst = 0;
      size_t judged = 0;
      std::ostringstream where;
      for (const Arrays& path : paths) {
        const NDArray& gradient = path[input - derivative.firstInput];
        ASSERT_EQ(gradient.dataType(), type);
        const std::vector<double> got = gradient.toVector<double>();
        for (size_t i = 0; i < got.size(); ++i) {
          if (std::isnan(wanted[i][input])) continue;
          ++judged;
          const long double scale = derivative.scale != nullptr ? derivative.scale(x[0][i], x[1][i], input) : 0;
          const double error = ulpError(got[i], wanted[i][input], type, std::isfinite(scale) ? scale : 0);
          if (error <= worst) continue;
          worst = error;
          where = std::ostringstream() << std::setprecision(17) << "at " << x[0][i] << ", " << x[1][i] << ", "
                                       << x[2][i] << " it is " << got[i] << " and not " << wanted[i][input];
        }
      }
      std::printf("ULP  d %s%s / d input %zu  %s %.2f\n", derivative.op, derivative.variant, input,
                  std::string(nameOf(type)).c_str(), worst);
      EXPECT_GT(judged, paths.size() * wanted.size() / 5);
      EXPECT_LE(worst, sizeOf(type) == 2 ? 1 : 16)
          << derivative.op << ", " << nameOf(type) << ", input " << input << ": " << where.str();
    }
  }
}

}  // namespace tandem::testing
