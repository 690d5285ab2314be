// Loading plug-ins of ops.
#include <dlfcn.h>
#include <elf.h>
#include <tandem/ops/OpRegistry.h>
#include <tandem/ops/plugin.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <fstream>
#include <mutex>
#include <optional>
#include <set>

#include "array/fail.h"

namespace tandem {

using internal::fail;

namespace {

constexpr uint64_t kMaxNoteBytes = 1 << 16;

// Returns the bytes of a shared library's note segments, or nothing if the file is not an ELF file. Throws if it is
// truncated: dlopen maps segments without looking at the file's size, and the process dies on touching a missing one.
std::optional<std::string> readNotes(const std::string& file) {
  std::ifstream stream(file, std::ios::binary | std::ios::ate);
  const auto size = static_cast<uint64_t>(stream.tellg());
  const auto readAt = [&](uint64_t offset, void* into, size_t bytes) {
    stream.seekg(static_cast<std::streamoff>(offset));
    return stream.read(static_cast<char*>(into), static_cast<std::streamsize>(bytes)).good();
  };
  Elf64_Ehdr header{};
  if (!readAt(0, &header, sizeof header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return std::nullopt;
  std::string notes;
  for (int i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    if (!readAt(header.e_phoff + i * sizeof segment, &segment, sizeof segment) || segment.p_offset > size ||
        segment.p_filesz > size - segment.p_offset) {
      fail(Status::FILE_ERROR, "cannot load the plug-in ", file, ": it is cut short at ", size, " bytes");
    }
    if (segment.p_type != PT_NOTE) continue;
    const size_t start = notes.size();
    notes.resize(std::min(start + segment.p_filesz, kMaxNoteBytes));
    readAt(segment.p_offset, notes.data() + start, notes.size() - start);
  }
  return notes;
}

// Throws unless the file was built against this library's headers. dlopen reports a file that is no library at all.
void checkIsCompatible(const std::string& file) {
  const std::optional<std::string> notes = readNotes(file);
  if (!notes) return;
  constexpr internal::PluginNote kExpected;
  const auto hasFirstBytes = [&](size_t count) {
    return notes->find(reinterpret_cast<const char*>(&kExpected), 0, count) != std::string::npos;
  };
  if (hasFirstBytes(sizeof kExpected)) return;
  if (!hasFirstBytes(offsetof(internal::PluginNote, headersHash)))
    fail(Status::FILE_ERROR, file, " is not a plug-in for this version of Tandem: build it again, with TND_PLUGIN");
  if (!hasFirstBytes(offsetof(internal::PluginNote, declarationSize)))
    fail(Status::FILE_ERROR, file, " was built against the headers of another version of Tandem: build it again");
  fail(Status::FILE_ERROR, file, " was built with another C++ standard library than Tandem, or another mode of it");
}

}  // namespace

void OpRegistry::loadPlugin(const std::filesystem::path& path) {
  // Recursive, as a plug-in may load those that it builds on.
  static auto* const mutex = new std::recursive_mutex;
  static auto* const loaded = new std::set<void*>;
  const std::scoped_lock lock(*mutex);

  // A name without a folder would be searched for among the system's libraries.
  const std::string file = std::filesystem::path(".") / path;
  checkIsCompatible(file);
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail(Status::FILE_ERROR, "cannot load the plug-in ", dlerror());
  if (loaded->contains(library)) return;

  const auto declare = reinterpret_cast<decltype(&tnd_plugin_ops)>(dlsym(library, "tnd_plugin_ops"));
  if (declare == nullptr) fail(Status::FILE_ERROR, file, " is not a plug-in: it does not export tnd_plugin_ops");
  std::vector<OpDeclaration> ops;
  declare(ops);
  addAll(std::move(ops));
  loaded->insert(library);
}

}  // namespace tandem
