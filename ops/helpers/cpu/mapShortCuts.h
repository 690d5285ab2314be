// Elementwise loops that need no tiles, though their dtypes would ask for them. They give the usual loop's bits.
#pragma once

#include <optional>

#include "ops/helpers/params/map.h"

namespace tandem::internal {

/// Computes as many leading elements as a DirectKernel can, and returns their count.
int64_t mapDirectly(const MapParams& params);

/// The sign of a 16-bit float is one bit, so it need not be widened. If this is abs of such floats, it returns a plan
/// for BitwiseAnd of uint16.
std::optional<LoopPlan> planToClearSigns(const MapParams& params);

}  // namespace tandem::internal
