// What the declarations of built-in ops are made from.
#pragma once

#include <tandem/ops/Context.h>
#include <tandem/ops/OpDeclaration.h>

#include <string>
#include <vector>

#include "ops/helpers/Helpers.h"
#include "ops/math/formulas.h"

namespace tandem::internal {

/// Completes a declaration with a helper that calls the shared loops, which convert dtypes as they go.
OpDeclaration withHelper(OpDeclaration op, std::function<void(const Context&)> helper);

/// The loops of the side on which the call runs.
const Helpers& helpersFor(const Context& context);

/// Writes `from`, broadcast and converted to `type`, into `to`.
void copyArray(const Context& context, const NDArray& from, DataType type, const NDArray& to);

/// Applies a formula to the operands, which are its inputs and then its outputs.
void mapArrays(const Context& context, int formula, int inputCount, List<const NDArray*> operands);

template <class Formula>
void mapArrays(const Context& context, List<const NDArray*> operands) {
  mapArrays(context, math::AllFormulas::indexOf<Formula>(), Formula::kInputs, operands);
}

/// Writes the sums of `terms` (see Helpers::sum) over a loop of `extents`. With no elements to sum they are 0.
void sumArrays(const Context& context, const Shape& extents, List<const NDArray*> operands, List<SumTerm> terms,
               DataType type);

/// The helper of an op that applies one formula.
struct FormulaHelper {
  int formula;
  /// Integers and bools are copied instead.
  bool keepsIntegers;

  void operator()(const Context& context) const;
};

/// What an elementwise op does with integer and bool operands.
enum class Integers : uint8_t {
  AS_FLOAT64,
  COMPUTE,
  COMPUTE_BUT_NOT_BOOL,
  UNCHANGED,
};

OpDeclaration elementwiseOp(std::string name, const std::vector<std::string>& inputs, int formula, Integers integers,
                            std::string doc);

/// An op that applies one formula to inputs which broadcast and promote.
template <class Formula, Integers kIntegers = Integers::AS_FLOAT64, size_t kInputs>
OpDeclaration elementwiseOp(const char* name, const char* const (&inputs)[kInputs], const char* doc) {
  static_assert(kInputs == Formula::kInputs && Formula::kOutputs == 1);
  static_assert(Formula::kHasIntegers || kIntegers == Integers::AS_FLOAT64 || kIntegers == Integers::UNCHANGED);
  return elementwiseOp(name, {inputs, inputs + kInputs}, math::AllFormulas::indexOf<Formula>(), kIntegers, doc);
}

}  // namespace tandem::internal
