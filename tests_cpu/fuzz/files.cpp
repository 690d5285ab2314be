// The readers of all the formats. A good file of each that we write is overlaid with the input, so that the fuzzer
// need not invent their structure.
#include <algorithm>

#include "tests_cpu/fuzz/fuzz.h"

namespace {

using namespace tandem;
using Bytes = std::vector<std::byte>;

void readAsEach(const io::Source& source) {
  for (const auto load : {io::loadNpy, io::loadNd4j}) fuzzing::mayBeRefused([&] { fuzzing::touch(load(source)); });
  fuzzing::mayBeRefused([&] { fuzzing::touch(io::loadCsv(source).values); });
  for (const auto open : {io::Archive::openSafetensors, io::Archive::openNpz, io::Archive::openNd4j}) {
    fuzzing::mayBeRefused([&] {
      const io::Archive archive = open(source);
      for (const std::string& name : archive.names()) fuzzing::mayBeRefused([&] { fuzzing::touch(archive.map(name)); });
    });
  }
}

std::vector<Bytes> goodFiles() {
  const NDArray array = ops::eye(2, 3);
  std::vector<Bytes> files(8);
  io::saveNpy(&files[1], array);
  io::saveSafetensors(&files[2], {{"a", array}, {"b", true}}, {{"key", "value"}});
  io::saveNpz(&files[3], {{"a", array}, {"b", true}});
  io::saveNpz(&files[4], {{"a", array}}, true);
  io::saveCsv(&files[5], array, {"a", "b", "c"});
  io::saveNd4j(&files[6], array);
  // A DataSet whose labels are its features.
  files[7] = files[6];
  files[7].insert(files[7].begin(), std::byte{5});
  return files;
}

}  // namespace

// The first byte picks the file, and the next two the part of it that the rest replaces.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const std::vector<Bytes> files = goodFiles();
  if (size < 3) return 0;
  Bytes bytes = files[data[0] % files.size()];
  const auto given = std::as_bytes(std::span(data, size).subspan(3));
  const auto at = bytes.begin() + data[1] * std::ssize(bytes) / 256;
  const auto replaced = std::min<ptrdiff_t>(data[2] % 2 == 0 ? std::ssize(given) : data[2] / 2, bytes.end() - at);
  bytes.insert(bytes.erase(at, at + replaced), given.begin(), given.end());
  readAsEach(bytes);
  return 0;
}
