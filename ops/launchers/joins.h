#pragma once

#include "ops/launchers/arrays.h"

namespace tandem::internal {

/// Copies the parts to `out`, one after the other along the axis. A part that lacks that axis fills one position of it.
void joinInto(List<const NDArray*> parts, int axis, const NDArray& out);

}  // namespace tandem::internal
