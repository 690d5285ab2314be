#pragma once

#include <tandem/ops/OpDeclaration.h>

namespace tandem::internal {

/// Returns the composite `<name>_bp` of a built-in op that has one output. It takes the op's inputs, then dOut, then
/// the op's arguments, and returns what the op's gradient rule computes for each input.
OpDeclaration explicitGradientOf(const OpDeclaration& forward, const Accuracy& accuracy);

}  // namespace tandem::internal
