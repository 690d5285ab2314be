#include "array/libraryFolder.h"

#include <dlfcn.h>

namespace tandem::internal {

const std::filesystem::path& libraryFolder() {
  static const auto* const folder = new std::filesystem::path([] {
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(&libraryFolder), &self);
    std::error_code ignored;
    return std::filesystem::canonical(self.dli_fname, ignored).parent_path();
  }());
  return *folder;
}

namespace {

// It is found at once, as the loader may know this library by a path from a working directory that then changes.
[[maybe_unused]] const std::filesystem::path& kFoundAtLoad = libraryFolder();

}  // namespace
}  // namespace tandem::internal
