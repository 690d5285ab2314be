#pragma once

#include <tandem/array/selectors.h>

#include <cstddef>
#include <cstdint>

#include "ops/helpers/KernelId.h"
#include "ops/helpers/positionOf.h"
#include "ops/math/Formula.h"

namespace tandem::internal {

/// The coordinates (i, j, k) at which an index kernel runs.
struct IndexGrid {
  int64_t i = 1;
  int64_t j = 1;
  int64_t k = 1;

  int64_t length() const { return i * j * k; }
};

/// The strides of an array along i, j and k, in elements.
struct Strides {
  int64_t i, j, k;
};

/// The base of an index kernel: a loop body that both back ends run at every point of an IndexGrid, in any order. It is
/// a plain struct of pointers and numbers in ops/helpers/index/, with a method `at<T>(i, j, k)`. It is compiled for
/// each of `Elements`. The cost is its rough time per point against an addition's, which decides when threads pay.
template <int kRelativeCost, class... Elements>
struct IndexKernel {
  using Types = detail::TypeList<void, Elements...>;
  static constexpr int kCost = kRelativeCost;

  /// Chooses T.
  DataType type;
};

/// Runs an index kernel. `arguments` points to its struct.
struct IndexParams {
  const KernelId& kernel;
  const void* arguments;
  IndexGrid grid;
  /// Multiplies the cost of a kernel whose points each run a loop.
  int64_t steps = 1;
};

}  // namespace tandem::internal
