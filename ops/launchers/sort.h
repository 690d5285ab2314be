#pragma once

#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// Sorts x along an axis, stably. The outputs get as many of the first values and their indices as they have room for.
/// Either may be null.
void sortInto(const NDArray& x, int axis, bool descending, const NDArray* values, const NDArray* indices);

}  // namespace tandem::internal
