// Loading plug-ins of ops.
#include <dlfcn.h>
#include <elf.h>
#include <tandem/ops/OpRegistry.h>
#include <tandem/ops/plugin.h>

#include <cstring>
#include <fstream>
#include <mutex>
#include <set>

#include "array/fail.h"

namespace tandem {

using internal::fail;

namespace {

// The loader maps a library's segments without looking at the file's size, and the process dies on touching a missing
// one.
void checkIsWhole(const std::string& file) {
  std::ifstream stream(file, std::ios::binary | std::ios::ate);
  const auto size = static_cast<uint64_t>(stream.tellg());
  const auto readAt = [&](uint64_t offset, auto& entry) {
    return stream.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&entry), sizeof entry).good();
  };
  Elf64_Ehdr header{};
  if (!readAt(0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return;
  Elf64_Phdr segment{};
  for (int i = 0; i < header.e_phnum && readAt(header.e_phoff + i * sizeof segment, segment); ++i) {
    if (segment.p_offset > size || segment.p_filesz > size - segment.p_offset) {
      fail(Status::FILE_ERROR, "cannot load the plug-in ", file, ": it is cut short at ", size, " bytes");
    }
  }
}

}  // namespace

void OpRegistry::loadPlugin(const std::filesystem::path& path) {
  // Recursive, as a plug-in may load those that it builds on.
  static auto* const mutex = new std::recursive_mutex;
  static auto* const loaded = new std::set<void*>;
  const std::scoped_lock lock(*mutex);

  // A name without a folder would be searched for among the system's libraries.
  const std::string file = std::filesystem::path(".") / path;
  checkIsWhole(file);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail(Status::FILE_ERROR, "cannot load the plug-in ", dlerror());
  if (loaded->contains(library)) return;

  const auto* version = static_cast<const int*>(dlsym(library, "tnd_plugin_version"));
  const auto declare = reinterpret_cast<decltype(&tnd_plugin_ops)>(dlsym(library, "tnd_plugin_ops"));
  if (version == nullptr || declare == nullptr) {
    fail(Status::FILE_ERROR, path.string(), " is not a plug-in: it has no TND_PLUGIN");
  }
  if (*version != kPluginVersion) {
    fail(Status::FILE_ERROR, path.string(), " was built for version ", *version,
         " of the plug-in interface, but this library has version ", kPluginVersion, ": build it again");
  }
  std::vector<OpDeclaration> ops;
  declare(ops);
  addAll(std::move(ops));
  loaded->insert(library);
}

}  // namespace tandem
