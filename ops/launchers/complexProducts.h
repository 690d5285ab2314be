// Products of many complex numbers. They are kept in double with an exponent apart, and a line is cut into chunks by
// its length alone.
#pragma once

#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// Returns a vector of the products over the axes, in the C order of the others. x has elements.
NDArray complexProducts(const NDArray& x, AxisSet axes);

/// Returns the running products along the last axis.
NDArray runningComplexProducts(const NDArray& x, bool exclusive);

}  // namespace tandem::internal
