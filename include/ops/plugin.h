// A plug-in is a shared library of ops that C++, C and Java programs load at run time. One of its files has
//
//   TND_PLUGIN(ops) { ops.push_back({.name = "my_op", ...}); }
#pragma once

#include <vector>

#include "OpDeclaration.h"

namespace tandem {

/// Grows when the layout of a class in these headers changes. A plug-in built for another version is refused.
inline constexpr int kPluginVersion = 1;

}  // namespace tandem

extern "C" {
TND_API extern const int tnd_plugin_version;
TND_API void tnd_plugin_ops(std::vector<tandem::OpDeclaration>& ops);
}

#define TND_PLUGIN(ops)                                    \
  const int tnd_plugin_version = ::tandem::kPluginVersion; \
  void tnd_plugin_ops(std::vector<::tandem::OpDeclaration>&(ops))
