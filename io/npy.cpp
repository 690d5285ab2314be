#include <tandem/array/NDArrayFactory.h>
#include <tandem/io/npy.h>

#include <algorithm>
#include <bit>
#include <new>
#include <string>

#include "array/Coherence.h"
#include "array/fail.h"
#include "io/File.h"
#include "io/NpyHeader.h"

namespace tandem::io {

using internal::fail;
using internal::NpyHeader;

namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
// The header of any array that we can hold is under 1 KiB, so a longer one is nearly all padding.
constexpr uint32_t kMaxHeaderBytes = 1 << 20;
constexpr size_t kDataAlignment = 64;
// A view that is not dense is written in pieces of this size.
constexpr int64_t kPieceBytes = 16 << 20;

// Puts the function's name and the path before the message of any failure.
template <class Action>
auto namingFailures(const char* function, const std::filesystem::path& path, const Action& action) {
  try {
    // Files are host memory, so a device would only add transfers.
    const LaunchContext::Scope onHost(LaunchContext::cpu());
    return action();
  } catch (const Error& error) {
    fail(error.status(), function, ": ", path.native(), ": ", error.what());
  } catch (const std::bad_alloc&) {
    fail(Status::OUT_OF_MEMORY, function, ": ", path.native(), ": out of host memory");
  } catch (const std::exception& error) {
    fail(Status::FILE_ERROR, function, ": ", path.native(), ": ", error.what());
  }
}

NpyHeader readHeader(internal::InputFile& file) {
  if (file.bytesLeft() == 0) fail(Status::FILE_ERROR, "the file is empty");
  std::string magic(std::min<size_t>(kMagic.size(), file.bytesLeft()), '\0');
  file.read(magic.data(), std::ssize(magic), "the signature");
  if (magic.starts_with("PK")) fail(Status::FILE_ERROR, "it is a zip archive, such as a .npz, and not a .npy file");
  if (!kMagic.starts_with(magic)) fail(Status::FILE_ERROR, "it is not a .npy file");

  uint8_t version[2];
  file.read(version, sizeof version, "the version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail(Status::FILE_ERROR, "format version ", int{version[0]}, ".", int{version[1]}, " is not 1.0, 2.0 or 3.0");
  }
  uint32_t length = 0;
  file.read(&length, version[0] == 1 ? 2 : 4, "the header's length");
  file.require(length, "the header");
  if (length > kMaxHeaderBytes)
    fail(Status::FILE_ERROR, "the header has ", length, " bytes, and the limit is ", kMaxHeaderBytes);
  std::string header(length, '\0');
  file.read(header.data(), length, "the header");
  return NpyHeader::parse(header);
}

template <class Word>
void swapBytes(void* data, int64_t count) {
  auto* words = static_cast<Word*>(data);
  for (int64_t i = 0; i < count; ++i)
    words[i] = static_cast<Word>(__builtin_bswap64(words[i]) >> (64 - 8 * sizeof(Word)));
}

NDArray load(const std::filesystem::path& path) {
  internal::InputFile file(path);
  const NpyHeader header = readHeader(file);
  NDArray array = NDArrayFactory::empty(header.extents, header.type, header.fortranOrder ? 'f' : 'c');
  const int64_t bytes = array.dataBuffer()->bytes();
  const std::string what = internal::text("the data of ", header.type, " ", header.extents);
  file.require(bytes, what);
  file.read(array.buffer(), bytes, what);
  if (const int size = sizeOf(header.type); header.bigEndian && size > 1) {
    (size == 2   ? swapBytes<uint16_t>
     : size == 4 ? swapBytes<uint32_t>
                 : swapBytes<uint64_t>)(array.buffer(), array.lengthOf());
  }
  return array;
}

void writeHeader(internal::OutputFile& file, const std::string& dictionary) {
  const size_t prefix = kMagic.size() + 4;
  const size_t length = (prefix + dictionary.size()) / kDataAlignment * kDataAlignment + kDataAlignment - prefix;
  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(length & 0xff), static_cast<char>(length >> 8)};
  bytes.append(dictionary).append(length - dictionary.size() - 1, ' ').push_back('\n');
  file.write(bytes.data(), std::ssize(bytes));
}

// In C order.
void writeElements(internal::OutputFile& file, const NDArray& array) {
  const int64_t bytes = array.lengthOf() * sizeOf(array.dataType());
  if (array.isContiguous()) {
    const NDArray* const reads[] = {&array};
    internal::Coherence use(LaunchContext::cpu(), {}, reads);
    file.write(array.buffer(), bytes);
    use.commit();
  } else if (bytes <= kPieceBytes) {
    writeElements(file, array.dup('c'));
  } else if (array.sizeAt(0) == 1) {
    writeElements(file, array.slice({0}));
  } else {
    writeElements(file, array.slice({Slice{0, array.sizeAt(0) / 2}}));
    writeElements(file, array.slice({Slice{array.sizeAt(0) / 2}}));
  }
}

void save(const std::filesystem::path& path, const NDArray& array) {
  const bool fortranOrder = array.isContiguous('f') && !array.isContiguous('c');
  const std::string dictionary = NpyHeader{array.dataType(), false, fortranOrder, array.shape()}.toString();
  internal::OutputFile file(path);
  writeHeader(file, dictionary);
  writeElements(file, fortranOrder ? array.transpose() : array);
  file.commit();
}

}  // namespace

NDArray loadNpy(const std::filesystem::path& path) {
  return namingFailures("loadNpy", path, [&] { return load(path); });
}

void saveNpy(const std::filesystem::path& path, const NDArray& array) {
  namingFailures("saveNpy", path, [&] { save(path, array); });
}

}  // namespace tandem::io
