// Runs the encoder of a BERT checkpoint, such as sentence-transformers/all-MiniLM-L6-v2, on token ids.
// Usage: minilm FOLDER IDS.npy STATES.npy
// The folder has model.safetensors. The ids are [sentences, tokens], where 0 pads, and the last states are saved.
#include "minilm.h"

#include <algorithm>
#include <chrono>

#include <iostream>
#include <map>

namespace {

using namespace tandem;

std::map<std::string, NDArray> loadWeights(const std::filesystem::path& folder) {
  const io::Archive archive = io::Archive::openSafetensors(folder / "model.safetensors");
  std::map<std::string, NDArray> weights;
  for (const std::string& name : archive.names()) weights[name] = archive.load(name);
  return weights;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 4) throw std::runtime_error("usage: minilm FOLDER IDS.npy STATES.npy");
  const minilm::Encoder encoder(loadWeights(arguments[1]));
  const NDArray ids = io::loadNpy(arguments[2]);
  io::saveNpy(arguments[3], encoder(ids));

  std::vector<double> times(15);
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    encoder(ids);
    LaunchContext::current().synchronize();
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  std::cout << "median ms: " << times[times.size() / 2] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
