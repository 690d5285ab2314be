// A compiler launcher that builds CUDA code for the emulator. Its arguments are a command that compiles one file. It
// preprocesses that file, so that launches in headers and macros are found too, translates it, and compiles the result.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

#include "tests_cuda/emulator/commands.h"
#include "tests_cuda/emulator/translator/translate.h"

namespace {

using tandem::emulator::succeeds;

constexpr const char* kWatching = "-fsanitize=kernel-address";

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> preprocess;
  std::vector<std::string> compile;
  std::string object;
  for (int at = 1; at < argc; ++at) {
    const std::string word = argv[at];
    const bool hasValue = at + 1 < argc;
    if (word == "-o" && hasValue) {
      object = argv[++at];
    } else if ((word == "-c" || word == "-MT" || word == "-MF") && hasValue) {
      preprocess.insert(preprocess.end(), {word == "-c" ? "-E" : word, argv[++at]});
    } else {
      preprocess.push_back(word);
      if (word != "-MD") compile.push_back(word);
    }
  }
  // The emulator watches memory through the hooks of one sanitizer, which the user's own would clash with.
  const auto isRealSanitizer = [](const std::string& word) {
    return word.starts_with("-fsanitize=") && word != kWatching &&
           (word.find("address") != std::string::npos || word.find("thread") != std::string::npos);
  };
  if (std::ranges::any_of(compile, isRealSanitizer)) {
    const auto isForWatching = [](const std::string& word) {
      return word == kWatching || word.starts_with("--param=asan-");
    };
    std::erase_if(preprocess, isForWatching);
    std::erase_if(compile, isForWatching);
  }
  if (object.empty()) {
    std::cerr << "usage: tandem_cuda_translator COMPILER [OPTIONS] -o OBJECT -c SOURCE\n";
    return 2;
  }

  const std::string translated = object + ".ii";
  preprocess.insert(preprocess.end(), {"-o", translated});
  if (!succeeds(preprocess)) return 1;
  std::ostringstream source;
  source << std::ifstream(translated).rdbuf();
  if (!(std::ofstream(translated) << tandem::emulator::translate(source.str()) << std::flush)) {
    std::cerr << "cannot write " << translated << '\n';
    return 1;
  }
  compile.insert(compile.end(), {"-o", object, "-c", translated});
  return succeeds(compile) && std::remove(translated.c_str()) == 0 ? 0 : 1;
}
