// Stands in for the driver's loading of generated kernels. TANDEM_EMULATOR_CXX names a C++ compiler, which builds the
// very source that NVRTC would get. Without it the emulator is like a machine that has no NVRTC. If
// TANDEM_EMULATOR_NVRTC is the path of the real NVRTC, that must also compile each source, for an H100.
#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

#include "array/cuda/runtime.h"
#include "array/fail.h"
#include "ops/helpers/cuda/RuntimeKernel.h"
#include "tests_cuda/emulator/commands.h"

namespace tandem::internal::cuda {
namespace {

namespace fs = std::filesystem;

constexpr const char* kBefore = R"(
#define __global__
#define __device__
#define __launch_bounds__(threads)
static thread_local struct { unsigned x; } blockIdx, threadIdx, gridDim;
)";

constexpr const char* kAfter = R"(
extern "C" void runThread(const uint64_t* words, unsigned block, unsigned thread, unsigned blocks) {
  blockIdx.x = block;
  threadIdx.x = thread;
  gridDim.x = blocks;
  fused(*reinterpret_cast<const Parameters*>(words));
}
)";

class HostKernel final : public RuntimeKernel {
 public:
  // The library is never unloaded.
  explicit HostKernel(const fs::path& library) {
    void* loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (loaded == nullptr) fail(Status::DEVICE_ERROR, "cannot load a generated kernel: ", dlerror());
    runThread_ = reinterpret_cast<decltype(runThread_)>(dlsym(loaded, "runThread"));
  }

  void launch(const LaunchContext& context, unsigned blocks, List<uint64_t> words) const override {
    const auto thread = [run = runThread_, copy = std::vector(words.begin(), words.end())] {
      run(copy.data(), blockIdx.x, threadIdx.x, gridDim.x);
    };
    check(queueKernel({blocks, kBlockThreads, 0, streamOf(context)}, thread), "launch a kernel",
          Status::KERNEL_FAILURE);
    detail::countLaunch();
  }

 private:
  void (*runThread_)(const uint64_t*, unsigned, unsigned, unsigned);
};

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = fs::temp_directory_path() / "tandem-emulator-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) fail(Status::DEVICE_ERROR, "cannot make a folder for a generated kernel");
    path = pattern;
  }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  fs::path path;
};

}  // namespace

std::shared_ptr<const RuntimeKernel> loadRuntimeKernel(const std::string& source, int /*device*/) {
  const char* compiler = std::getenv("TANDEM_EMULATOR_CXX");
  if (compiler == nullptr)
    fail(Status::DEVICE_ERROR, "the emulator compiles kernels only if TANDEM_EMULATOR_CXX is set");
  if (std::getenv("TANDEM_EMULATOR_NVRTC") != nullptr) machineCodeOf(source, 90);
  const ScratchFolder folder;
  for (const auto& [path, contents] : embeddedHeaders()) {
    fs::create_directories((folder.path / path).parent_path());
    std::ofstream(folder.path / path) << contents;
  }
  std::ofstream(folder.path / "fused.cpp") << kBefore << source << kAfter;
  // A GPU would fault on a misaligned access.
  if (!emulator::succeeds({compiler, "-std=c++20", "-w", "-shared", "-fPIC", "-ffp-contract=off",
                           "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error", "-I", folder.path,
                           folder.path / "fused.cpp", "-o", folder.path / "fused.so"}))
    fail(Status::DEVICE_ERROR, compiler, " cannot compile a generated kernel");
  return std::make_shared<HostKernel>(folder.path / "fused.so");
}

}  // namespace tandem::internal::cuda
