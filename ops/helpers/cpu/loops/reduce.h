#pragma once

#include "ops/helpers/cpu/loops/Block.h"
#include "ops/helpers/params/reduce.h"

namespace tandem::internal {

/// Reduces a block of values, whose rows are contiguous, into a reducer's states. Their slots lie in planes.
struct ReduceBlock {
  Block values;
  BlockSize size;
  std::byte* states;
  int64_t planeBytes;
  /// In states.
  int64_t stateRowStride;
  /// One for each state.
  const double* centres;
  int64_t position;
  int64_t positionRowStep;
  int64_t positionColStep;
  bool prefetch;
};

/// They are selected by the reduction and its input's dtype.
struct ReduceKernels {
  using Select = ReduceKernels (*)(ReduceOp, DataType);

  DataType input;
  DataType result;
  int slotBytes;
  int cost;
  /// The pass that comes before this one, or null.
  const ReduceKernels* centre;

  void (*start)(std::byte* states, int64_t planeBytes, int64_t count);
  /// As in SumKernels.
  void (*alongRows)(const ReduceBlock&);
  void (*downColumns)(const ReduceBlock&);
  void (*merge)(std::byte* states, std::byte* others, int64_t planeBytes, int64_t count);
  void (*finish)(std::byte* states, int64_t planeBytes, int64_t count, const double* centres, math::ReduceCounts,
                 std::byte* results);
};

}  // namespace tandem::internal
