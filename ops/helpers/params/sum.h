#pragma once

#include "ops/helpers/KernelId.h"
#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/params/InputSource.h"

namespace tandem::internal {

/// One output of a sum: operand 0 times operand `factor`, summed over the axes on which operand `target` has stride 0.
struct SumTerm {
  static constexpr int kNoFactor = -1;
  /// With a formula there are five operands: dOut, y, dx, x and dy.
  static constexpr int kY = 1, kX = 3;

  int factor;
  int target;
  /// If it is set, the terms are the two results of this formula of x, y and dOut, and not products. Floats only.
  const KernelId* formula = nullptr;

  bool isOfY() const { return factor == kX; }
};

/// Computes one or two terms in one pass over operand 0, the primary operand. At least one term has an axis to sum
/// over. One term serves reduce_sum and vecdot, and two serve multiply_bp and its kin. Results are rounded to `type`.
struct SumParams {
  List<SumTerm> terms;
  DataType type;
  LoopPlan& plan;
  /// On the CPU, this may stand in for the memory of operand 0, which is then dense and the only input.
  InputSource* source = nullptr;
};

}  // namespace tandem::internal
