// The words of the generated Java code.
#pragma once

#include <string>

#include "tools/generators/signatures.h"

namespace tandem::internal {

std::string camelCase(const std::string& name, bool capital = false);
/// Returns the text with the characters that Javadoc would interpret as entities.
std::string forJavadoc(const std::string& text);
/// Returns what follows a parameter's name in its `@param`.
std::string describeParameter(const OpDeclaration& op, const Parameter& parameter);

/// Returns the interface ChainedOps, with the methods of NDArray that are one call of an op each.
std::string chainedOps();

}  // namespace tandem::internal
