// Index expressions as text, to read, write and accumulate. The first bytes choose the source and the index arrays.
#include "tests_cpu/fuzz/fuzz.h"

namespace {

using namespace tandem;
using fuzzing::require;

constexpr size_t kHeaderBytes = 16;
// What the bytes from 128 up stand for, so that most texts can be parsed.
constexpr const char* kWords[] = {"?,",
                                  ":,",
                                  "::-1,",
                                  "1:,",
                                  "None,",
                                  "...,",
                                  "0,",
                                  "-1,",
                                  "[0, 0],",
                                  "[],",
                                  "True,",
                                  "9223372036854775807",
                                  "-9223372036854775808"};

Shape extentsOf(fuzzing::Decisions& decide, int mostAxes) {
  const int rank = decide.next() % (mostAxes + 1);
  const int digits = decide.next();
  Shape extents;
  for (int axis = 0; axis < rank; ++axis) extents.push_back((3 + (digits >> (2 * axis))) % 4);
  return extents;
}

// Each element is its position in C order.
NDArray numbered(const Shape& extents) {
  const NDArray array = NDArrayFactory::zeros(extents, DataType::INT64);
  for (int64_t i = 0; i < array.lengthOf(); ++i) array.p(i, i);
  return array;
}

void check(const NDArray& source, const std::vector<Index>& key) {
  const NDArray positions = source.get(key).dup();
  if (positions.lengthOf() > fuzzing::kMaxElements) return;
  // What was read says where writing must go.
  std::vector<int64_t> visits(source.lengthOf());
  for (const int64_t position : positions.toVector<int64_t>()) ++visits.at(position);
  const NDArray added = ops::zeros_as(source).addAt(key, 1);
  const NDArray written = ops::zeros_as(source).put(key, positions + 1);
  for (int64_t i = 0; i < source.lengthOf(); ++i)
    require(added.e<int64_t>(i) == visits[i] && written.e<int64_t>(i) == (visits[i] > 0 ? i + 1 : 0));
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < kHeaderBytes) return 0;
  fuzzing::Decisions decide(std::span(data, kHeaderBytes));
  const NDArray source = numbered(extentsOf(decide, 4)).dup(decide.next() % 2 == 0 ? 'c' : 'f');
  std::string text;
  for (const uint8_t byte : std::span(data, size).subspan(kHeaderBytes))
    text += byte < 128 ? std::string(1, static_cast<char>(byte)) : kWords[byte % std::size(kWords)];
  std::vector<NDArray> arrays;
  for (const char letter : text) {
    if (letter != '?') continue;
    const NDArray values = ops::floormod(numbered(extentsOf(decide, 2)), 1 + decide.next() % 5) - 1;
    arrays.push_back(values.cast(decide.oneOf(std::array{DataType::INT64, DataType::BOOL, DataType::INT8})));
  }
  fuzzing::mayBeRefused([&] { check(source, Index::parse(text, arrays)); });
  return 0;
}
