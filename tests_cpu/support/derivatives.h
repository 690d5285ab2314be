// The first derivatives of the elementwise ops: what each must be, and where it is worth sampling. An op that has a
// gradient and no row here fails the suite.
#pragma once

#include "tests_cpu/support/samples.h"

namespace tandem::testing {

struct Derivative {
  using Value = long double;
  using Partials = std::array<Value, 3>;

  const char* op;
  /// One for each input.
  std::vector<Range> ranges;
  /// By each input, in long double or from 50 digits. It is NaN where there is none, and that is not checked.
  Partials (*exact)(Value, Value, Value);
  /// Near a zero of a derivative, the size of its terms.
  Value (*scale)(Value x, Value y, size_t input) = nullptr;
  /// The size of the sample, if the oracle is slow.
  int count = 0;
  /// In place of the ranges, for arguments that belong together.
  Sampler sampler = nullptr;
  /// Calls an op that takes more than these inputs.
  NDArray (*call)(const std::vector<NDArray>&) = nullptr;
  /// The inputs before this one have no gradient.
  int firstInput = 0;
  /// Tells apart two rows of one op.
  const char* variant = "";
};

const std::vector<Derivative>& derivatives();

/// Checks one in all four float types, on the current context, against the bounds of docs/accuracy.md. A `thorough`
/// check takes a larger sample, and every 16-bit input of a unary op.
void checkDerivative(const Derivative& derivative, bool thorough);

}  // namespace tandem::testing
