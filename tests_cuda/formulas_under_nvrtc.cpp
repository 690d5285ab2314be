// Compiles a kernel of every device formula with NVRTC. The arguments are the root folder and other include folders.
#include <nvrtc.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <regex>
#include <string>
#include <vector>

#include "ops/helpers/cuda/nvrtcStandardLibrary.h"

namespace {

using tandem::internal::cuda::kStandardLibrary;
using tandem::internal::cuda::kStandardNames;

constexpr const char* kKernel = R"(
using namespace tandem::math;
template <class F, class T, class... Inputs>
T firstOutput(const T* x, Inputs... inputs) {
  if constexpr (sizeof...(inputs) < F::kInputs) {
    return firstOutput<F>(x + 1, inputs..., *x);
  } else if constexpr (std::is_integral_v<T>) {
    return outputOf<F, 0>(F::applyInteger(inputs...));
  } else {
    return outputOf<F, 0>(F::apply(inputs...));
  }
}
template <class F>
__global__ void kernel(float* singles, double* doubles, int64_t* integers) {
  if constexpr (F::kHasFloats) *singles = firstOutput<F>(singles), *doubles = firstOutput<F>(doubles);
  if constexpr (F::kHasIntegers) *integers = firstOutput<F>(integers);
}
)";

}  // namespace

int main(int count, char** arguments) try {
  std::string includes = "#include <ops/math/reducers.h>\n";
  std::string instances;
  const std::regex formula("^struct (\\w+) :.*");
  for (const auto& family : std::filesystem::directory_iterator(arguments[1] + std::string("/ops/math/formulas"))) {
    includes += "#include \"" + family.path().string() + "\"\n";
    std::ifstream file(family.path());
    for (std::string line, before; std::getline(file, line); before = line) {
      if (std::regex_match(line, formula) && !before.starts_with("template"))
        instances +=
            std::regex_replace(line, formula, "template __global__ void kernel<$1>(float*, double*, int64_t*);\n");
    }
  }

  std::vector<const char*> options = {"-std=c++20", "-default-device", "-fmad=false"};
  for (int i = 1; i < count; ++i) options.insert(options.end(), {"-I", arguments[i]});
  const std::vector<const char*> headers(std::size(kStandardNames), kStandardLibrary);
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, (includes + kKernel + instances).c_str(), "formulas.cu",
                     static_cast<int>(headers.size()), headers.data(), kStandardNames);
  const nvrtcResult result = nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  size_t length = 0;
  nvrtcGetProgramLogSize(program, &length);
  std::string log(length, ' ');
  nvrtcGetProgramLog(program, log.data());
  std::cout << log << nvrtcGetErrorString(result) << '\n';
  nvrtcDestroyProgram(&program);
  return result == NVRTC_SUCCESS && !instances.empty() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
