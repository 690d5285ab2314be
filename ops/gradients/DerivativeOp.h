#pragma once

#include <tandem/ops/DeclarableOp.h>

#include "ops/gradients/vjp.h"

namespace tandem::internal {

/// dOut times one partial derivative of an elementwise op, as a formula. It is an op too, so it runs in one pass and
/// has the same accuracy while an outer tape records it, but it is not in the registry. Keep each in a static variable.
class DerivativeOp {
 public:
  /// The formula takes the named inputs and then dOut. `vjps` has the second derivatives, one for each named input; in
  /// them, v.z() is this op's result, and v.last() its own dOut.
  DerivativeOp(const char* name, FormulaRef formula, std::initializer_list<const char*> inputs, std::vector<Vjp> vjps);

  /// Runs it on the inputs and dOut.
  NDArray operator()(std::initializer_list<NDArray> arguments) const;

 private:
  // Never destroyed, as a tape may refer to it until the process ends.
  const DeclarableOp* op_;
};

}  // namespace tandem::internal
