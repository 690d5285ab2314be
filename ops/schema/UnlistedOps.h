#pragma once

#include <tandem/ops/DeclarableOp.h>

#include <memory>

namespace tandem::internal {

/// Ops that are in no registry. They cannot be found by name, and last only while they are held.
class UnlistedOps {
 public:
  TND_API static std::shared_ptr<const DeclarableOp> make(OpDeclaration declaration, bool isBuiltIn = false);

  /// Returns what keeps an op alive, which is null for a registered one.
  static std::shared_ptr<const DeclarableOp> hold(const DeclarableOp& op) { return op.self_.lock(); }
};

}  // namespace tandem::internal
