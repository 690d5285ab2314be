#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "DeclarableOp.h"

namespace tandem {

/// The ops of the process, built in and users' own. All calls are thread-safe.
class TND_API OpRegistry {
 public:
  OpRegistry() = delete;

  /// The op with this name or alias. Throws if there is none.
  static const DeclarableOp& get(std::string_view name);
  /// Every op, sorted by name.
  static std::vector<const DeclarableOp*> list();
  /// Registers an op. Throws if the declaration is malformed, or its name or an alias is taken.
  static const DeclarableOp& add(OpDeclaration declaration);
  /// Registers the ops of a plug-in (see plugin.h): all of them, or if one cannot be, none. Loading it again does
  /// nothing.
  static void loadPlugin(const std::filesystem::path& path);

 private:
  class Table;

  static void addAll(std::vector<OpDeclaration> declarations);
};

}  // namespace tandem
