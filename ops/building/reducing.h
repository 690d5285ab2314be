// The arguments of the reductions, as their helpers and their gradients read them.
#pragma once

#include <tandem/ops/Context.h>

#include "ops/building/axes.h"

namespace tandem::internal {

/// noAxesMeansNone is the last of an op's bArgs.
inline AxisSet reducedAxes(const Context& context, int lastFlag = 1) {
  const int rank = context.input(0).rankOf();
  return context.iArgs().empty() && !context.bArg(lastFlag) ? allAxes(rank) : axisSet(context.iArgs(), rank);
}

/// What a variance takes off its count.
inline double correctionOf(const Context& context) {
  return !context.tArgs().empty() ? context.tArg(0) : context.bArg(1) ? 1 : 0;
}

}  // namespace tandem::internal
