// A plug-in is a shared library of ops that C++, C and Java programs load at run time. One of its files has
//
//   TND_PLUGIN(ops) { ops.push_back({.name = "my_op", ...}); }
#pragma once

#include <cstdint>
#include <vector>

#include "OpDeclaration.h"
#include "headersHash.h"

namespace tandem::internal {

/// An ELF note that records what a plug-in was built against. The loader reads it from the file, so no code of a
/// mismatched plug-in ever runs.
struct PluginNote {
  uint32_t ownerSize = sizeof "Tandem";
  uint32_t contentSize = sizeof headersHash + sizeof declarationSize;
  uint32_t type = 1;
  char owner[8] = "Tandem";
  char headersHash[16] = TND_HEADERS_HASH;
  /// Differs when the standard library's classes have another layout, as in its debug mode.
  uint32_t declarationSize = sizeof(OpDeclaration);
};

}  // namespace tandem::internal

extern "C" TND_API void tnd_plugin_ops(std::vector<tandem::OpDeclaration>& ops);

/// Begins the function that appends the plug-in's declarations to the vector `ops`.
#define TND_PLUGIN(ops)                                                                  \
  [[gnu::used, gnu::section(".note.tandem"),                                             \
    gnu::aligned(4)]] static constexpr ::tandem::internal::PluginNote tnd_plugin_note{}; \
  void tnd_plugin_ops(std::vector<::tandem::OpDeclaration>&(ops))
