// The real functions beyond the founding ones: what each must give, and where it is worth sampling. The bounds are
// those that the ops declare.
#pragma once

#include <string_view>
#include <vector>

#include "tests_cpu/support/samples.h"

namespace tandem::testing {

struct RealFunction {
  using Value = long double;

  const char* name;
  /// One for each input.
  std::vector<Range> ranges;
  /// By the C library and Boost.Math, or for a slow function by series in 50 digits.
  Value (*exact)(Value, Value, Value);
  /// The same in double where that is quicker, which is enough to judge a float32.
  double (*rough)(double, double, double) = nullptr;
  /// What the error is measured against, beside the result.
  Value (*scale)(Value, Value, Value) = nullptr;

  enum Kind { OWN, FROM_LIBM, SLOW } kind = OWN;
  /// The op's bArg.
  bool flag = false;
  /// In place of the ranges, for arguments that belong together.
  Sampler sampler = nullptr;
  /// The size of a slow function's sample.
  int count = 600;
};

const std::vector<RealFunction>& realFunctions();

}  // namespace tandem::testing
