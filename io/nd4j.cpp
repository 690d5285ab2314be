// ND4J writes two blocks, the shapeInfo and the data, with Java's DataOutput. Each is the name of an allocation mode, a
// count, the name of a dtype and then big-endian elements.
#include <array>

#include "io/formats.h"

namespace tandem::internal {
namespace {

using enum DataType;

constexpr std::array<std::pair<std::string_view, DataType>, 13> kTypes{{{"DOUBLE", FLOAT64},
                                                                        {"FLOAT", FLOAT32},
                                                                        {"HALF", FLOAT16},
                                                                        {"BFLOAT16", BFLOAT16},
                                                                        {"LONG", INT64},
                                                                        {"INT", INT32},
                                                                        {"SHORT", INT16},
                                                                        {"BYTE", INT8},
                                                                        {"UINT64", UINT64},
                                                                        {"UINT32", UINT32},
                                                                        {"UINT16", UINT16},
                                                                        {"UBYTE", UINT8},
                                                                        {"BOOL", BOOL}}};
constexpr int64_t kLongestName = 16;
constexpr int64_t kEmptyFlag = 8;

int64_t readNumber(Input& input, DataType type) { return input.readArray(type, {}, 'c', true).e<int64_t>(); }

std::string readName(Input& input) {
  const int64_t length = readNumber(input, UINT16);
  return length > kLongestName ? "" : input.readText(length, "a block's header");
}

NDArray readBlock(Input& input, int64_t maxCount) {
  const std::string mode = readName(input);
  const bool isOld = mode == "DIRECT" || mode == "HEAP" || mode == "JAVACPP";
  if (!isOld && mode != "LONG_SHAPE" && mode != "MIXED_DATA_TYPES")
    fail(Status::FILE_ERROR, "it is not an array that ND4J wrote");
  const int64_t count = readNumber(input, isOld ? INT32 : INT64);
  if (count < 0 || count > maxCount) fail(Status::FILE_ERROR, "a block claims ", count, " elements");
  const std::string name = readName(input);
  const auto* found = std::ranges::find(kTypes, name, [](const auto& entry) { return entry.first; });
  if (found == kTypes.end()) fail(Status::BAD_DATA_TYPE, "dtype ", excerpt(name), " is not supported");
  return input.readArray(found->second, {count}, 'c', true);
}

}  // namespace

// Older releases kept an offset where the dtype's bits now are, so the dtype is taken from the data.
NDArray readNd4j(Input& input) {
  const NDArray block = readBlock(input, shape::shapeInfoLength(kMaxRank));
  const std::vector<int64_t> words = block.toVector<int64_t>();
  const int64_t rank = words.empty() ? -1 : words[0];
  if (!isInteger(block.dataType()) || rank < 0 || rank > kMaxRank || std::ssize(words) < 2 * rank + 4)
    fail(Status::FILE_ERROR, "its first block is no shapeInfo");
  const NDArray data = readBlock(input, INT64_MAX);
  if (rank == 0 && (words[words.size() - 3] & kEmptyFlag) != 0) return data.view(ShapeInfo(data.dataType(), {0}), 0);
  const auto part = [&](int64_t first) { return Shape(List<int64_t>(std::span(words).subspan(first, rank))); };
  return data.view(ShapeInfo::strided(data.dataType(), part(1), part(1 + rank), words.back() == 'f' ? 'f' : 'c'), 0);
}

}  // namespace tandem::internal
