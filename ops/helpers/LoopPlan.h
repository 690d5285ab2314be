#pragma once

#include <tandem/array/NDArray.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// The cheapest nest of loops that visits the same elements of several operands together. Broadcasts are zero strides,
/// axes of extent 1 are gone, and the rest are sorted by stride and merged where possible.
struct LoopPlan {
  static constexpr int kMaxOperands = 5;

  struct Axis {
    int64_t extent;
    int64_t stride[kMaxOperands];  ///< In bytes.
  };

  int operandCount;
  int rank;
  int64_t length;
  std::byte* data[kMaxOperands];
  DataType type[kMaxOperands];
  /// Innermost first. The first two are always valid, with extent 1 beyond the rank.
  Axis axes[kMaxRank];
};

/// Element [0,...,0] in the memory of the context's side.
inline std::byte* dataOf(const LaunchContext& context, const NDArray& array) {
  return static_cast<std::byte*>(context.isCpu() ? array.buffer() : array.specialBuffer());
}

/// Plans a loop over `extents`, to which every operand broadcasts, in the memory of the context's side. The loop runs
/// through operand `leader` in memory order; the others decide where that leaves a choice.
LoopPlan planLoop(const LaunchContext& context, List<int64_t> extents, List<const NDArray*> operands, int leader);

}  // namespace tandem::internal
