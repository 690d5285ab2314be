// Chooses the back end and runs the suite. With --which it only says what it chose.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

std::filesystem::path library(const char* name) {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "lib" / name;
}

void sayWhich() {
  std::puts(isEmulated() ? "The CUDA tests run on the EMULATOR, not on a GPU. It checks logic, and says nothing of "
                           "speed or of the hardware."
                         : "The CUDA tests run on a real GPU.");
}

class Banner : public ::testing::Environment {
  void SetUp() override { sayWhich(); }
  void TearDown() override { sayWhich(); }
};

}  // namespace

bool isEmulated() {
  static const bool emulated = [] {
    if (LaunchContext::deviceCount() == 0)
      setenv("TANDEM_CUDA_BACKEND", library("libtandem_cuda_emulator.so").c_str(), 0);
    const char* chosen = std::getenv("TANDEM_CUDA_BACKEND");
    return chosen != nullptr && std::string_view(chosen).find("emulator") != std::string_view::npos;
  }();
  return emulated;
}

void* emulatorSymbol(const char* name) { return dlsym(dlopen(std::getenv("TANDEM_CUDA_BACKEND"), RTLD_NOW), name); }

const TestKernels& testKernels() {
  static const TestKernels& kernels = []() -> const TestKernels& {
    void* module =
        dlopen(library(isEmulated() ? "libtest_kernels_emulated.so" : "libtest_kernels.so").c_str(), RTLD_NOW);
    if (module == nullptr) throw std::runtime_error(dlerror());
    return *reinterpret_cast<decltype(&test_kernels)>(dlsym(module, "test_kernels"))();
  }();
  return kernels;
}

}  // namespace tandem::testing

int main(int argc, char** argv) {
  // The tests compare the device with the CPU, and choose each themselves.
  unsetenv("TANDEM_DEVICE");
  testing::InitGoogleTest(&argc, argv);
  if (argc > 1 && std::string_view(argv[1]) == "--which") {
    tandem::testing::sayWhich();
    return 0;
  }
  testing::AddGlobalTestEnvironment(new tandem::testing::Banner);
  return RUN_ALL_TESTS();
}
