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

/// Completes a declaration with a helper that is made of other ops and of the steps in compute.h, and so runs on either
/// side. It gets promoted inputs and outputs of the declared dtypes.
OpDeclaration composite(OpDeclaration op, std::function<void(const Context&)> helper);

/// The same for an op on matrices of floats, which have these names.
OpDeclaration linearAlgebraOp(OpDeclaration op, List<const char*> inputs, void (*helper)(const Context&));

/// An iArg that must be 0 or 1.
bool flagAt(const Context& context, int index, const char* name);

/// The loops of a side.
const Helpers& helpersOn(const LaunchContext& context);

/// The dtype of sums and products: bools and small integers widen to 64 bits.
DataType sumTypeOf(DataType type);

/// Writes `from`, broadcast and converted to `type`, into `to`.
void copyArray(const Context& context, const NDArray& from, DataType type, const NDArray& to);

/// Applies a formula to the operands, which are its inputs and then its outputs.
void mapArrays(const Context& context, int formula, List<const NDArray*> operands, int outputCount = 1);

template <class Formula>
void mapArrays(const Context& context, List<const NDArray*> operands) {
  mapArrays(context, math::AllFormulas::indexOf<Formula>(), operands);
}

/// Writes the sums of `terms` (see Helpers::sum) over a loop of `extents`. With no elements to sum they are 0.
void sumArrays(const Context& context, const Shape& extents, List<const NDArray*> operands, List<SumTerm> terms,
               DataType type);

/// The shape function of an op whose inputs broadcast, and whose result has their promoted dtype.
void declareElementwise(Context& context);

/// Returns whether that is the op's shape function.
inline bool isElementwise(const OpDeclaration& op) {
  const auto* shape = op.shape.target<void (*)(Context&)>();
  return shape != nullptr && *shape == declareElementwise;
}

/// The helper of an op that applies one formula.
struct FormulaHelper {
  int formula;
  /// Integers and bools are copied instead.
  bool keepsIntegers;
  /// Throws for integer operands that have no result; may be null.
  void (*checkIntegers)(const Context&) = nullptr;

  void operator()(const Context& context) const;
};

template <class Formula>
FormulaHelper formulaHelper() {
  return {math::AllFormulas::indexOf<Formula>(), false};
}

/// What an elementwise op does with integer and bool operands.
enum class Integers : uint8_t {
  AS_FLOAT64,
  COMPUTE,
  COMPUTE_BUT_NOT_BOOL,
  UNCHANGED,
  ONLY,
  ONLY_BUT_NOT_BOOL,
};

OpDeclaration elementwiseOp(int formula, Integers integers, const char* name, List<const char*> inputs, const char* doc,
                            const Accuracy& accuracy, List<const char*> aliases);

/// An op that applies one formula to inputs which broadcast and promote.
template <class Formula, Integers kIntegers = Integers::AS_FLOAT64>
OpDeclaration elementwiseOp(const char* name, List<const char*> inputs, const char* doc, const Accuracy& accuracy = {},
                            List<const char*> aliases = {}) {
  return elementwiseOp(math::AllFormulas::indexOf<Formula>(), kIntegers, name, inputs, doc, accuracy, aliases);
}

}  // namespace tandem::internal
