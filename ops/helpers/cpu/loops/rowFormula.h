#pragma once

#include "ops/helpers/cpu/loops/map.h"

namespace tandem::internal {

/// Contiguous operands of a row formula, in its compute type.
struct RowRun {
  /// Short rows come in multiples of this many, which fill the lanes of any instruction set.
  static constexpr int kRowMultiple = 16;

  const std::byte* in[Run::kMaxInputs];
  std::byte* out;
  int64_t length;
  int64_t rows;
};

/// The loops around a row formula. They are selected by a member of TND_COMPUTE_FLOAT_TYPES.
struct RowFormulaKernel {
  using Select = RowFormulaKernel (*)(DataType);

  /// The operands are transposed: column c of row r is element c * rows + r.
  void (*runShortRows)(const RowRun&);
  void (*runLongRow)(const RowRun&);
  int inputs;
  int cost;
  bool writesRows;
};

}  // namespace tandem::internal
