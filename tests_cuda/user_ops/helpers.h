// The hand-written helpers of the tests' ops.
#pragma once

#include <tandem/ops/helper.h>

namespace tandem::testing {

/// z = 2 x + 1, on either back end.
void twicePlusOne(const Context& call);
/// The sum of each row along the axis in iArg 0, on a device.
void rowSumsOnDevice(const Context& call);
/// z = min(x, limit), for arrays that it prepares itself.
void clipAbove(const NDArray& x, double limit, const NDArray& z);

}  // namespace tandem::testing
