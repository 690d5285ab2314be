// Compiling with NVRTC, which is loaded on first use, and keeping what it makes on disk.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

#include "array/fail.h"
#include "blas/cuda/libraries.h"
#include "ops/helpers/cuda/RuntimeKernel.h"
#include "ops/helpers/cuda/nvrtcStandardLibrary.h"

namespace tandem::internal::cuda {
namespace {

namespace fs = std::filesystem;

constexpr EmbeddedHeader kEmbedded[] = {
#include "embeddedHeaders.inc"
};

// Each returns 0 for success.
template <class... Arguments>
int callNvrtc(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(symbolIn(Library::NVRTC, name))(arguments...);
}

class Compilation {
 public:
  explicit Compilation(const std::string& source) {
    std::vector<const char*> names(std::begin(kStandardNames), std::end(kStandardNames));
    std::vector<const char*> texts(names.size(), kStandardLibrary);
    for (const auto& [path, contents] : kEmbedded) {
      names.push_back(path);
      texts.push_back(contents);
    }
    if (callNvrtc("nvrtcCreateProgram", &program_, source.c_str(), "fused.cu", static_cast<int>(names.size()),
                  texts.data(), names.data()) != 0)
      fail(Status::DEVICE_ERROR, "NVRTC cannot create a program");
  }
  ~Compilation() { callNvrtc("nvrtcDestroyProgram", &program_); }  // NOLINT(bugprone-exception-escape): it is loaded
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  std::string run(int capability) const {
    const std::string architecture = text("-arch=sm_", capability);
    // Without contraction, a formula has the bits that it has in the plain kernels.
    const char* const options[] = {"-std=c++20", "-default-device", "-fmad=false", "-w", architecture.c_str()};
    if (callNvrtc("nvrtcCompileProgram", program_, static_cast<int>(std::size(options)), +options) != 0)
      fail(Status::DEVICE_ERROR,
           "NVRTC cannot compile a fused kernel: ", fetch("nvrtcGetProgramLogSize", "nvrtcGetProgramLog").c_str());
    return fetch("nvrtcGetCUBINSize", "nvrtcGetCUBIN");
  }

 private:
  std::string fetch(const char* sizeFunction, const char* function) const {
    size_t size = 0;
    callNvrtc(sizeFunction, program_, &size);
    std::string bytes(size, '\0');
    if (size == 0 || callNvrtc(function, program_, bytes.data()) != 0) fail(Status::DEVICE_ERROR, function, " failed");
    return bytes;
  }

  void* program_ = nullptr;
};

// It is empty if there is to be no cache.
fs::path cacheFolder() {
  if (const char* chosen = std::getenv("TANDEM_CACHE_DIR")) return chosen;
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches != 0)
    return fs::path(caches) / "tandem";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != 0 ? fs::path(home) / ".cache" / "tandem" : fs::path();
}

size_t hashOf(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

// A file has all that its code depends on, the code's hash in 20 characters, and the code. So one that is damaged, or
// has the name by chance, is passed over.
class CachedCode {
 public:
  CachedCode(const std::string& source, int capability) : folder_(cacheFolder()) {
    static const size_t headers = [] {
      std::string all = kStandardLibrary;
      for (const EmbeddedHeader& header : kEmbedded) all += header.contents;
      return hashOf(all);
    }();
    int major = 0;
    int minor = 0;
    callNvrtc("nvrtcVersion", &major, &minor);
    key_ = text("NVRTC ", major, '.', minor, " sm_", capability, " headers ", headers, '\n', source);
    path_ = folder_ / text(hashOf(key_), kSuffix);
  }

  std::string read() const {
    std::ostringstream stream;
    if (!folder_.empty()) stream << std::ifstream(path_, std::ios::binary).rdbuf();
    const std::string contents = stream.str();
    std::string code = contents.substr(std::min(key_.size() + kHashLength, contents.size()));
    return contents == fileOf(code) ? code : "";
  }

  // A cache that cannot be written only costs time.
  void write(const std::string& code) const {
    std::error_code failure;
    if (folder_.empty()) return;
    if (fs::create_directories(folder_, failure)) fs::permissions(folder_, fs::perms::owner_all, failure);
    makeRoom();
    const fs::path unfinished = text(path_.string(), '.', getpid(), kSuffix);
    std::ofstream(unfinished, std::ios::binary) << fileOf(code);
    fs::rename(unfinished, path_, failure);
  }

 private:
  static constexpr const char* kSuffix = ".tandem-kernel";
  static constexpr size_t kHashLength = 20;
  static constexpr size_t kMostFiles = 4096;

  std::string fileOf(const std::string& code) const {
    std::string hash = std::to_string(hashOf(code));
    hash.resize(kHashLength, ' ');
    return key_ + hash + code;
  }

  // Removes the older half of a full cache.
  void makeRoom() const {
    std::error_code failure;
    std::vector<std::pair<fs::file_time_type, fs::path>> files;
    for (fs::directory_iterator entry(folder_, failure), end; entry != end; entry.increment(failure)) {
      if (entry->path().extension() == kSuffix) files.emplace_back(entry->last_write_time(failure), entry->path());
    }
    if (files.size() < kMostFiles) return;
    std::sort(files.begin(), files.end());
    for (size_t i = 0; i < files.size() / 2; ++i) fs::remove(files[i].second, failure);
  }

  fs::path folder_;
  fs::path path_;
  std::string key_;
};

}  // namespace

List<EmbeddedHeader> embeddedHeaders() { return kEmbedded; }

std::string machineCodeOf(const std::string& source, int capability) {
  const CachedCode cached(source, capability);
  std::string code = cached.read();
  if (code.empty()) cached.write(code = Compilation(source).run(capability));
  return code;
}

}  // namespace tandem::internal::cuda
