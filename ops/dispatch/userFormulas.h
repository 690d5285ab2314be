// Ops whose formulas were built by tandem_add_kernels.
#pragma once

#include <tandem/ops/OpDeclaration.h>

namespace tandem::internal {

/// Checks that a declaration fits its formula, and fills in what follows from that. A row formula becomes a kernel.
void completeUserFormula(OpDeclaration& op);

/// Applies the formula to the call's inputs and its first tArgs.
void launchUserFormula(const Context& call, const detail::UserFormula& formula, size_t tArgCount);

}  // namespace tandem::internal
