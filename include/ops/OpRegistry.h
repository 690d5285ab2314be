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

  /// Returns the op with this name or alias, and throws if there is none. A user's op is found before a built-in of the
  /// same name. With the prefix "tandem.", as in "tandem.exp", a name always means the built-in.
  static const DeclarableOp& get(std::string_view name);
  /// Returns every op, sorted by name. A built-in comes before a user's op of the same name.
  static std::vector<const DeclarableOp*> list();
  /// Registers an op and returns it. Throws if the declaration is malformed, or if another user's op has its name or
  /// one of its aliases.
  static const DeclarableOp& add(OpDeclaration declaration);
  /// Registers all the ops of a plug-in (see plugin.h), or throws and registers none. Loading it again does nothing.
  static void loadPlugin(const std::filesystem::path& path);

 private:
  class Table;

  static void addAll(std::vector<OpDeclaration> declarations);
};

}  // namespace tandem
