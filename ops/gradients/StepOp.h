#pragma once

#include "ops/schema/UnlistedOps.h"

namespace tandem::internal {

/// A step of a built-in composite that has a kernel and a gradient rule of its own. It is an op, so that a tape records
/// it, but it is not in the registry, and so it trusts its arguments. Keep each in a static variable.
class StepOp {
 public:
  explicit StepOp(OpDeclaration declaration)
      : op_(UnlistedOps::makeLasting(std::move(declaration), /*isBuiltIn=*/true)) {}

  /// Returns its first output.
  NDArray operator()(List<NDArray> inputs, List<int64_t> integers = {}, List<double> reals = {}) const {
    return std::move(op_.evaluate(inputs, reals, integers)[0]);
  }

 private:
  const DeclarableOp& op_;
};

}  // namespace tandem::internal
