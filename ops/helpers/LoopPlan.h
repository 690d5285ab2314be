#pragma once

#include <tandem/array/LaunchContext.h>
#include <tandem/array/ShapeInfo.h>

#include <cstddef>
#include <cstdint>

// The kernels take minutes to compile, and so do not depend on NDArray's header.
namespace tandem {
class NDArray;
}

namespace tandem::internal {

/// The cheapest nest of loops that visits the same elements of several operands together. Broadcasts are zero strides,
/// axes of extent 1 are gone, and the rest are sorted by stride and merged where possible.
struct LoopPlan {
  /// Enough for a formula of four inputs and three outputs.
  static constexpr int kMaxOperands = 7;
  /// In a reduction of one input to one output, the strides of this operand count positions within what is reduced.
  static constexpr int kPositions = 2;

  struct Axis {
    int64_t extent;
    int64_t stride[kMaxOperands];  ///< In bytes.
  };

  int operandCount;
  int rank;
  int64_t length;
  int64_t firstPosition;
  /// A bit for each weak scalar in a device's plan. Its `data` is host memory, and kernels take it by value.
  unsigned onHost;
  std::byte* data[kMaxOperands];
  DataType type[kMaxOperands];
  /// Innermost first. The first two are always valid, with extent 1 beyond the rank.
  Axis axes[kMaxRank];

  bool isOnHost(int operand) const { return (onHost >> operand & 1U) != 0; }
};

constexpr int64_t ceilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t roundUp(int64_t a, int64_t multiple) { return ceilDiv(a, multiple) * multiple; }

/// Returns the loop over `count` positions of one axis.
TND_API LoopPlan partOf(const LoopPlan& plan, int axis, int64_t start, int64_t count);

/// Returns how many distinct elements an operand has.
TND_API int64_t targetLength(const LoopPlan& plan, int operand);

/// Returns the axis along which an operand has its smallest stride, or 0 if it is broadcast along axis 0.
TND_API int nearestAxis(const LoopPlan& plan, int operand);

/// Returns the address of element [0,...,0] in the memory of the context's device.
std::byte* dataOf(const LaunchContext& context, const NDArray& array);

/// Plans a loop over `extents`, to which every operand broadcasts, in the memory of the context's device. The loop
/// runs through operand `primary` in memory order; the others decide where that leaves a choice. `outputs` has a bit
/// for each operand that is written. `positions` has the stride of kPositions on each axis, if it is wanted.
LoopPlan planLoop(const LaunchContext& context, List<int64_t> extents, List<const NDArray*> operands, int primary,
                  unsigned outputs, List<int64_t> positions = {});

}  // namespace tandem::internal
