// How the library finds its own ops, which a user's op of the same name must not replace.
#pragma once

#include <tandem/ops/OpRegistry.h>

#include <string>
#include <string_view>

namespace tandem::internal {

/// A name with this prefix always means a built-in op, as the name of a user's op cannot begin with it.
inline constexpr std::string_view kBuiltInPrefix = "tandem.";

/// Returns the built-in op with this name or alias. Throws if there is none.
inline const DeclarableOp& builtInOp(std::string_view name) {
  return OpRegistry::get(std::string(kBuiltInPrefix).append(name));
}

}  // namespace tandem::internal
