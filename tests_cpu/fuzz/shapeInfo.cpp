// A shapeInfo and an offset from C, on a small buffer.
#include <tandem/native/tandem_c.h>

#include <cstring>

#include "tests_cpu/fuzz/fuzz.h"

// A byte is a small word, or a power of two less 0 or 1; 255 comes before a whole word.
int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace tandem;
  std::vector<int64_t> words;
  for (size_t at = 0; at < size; ++at) {
    const int byte = data[at];
    words.push_back(byte < 128 ? byte - 8 : static_cast<int64_t>((uint64_t{1} << byte % 64) - (byte < 192 ? 0 : 1)));
    if (byte != 255 || size - at <= sizeof(int64_t)) continue;
    std::memcpy(&words.back(), data + at + 1, sizeof(int64_t));
    at += sizeof(int64_t);
  }
  if (words.empty()) return 0;
  std::vector<int64_t> memory(32);
  const std::vector<int64_t> info(words.begin() + 1, words.end());
  tnd_array array = 0;
  if (tnd_array_wrap(memory.data(), 256, info.data(), static_cast<int32_t>(info.size()), words[0], 0, nullptr, nullptr,
                     &array) != TND_OK)
    return 0;
  fuzzing::require(tnd_array_release(array) == TND_OK);
  const NDArray view(DataBuffer::wrap(memory.data(), 256), ShapeInfo::parse(info), words[0]);
  fuzzing::touch(view);
  fuzzing::mayBeRefused([&] { view.e<double>(-1); });
  fuzzing::mayBeRefused(
      [&] { view.slice({Slice{.step = -2}, Index::ellipsis(), Slice{1}}).transpose().isContiguous(); });
  if (view.lengthOf() <= fuzzing::kMaxElements) {
    fuzzing::mayBeRefused([&] { view.reshape({-1}); });
    fuzzing::mayBeRefused([&] { view.assign(ops::reverse(view)); });
  }
  return 0;
}
