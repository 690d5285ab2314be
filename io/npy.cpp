#include "io/NpyHeader.h"
#include "io/formats.h"

namespace tandem::internal {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
// The header of any array that we can hold is under 1 KiB, so a longer one is nearly all padding.
constexpr uint32_t kMaxHeaderBytes = 1 << 20;
constexpr size_t kDataAlignment = 64;

}  // namespace

NDArray readNpy(Input& input) {
  const std::string magic = input.readText(std::min(std::ssize(kMagic), input.bytesLeft()), "the signature");
  if (magic.starts_with("PK")) fail(Status::FILE_ERROR, "it is a zip archive, such as a .npz, and not a .npy file");
  if (!kMagic.starts_with(magic)) fail(Status::FILE_ERROR, "it is not a .npy file");

  uint8_t version[2];
  input.read(version, sizeof version, "the version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail(Status::FILE_ERROR, "format version ", int{version[0]}, ".", int{version[1]}, " is not 1.0, 2.0 or 3.0");
  }
  uint32_t length = 0;
  input.read(&length, version[0] == 1 ? 2 : 4, "the header's length");
  input.require(length, "the header");
  if (length > kMaxHeaderBytes)
    fail(Status::FILE_ERROR, "the header has ", length, " bytes, and the limit is ", kMaxHeaderBytes);
  const NpyHeader header = NpyHeader::parse(input.readText(length, "the header"));
  return input.readArray(header.type, header.extents, header.fortranOrder ? 'f' : 'c', header.bigEndian);
}

NpyParts::NpyParts(const NDArray& array) : header(kMagic) {
  const bool fortranOrder = array.isContiguous('f') && !array.isContiguous('c');
  elements = fortranOrder ? array.transpose() : array;
  const std::string dictionary = NpyHeader{array.dataType(), false, fortranOrder, array.shape()}.toString();
  const size_t prefix = kMagic.size() + 4;
  const size_t length = (prefix + dictionary.size()) / kDataAlignment * kDataAlignment + kDataAlignment - prefix;
  header += {1, 0, static_cast<char>(length & 0xff), static_cast<char>(length >> 8)};
  header.append(dictionary).append(length - dictionary.size() - 1, ' ').push_back('\n');
}

}  // namespace tandem::internal
