#include "array/DeviceBackend.h"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "array/fail.h"
#include "array/libraryFolder.h"

namespace tandem::internal {
namespace {

std::string ownBackendPath() {
  constexpr const char* kEmulator = "libtandem_cuda_emulator.so";
  if (dlopen(kEmulator, RTLD_NOW | RTLD_NOLOAD) != nullptr) return kEmulator;
  return libraryFolder() / "libtandem_cuda.so";
}

struct Loaded {
  void* library;
  DeviceBackend* backend;
};

Loaded load() {
  const char* chosen = std::getenv("TANDEM_CUDA_BACKEND");
  const std::string own = ownBackendPath();
  const std::string path = chosen != nullptr && *chosen != '\0' ? chosen : own;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr && path == own && !std::filesystem::exists(path)) {
    fail(Status::DEVICE_ERROR,
         "CUDA is unavailable: this Tandem was built without its CUDA back end, which needs nvcc ",
         "from the CUDA Toolkit, 12 or newer. Put nvcc on PATH or set CUDA_HOME, and build again; with pip, add ",
         "--force-reinstall --no-cache-dir. The missing file is ", path);
  }
  if (library == nullptr) fail(Status::DEVICE_ERROR, "CUDA is unavailable: the back end did not load: ", dlerror());
  const auto entry = reinterpret_cast<decltype(&tnd_device_backend)>(dlsym(library, "tnd_device_backend"));
  if (entry == nullptr) fail(Status::DEVICE_ERROR, path, " is not a Tandem back end");
  DeviceBackend* backend = entry(DeviceBackend::kVersion);
  if (backend == nullptr) fail(Status::DEVICE_ERROR, path, " was built for another version of libtandem");
  return {library, backend};
}

// A failure is not remembered: the next call tries again, and gives the reason again.
const Loaded& loaded() {
  static const Loaded once = load();
  return once;
}

}  // namespace

DeviceBackend& deviceBackend() { return *loaded().backend; }

std::vector<std::string>& pythonPackageFolders() {
  static std::vector<std::string> folders;
  return folders;
}

void* deviceBackendSymbol(const char* name) {
  void* symbol = dlsym(loaded().library, name);
  if (symbol == nullptr) fail(Status::DEVICE_ERROR, "the CUDA back end has no ", name);
  return symbol;
}

}  // namespace tandem::internal
