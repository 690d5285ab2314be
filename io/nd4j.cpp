// ND4J writes two blocks, the shapeInfo and the data, with Java's DataOutput. Each is the name of an allocation mode, a
// count, the name of a dtype and then big-endian elements.
#include <array>
#include <vector>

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
// The allocation mode that ND4J writes today.
constexpr std::string_view kMode = "MIXED_DATA_TYPES";
constexpr int64_t kLongestName = 16;
constexpr int64_t kEmptyFlag = 8;

int64_t readNumber(Input& input, DataType type) { return input.readArray(type, {}, 'c', true).e<int64_t>(); }

std::string readName(Input& input, int64_t length) {
  return length > kLongestName ? "" : input.readText(length, "a block's header");
}

struct BlockHeader {
  DataType type;
  int64_t count;
};

BlockHeader readHeader(Input& input, int64_t maxCount) {
  const int64_t length = readNumber(input, UINT16);
  // Two kinds of file that are often named .bin too begin otherwise: with a zip's "PK", or with a byte of flags.
  if (length == ('P' << 8 | 'K'))
    fail(Status::FILE_ERROR, "it is a zip archive and not one array: open a DL4J model as an Archive, with openNd4j");
  if (length % 256 == 0 && isDataSetFlags(length / 256))
    fail(Status::FILE_ERROR, "it begins as a DataSet and not as one array: open it as an Archive, with openNd4j");
  const std::string mode = readName(input, length);
  const bool isOld = mode == "DIRECT" || mode == "HEAP" || mode == "JAVACPP";
  if (!isOld && mode != "LONG_SHAPE" && mode != kMode) fail(Status::FILE_ERROR, "it is not an array that ND4J wrote");
  const int64_t count = readNumber(input, isOld ? INT32 : INT64);
  if (count < 0 || count > maxCount) fail(Status::FILE_ERROR, "a block claims ", count, " elements");
  const std::string name = readName(input, readNumber(input, UINT16));
  const auto* found = std::ranges::find(kTypes, name, [](const auto& entry) { return entry.first; });
  if (found == kTypes.end()) fail(Status::BAD_DATA_TYPE, "dtype ", excerpt(name), " is not supported");
  return {found->second, count};
}

NDArray readBlock(Input& input, int64_t maxCount) {
  const auto [type, count] = readHeader(input, maxCount);
  return input.readArray(type, {count}, 'c', true);
}

std::string bigEndian(int64_t number, int bytes) {
  std::string digits;
  while (bytes-- > 0) digits += static_cast<char>(number >> 8 * bytes);
  return digits;
}

std::string headerOf(DataType type, int64_t count) {
  const auto* found = std::ranges::find(kTypes, type, [](const auto& entry) { return entry.second; });
  if (found == kTypes.end()) fail(Status::BAD_DATA_TYPE, "ND4J has no ", type);
  const std::string_view name = found->first;
  return text(bigEndian(std::ssize(kMode), 2), kMode, bigEndian(count, 8), bigEndian(std::ssize(name), 2), name);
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

int64_t measureNd4j(Input input) {
  const int64_t atFirst = input.bytesLeft();
  readBlock(input, shape::shapeInfoLength(kMaxRank));
  const auto [type, count] = readHeader(input, INT64_MAX / 8);
  input.require(count * sizeOf(type), "the data");
  return atFirst - input.bytesLeft() + count * sizeOf(type);
}

void writeNd4j(Output& output, const NDArray& array) {
  const std::string dataHeader = headerOf(array.dataType(), array.lengthOf());
  const bool fortranOrder = array.isContiguous('f') && !array.isContiguous('c');
  const ShapeInfo dense(array.dataType(), array.shape(), fortranOrder ? 'f' : 'c');
  std::vector<int64_t> words(dense.words(), dense.words() + shape::shapeInfoLength(dense.rank()));
  // A scalar's shapeInfo has an unused extent and stride here, but not in ND4J.
  if (dense.rank() == 0) words.erase(words.begin() + 1, words.begin() + 3);
  std::string headers = headerOf(INT64, std::ssize(words));
  for (const int64_t word : words) headers += bigEndian(word, 8);
  output.write(headers + dataHeader);
  output.writeElements(fortranOrder ? array.transpose() : array, true);
}

}  // namespace tandem::internal
