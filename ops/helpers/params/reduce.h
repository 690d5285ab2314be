#pragma once

#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/params/InputSource.h"
#include "ops/math/ReduceCounts.h"

namespace tandem::internal {

/// The reductions other than sums. Each has a reducer in ops/math/reducers.h.
enum class ReduceOp : uint8_t {
  MAX,
  MIN,
  ARGMAX,
  ARGMIN,
  REACH,  ///< The greatest distance of an index from its end of the axis, which tells whether all are in range.
  ANY,
  ALL,
  COUNT,
  PRODUCT,
  MEAN,
  NORM1,
  NORM2,
  VARIANCE,
  /// These three skip NaNs, and take only floats.
  NANSUM,
  NANMAX,
  NANMIN,
  LOGSUMEXP
};

/// Reduces operand 0, the primary operand, over the axes on which operand 1 has stride 0. Results are rounded to
/// `type`.
struct ReduceParams {
  ReduceOp op;
  math::ReduceCounts counts;
  DataType type;
  LoopPlan& plan;
  /// On the CPU, this may stand in for the memory of operand 0, which is then dense and the only input.
  InputSource* source = nullptr;
};

}  // namespace tandem::internal
