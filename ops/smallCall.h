// A short cut for the commonest small call: one formula, on dense host arrays that all have the same shapeInfo, or for
// floats on those and weak scalars. Every step of the framework is then trivial, and together they would cost more than
// the work.
#pragma once

#include <optional>

#include "ops/Invocation.h"

namespace tandem::internal {

/// For any other call it does nothing and gives false.
bool trySmallCall(const OpDeclaration& op, List<const NDArray*> inputs, const NDArray& out, const Arguments& arguments);

/// The same into a new array.
std::optional<NDArray> trySmallCall(const OpDeclaration& op, List<const NDArray*> inputs, const Arguments& arguments);

}  // namespace tandem::internal
