// .npz, safetensors and ND4J's files, whole and damaged. The Python tests check them against NumPy and safetensors.
#include <cstring>

#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using enum DataType;
using namespace std::string_literals;
using io::Archive;
using Bytes = std::vector<std::byte>;

io::Source from(const std::string& text) { return std::as_bytes(std::span(text)); }

Archive safetensorsWith(const std::string& header, const std::string& data = "") {
  const uint64_t length = header.size();
  return Archive::openSafetensors(from(std::string(reinterpret_cast<const char*>(&length), 8) + header + data));
}

Archive tensorWith(const std::string& dtype, const std::string& shape, const std::string& offsets, size_t bytes) {
  return safetensorsWith(R"({"a":{"dtype":)" + dtype + R"(,"shape":)" + shape + R"(,"data_offsets":)" + offsets + "}}",
                         std::string(bytes, '\1'));
}

std::string bigEndian(int64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
  return text;
}

std::string nd4jBlock(const std::string& mode, const std::string& type, int size, const std::vector<int64_t>& values) {
  std::string block = bigEndian(std::ssize(mode), 2) + mode + bigEndian(std::ssize(values), mode == "DIRECT" ? 4 : 8) +
                      bigEndian(std::ssize(type), 2) + type;
  for (const int64_t value : values) block += bigEndian(value, size);
  return block;
}

NDArray nd4jWith(const std::vector<int64_t>& shapeInfo, const std::string& type, const std::vector<int64_t>& values) {
  return io::loadNd4j(
      from(nd4jBlock("MIXED_DATA_TYPES", "LONG", 8, shapeInfo) + nd4jBlock("MIXED_DATA_TYPES", type, 2, values)));
}

TEST(Archives, KeepEveryDtypeAndLayout) {
  io::NamedArrays arrays{{"", 3}, {"ø/\"\\", NDArray()}, {"wide", counting({3}).broadcastTo({2, 3})}};
  for (const DataType type : kAllTypes) {
    if (type != BFLOAT16) arrays.emplace_back(nameOf(type), counting({3, 1, 3}, type).transpose());
  }
  Bytes stored;
  Bytes deflated;
  Bytes tensors;
  io::saveNpz(&stored, arrays);
  io::saveNpz(&deflated, arrays, true);
  EXPECT_LT(deflated.size(), stored.size());
  io::saveSafetensors(&tensors, arrays, {{"k", "\0"s}});
  EXPECT_EQ(Archive::openSafetensors(tensors).metadata().at("k"), "\0"s);
  for (const Archive& archive :
       {Archive::openNpz(stored), Archive::openNpz(deflated), Archive::openSafetensors(tensors)}) {
    EXPECT_EQ(archive.loadAll().size(), arrays.size());
    for (const auto& [name, array] : arrays) {
      EXPECT_TRUE(identical(archive.load(name), array)) << name;
      EXPECT_TRUE(identical(archive.map(name), array) && archive.map(name).isReadOnly()) << name;
    }
  }
}

TEST(Archives, ARefusedSaveLeavesTheBytes) {
  Bytes bytes(3);
  EXPECT_ERROR(BAD_INPUT, "two arrays are named 'a'", io::saveNpz(&bytes, {{"a", 1}, {"a", 2}}));
  EXPECT_ERROR(BAD_INPUT, "NUL", io::saveNpz(&bytes, {{"a\0"s, 1}}));
  EXPECT_ERROR(BAD_INPUT, "UTF-8", io::saveNpz(&bytes, {{"\xff", 1}}));
  EXPECT_ERROR(BAD_INPUT, "UTF-8", io::saveSafetensors(&bytes, {{"\xff", 1}}));
  EXPECT_ERROR(BAD_INPUT, "__metadata__", io::saveSafetensors(&bytes, {{"__metadata__", 1}}));
  EXPECT_EQ(bytes.size(), 3);
}

TEST(Archives, EveryTruncationIsRefused) {
  Bytes zipped;
  Bytes tensors;
  io::saveNpz(&zipped, {{"a", counting({9})}}, true);
  io::saveSafetensors(&tensors, {{"a", counting({9})}});
  for (; !zipped.empty(); zipped.pop_back())
    EXPECT_ERROR(FILE_ERROR, "openNpz: ", Archive::openNpz(std::span(zipped).first(zipped.size() - 1)));
  for (; tensors.size() > 1; tensors.pop_back())
    EXPECT_ERROR(FILE_ERROR, "truncated", Archive::openSafetensors(std::span(tensors).first(tensors.size() - 1)));
}

TEST(Archives, NoChangedByteOfAnNpzGivesWrongValues) {
  for (const bool compress : {false, true}) {
    Bytes bytes;
    io::saveNpz(&bytes, {{"a", counting({9})}}, compress);
    size_t refused = 0;
    for (std::byte& byte : bytes) {
      byte ^= std::byte{0x41};
      try {
        EXPECT_TRUE(identical(Archive::openNpz(bytes).load("a"), counting({9})));
      } catch (const Error&) {
        ++refused;
      }
      byte ^= std::byte{0x41};
    }
    EXPECT_GT(refused, bytes.size() / 2);
  }
}

TEST(Archives, AnNpzThatClaimsTooMuchIsRefused) {
  Bytes bytes;
  io::saveNpz(&bytes, {{"a", counting({9})}}, true);
  const size_t entry = std::string_view(reinterpret_cast<char*>(bytes.data()), bytes.size()).rfind("PK\1\2");
  std::memset(&bytes[entry + 24], 0x7f, 4);
  EXPECT_ERROR(FILE_ERROR, "'a': it claims 2139062143 bytes", Archive::openNpz(bytes).load("a"));
}

TEST(Archives, SafetensorsNamesWhatIsWrong) {
  EXPECT_ERROR(FILE_ERROR, "not a safetensors file", Archive::openSafetensors(from("<!DOCTYPE html><html>")));
  EXPECT_ERROR(FILE_ERROR, "a Git LFS pointer", Archive::openSafetensors(from("version https://git-lfs")));
  EXPECT_ERROR(FILE_ERROR, "no JSON object", safetensorsWith("{\"a\":"));
  EXPECT_ERROR(FILE_ERROR, "no JSON object", safetensorsWith(std::string(1e6, '[') + std::string(1e6, ']')));
  EXPECT_ERROR(FILE_ERROR, "no JSON object", safetensorsWith(std::string(4e6, '[')));
  EXPECT_EQ(safetensorsWith(R"({"__metadata__":{"\"":")" + std::string(4e6, '[') + "\"}}").metadata().size(), 1);
  EXPECT_ERROR(FILE_ERROR, "not all text", safetensorsWith(R"({"__metadata__":{"a":1}})"));
  EXPECT_ERROR(FILE_ERROR, "'a' has no list", safetensorsWith(R"({"a":1})"));
  EXPECT_ERROR(FILE_ERROR, "sizes as its shape", tensorWith("\"U8\"", "[-1]", "[0,1]", 1));
  EXPECT_ERROR(FILE_ERROR, "needs a dtype", tensorWith("8", "[1]", "[0,1]", 1));
  EXPECT_ERROR(FILE_ERROR, "starts at 1, not 0", tensorWith("\"U8\"", "[1]", "[1,2]", 2));
  EXPECT_ERROR(FILE_ERROR, "1 bytes follow", tensorWith("\"U8\"", "[1]", "[0,1]", 2));
  EXPECT_ERROR(FILE_ERROR, "takes 9000000000000 bytes",
               tensorWith("\"U8\"", "[9000000000000]", "[0,9000000000000]", 1));
  EXPECT_ERROR(FILE_ERROR, "does not take 1 bytes", tensorWith("\"U8\"", "[9000000000000]", "[0,1]", 1).load("a"));
  EXPECT_ERROR(BAD_DATA_TYPE, "'a': dtype 'F8_E4M3'", tensorWith("\"F8_E4M3\"", "[1]", "[0,1]", 1).map("a"));
}

TEST(Archives, AMisalignedTensorIsCopied) {
  for (const char* shape : {"[1]", "[1] "})
    EXPECT_TRUE(holds(tensorWith("\"I16\"", shape, "[0,2]", 2).map("a"), {257}));
}

TEST(Nd4j, ReadsBothOrdersScalarsAndOldReleases) {
  EXPECT_TRUE(identical(nd4jWith({2, 2, 2, 1, 2, 65536, 1, 'f'}, "SHORT", {0, 2, 1, 3}), counting({2, 2}, INT16)));
  EXPECT_TRUE(identical(nd4jWith({0, 4096, 1, 'c'}, "HALF", {0x3c00}), counting({}, FLOAT16, 1)));
  EXPECT_TRUE(identical(nd4jWith({0, 0, 1, 2048 + 8, 1, 'c'}, "BFLOAT16", {}), counting({0}, BFLOAT16)));
  const std::string old = nd4jBlock("DIRECT", "INT", 4, {2, 1, 2, 2, 1, 0, 1, 'c'}) +
                          nd4jBlock("DIRECT", "FLOAT", 4, {0x3f800000, 0x40000000});
  EXPECT_TRUE(identical(io::loadNd4j(from(old)), counting({1, 2}, FLOAT32, 1)));
  for (size_t size = 1; size < old.size(); ++size)
    EXPECT_ERROR(FILE_ERROR, "truncated", io::loadNd4j(from(old.substr(0, size))));
}

std::string asNd4j(const NDArray& array) {
  Bytes bytes;
  io::saveNd4j(&bytes, array);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

TEST(Nd4j, WritesTheBlocksThatNd4jReads) {
  const auto blocks = [](const std::vector<int64_t>& shapeInfo, const char* type, const std::vector<int64_t>& values) {
    return nd4jBlock("MIXED_DATA_TYPES", "LONG", 8, shapeInfo) + nd4jBlock("MIXED_DATA_TYPES", type, 2, values);
  };
  const NDArray matrix = counting({2, 3}, INT16);
  EXPECT_EQ(asNd4j(matrix), blocks({2, 2, 3, 3, 1, 65536, 1, 'c'}, "SHORT", {0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(asNd4j(matrix.transpose()), blocks({2, 3, 2, 1, 3, 65536, 1, 'f'}, "SHORT", {0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(asNd4j(matrix.slice({Slice{}, 1})), blocks({1, 2, 1, 65536, 1, 'c'}, "SHORT", {1, 4}));
  EXPECT_EQ(asNd4j(counting({}, FLOAT16, 1)), blocks({0, 4096, 1, 'c'}, "HALF", {0x3c00}));
  EXPECT_EQ(asNd4j(counting({0}, UINT16)), blocks({1, 0, 1, 8388608 + 65536 + 8, 1, 'c'}, "UINT16", {}));
  EXPECT_TRUE(identical(matrix, counting({2, 3}, INT16)));
}

TEST(Nd4j, KeepsEveryRealDtypeAndALargeArray) {
  for (const DataType type : kAllTypes) {
    const NDArray array = counting({3, 1, 4}, type).permute({1, 2, 0});
    if (isComplex(type)) {
      EXPECT_ERROR(BAD_DATA_TYPE, "ND4J has no complex", asNd4j(array));
    } else {
      EXPECT_TRUE(identical(io::loadNd4j(from(asNd4j(array))), array));
    }
  }
  // It is written in several pieces.
  const NDArray large = ops::range(2'200'001).reshape({1, -1});
  EXPECT_EQ(ops::not_equals(io::loadNd4j(from(asNd4j(large))), large).sum().e<int64_t>(), 0);
}

TEST(Nd4j, ADataSetHasTheArraysThatItsFlagsName) {
  using Names = std::vector<std::string>;
  const std::string first = asNd4j(counting({2, 3}, FLOAT32));
  const std::string second = asNd4j(counting({2}, INT8, 5));
  const Archive all = Archive::openNd4j(from("\x1b" + first + second + second + first));
  EXPECT_EQ(all.names(), (Names{"features", "labels", "featuresMask", "labelsMask"}));
  EXPECT_TRUE(holds(all.load("labels"), {5, 6}));
  EXPECT_TRUE(identical(all.load("labelsMask"), counting({2, 3}, FLOAT32)));
  // The labels are the features, and the examples' metadata follows the labels' mask.
  const Archive shared = Archive::openNd4j(from(char{1 + 4 + 16 + 32} + first + second + "Java's objects"));
  EXPECT_EQ(shared.names(), (Names{"features", "labels", "labelsMask"}));
  EXPECT_TRUE(identical(shared.load("labels"), counting({2, 3}, FLOAT32)));
  EXPECT_TRUE(holds(shared.load("labelsMask"), {5, 6}));
  EXPECT_EQ(Archive::openNd4j(from("\0"s)).names(), Names());
}

TEST(Nd4j, ADamagedDataSetIsRefusedWhenItIsOpened) {
  const std::string array = asNd4j(counting({2}, FLOAT32));
  const std::string whole = "\3" + array + array;
  for (size_t size = 1; size < whole.size(); ++size)
    EXPECT_ERROR(FILE_ERROR, "truncated", Archive::openNd4j(from(whole.substr(0, size))));
  EXPECT_ERROR(FILE_ERROR, "2 bytes follow", Archive::openNd4j(from(whole + "..")));
  for (const std::string& other : {array, "\4" + array, "\7" + array, "\x18" + array, "4 100\n"s})
    EXPECT_ERROR(FILE_ERROR, "neither a DataSet nor a DL4J model", Archive::openNd4j(from(other)));
  EXPECT_ERROR(FILE_ERROR, "begins as a DataSet", io::loadNd4j(from(whole)));
}

TEST(Nd4j, NamesWhatIsWrong) {
  EXPECT_ERROR(BAD_DATA_TYPE, "'UTF8'", nd4jWith({0, 0, 1, 'c'}, "UTF8", {}));
  EXPECT_ERROR(FILE_ERROR, "no shapeInfo", nd4jWith({3, 0, 1, 'c'}, "SHORT", {}));
  EXPECT_ERROR(BAD_SHAPE, "does not fit", nd4jWith({1, 1LL << 40, 1, 65536, 1, 'c'}, "SHORT", {1}));
}

}  // namespace
}  // namespace tandem::testing
