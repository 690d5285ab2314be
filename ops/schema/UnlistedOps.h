#pragma once

#include <tandem/ops/DeclarableOp.h>

#include <memory>

namespace tandem::internal {

/// Ops that are in no registry. They cannot be found by name.
class UnlistedOps {
 public:
  /// Returns an op that lasts while it is held.
  TND_API static std::shared_ptr<const DeclarableOp> make(OpDeclaration declaration);
  /// Returns one that is never destroyed, for a static variable.
  static const DeclarableOp& makeLasting(OpDeclaration declaration, bool isBuiltIn) {
    return *new DeclarableOp(std::move(declaration), isBuiltIn);
  }

  /// Returns what keeps an op alive, which is null for one that is never destroyed.
  static std::shared_ptr<const DeclarableOp> hold(const DeclarableOp& op) { return op.self_.lock(); }
};

}  // namespace tandem::internal
