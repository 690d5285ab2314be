// What the library knows of the plug-in that has libnd4j's ops: their prefix and their names.
#pragma once

#include <tandem/nd4j/opNames.h>

#include <string>
#include <string_view>

namespace tandem::internal {

inline constexpr std::string_view kDialectPrefix = "nd4j.";

/// Returns the end of an error message about a call of this bare name, which is empty unless the dialect has the op.
inline std::string dialectHint(std::string_view name) {
#define TND_SPACED(NAME) #NAME " "
  constexpr std::string_view kNames = " " TND_ND4J_OPS(TND_SPACED);
#undef TND_SPACED
  const std::string word(name);
  if (word.find(' ') != std::string::npos || kNames.find(' ' + word + ' ') == std::string_view::npos) return {};
  return "; libnd4j's op of this name is '" + std::string(kDialectPrefix) + word + "'";
}

}  // namespace tandem::internal
