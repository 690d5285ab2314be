// Seeded arguments for the accuracy tests.
#pragma once

#include <array>

#include "tests_cpu/support/layouts.h"

namespace tandem::testing {

struct Range {
  double low, high;
};

/// From all over the range, from its middle, from near its ends, and of any size that the dtype has. For a slow oracle,
/// which steps through the integers, the sizes are moderate.
double drawFrom(Range range, DataType type, bool isSlow, Random& random);
/// The same, and one time in twenty a zero, a small integer, an infinity or NaN.
double drawWithEdges(Range range, DataType type, Random& random);

/// Draws all the arguments of one call.
using Point = std::array<double, 3>;
using Sampler = Point (*)(DataType, Random&);

/// Parameters from 10^-25 to 10^25, and an x from the distribution's middle out to where its tails vanish.
Point gammaPoint(DataType type, Random& random);
Point betaPoint(DataType type, Random& random);
/// The same parameters, and a probability.
Point gammaProbability(DataType type, Random& random);
Point betaProbability(DataType type, Random& random);

/// Returns `count` times TANDEM_TEST_SAMPLES.
int scaledCount(int count);
/// Returns an array for each of the first `inputs` arguments of `count` draws.
std::vector<NDArray> sampleOf(size_t inputs, int count, DataType type, const std::function<Point()>& draw);

}  // namespace tandem::testing
