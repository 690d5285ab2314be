#include "io/ZipReader.h"

#include <algorithm>

#include "io/ZipFile.h"

namespace tandem::internal {
namespace {

// Deflate takes at least 2 bits for a run of 258 bytes.
constexpr uint64_t kMaxDeflateRatio = 1032;

}  // namespace

// One reader's way into an archive. libzip's handles serve one thread at a time.
class ZipReader::Cursor final : public ZipFile {
 public:
  explicit Cursor(const Contents& contents) : contents_(contents), zip_(open(ZIP_RDONLY)) {}

  // Names are decoded as the format says, which is how NumPy reads them.
  std::vector<Entry> entries() {
    std::vector<Entry> all(zip_get_num_entries(zip_.get(), 0));
    for (size_t i = 0; i < all.size(); ++i) {
      zip_stat_t found;
      const auto stat = [&](zip_flags_t encoding) {
        if (zip_stat_index(zip_.get(), i, encoding, &found) != 0) failWith(zip_get_error(zip_.get()));
      };
      // libzip's table of CP437 would turn ASCII's control characters into pictures.
      stat(ZIP_FL_ENC_RAW);
      if (std::ranges::any_of(std::string_view(found.name), [](uint8_t c) { return c > 127; })) stat(ZIP_FL_ENC_STRICT);
      all[i] = {found.name, found.index, found.size, found.comp_size, found.comp_method};
    }
    return all;
  }

  void readWhole(const Entry& entry, const std::function<void(Input&)>& read) {
    const uint64_t held = std::min<uint64_t>(entry.storedBytes, contents_.size());
    const bool isBounded = entry.method == ZIP_CM_STORE || entry.method == ZIP_CM_DEFLATE;
    if (entry.bytes > (isBounded ? held * (entry.method == ZIP_CM_STORE ? 1 : kMaxDeflateRatio) : INT64_MAX))
      fail(Status::FILE_ERROR, "it claims ", entry.bytes, " bytes, which ", held, " in the archive cannot hold");
    const File file = openEntry(entry);
    Input input(static_cast<int64_t>(entry.bytes), [&](void* to, int64_t bytes) {
      for (int64_t done = 0, count = 0; done < bytes; done += count) {
        count = readSome(file, static_cast<char*>(to) + done, bytes - done);
        if (count == 0) fail(Status::FILE_ERROR, "it is shorter than the archive claims");
      }
    });
    read(input);
    // The checksum is compared when the end is read.
    if (char beyond = 0; readSome(file, &beyond, 1) != 0) fail(Status::FILE_ERROR, "more bytes follow the data");
  }

  bool beginsWith(const Entry& entry, char wanted) {
    char first = 0;
    return readSome(openEntry(entry), &first, 1) == 1 && first == wanted;
  }

 private:
  using File = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

  File openEntry(const Entry& entry) {
    File file(zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
    if (!file) failWith(zip_get_error(zip_.get()));
    return file;
  }

  // Some releases of libzip keep the size of a read in 32 bits.
  int64_t readSome(const File& file, char* to, int64_t bytes) {
    const int64_t count = zip_fread(file.get(), to, std::min<int64_t>(bytes, 1 << 30));
    if (count < 0) failWith(zip_file_get_error(file.get()));
    return count;
  }

  // The position is our own, as forked processes would share that of the descriptor.
  zip_int64_t serve(void* data, zip_uint64_t size, zip_source_cmd_t command) override {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = contents_.size();
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_READ: {
        const auto count = static_cast<int64_t>(std::min<uint64_t>(size, contents_.size() - position_));
        contents_.from(position_).read(data, count, "the archive");
        position_ += count;
        return count;
      }
      case ZIP_SOURCE_TELL:
        return position_;
      case ZIP_SOURCE_SEEK: {
        const int64_t position = zip_source_seek_compute_offset(position_, contents_.size(), data, size, &error_);
        if (position >= 0) position_ = position;
        return position < 0 ? -1 : 0;
      }
      default:
        return 0;
    }
  }

  int64_t position_ = 0;
  const Contents& contents_;
  Zip zip_;
};

ZipReader::ZipReader(const io::Source& source) : contents_(source, true) { contents_.awaitNewTimestamp(); }

ZipReader::~ZipReader() {
  for (Cursor* cursor : idle_) delete cursor;
}

// It takes an idle cursor or opens one. There is no lock, which a forked child could inherit.
void ZipReader::withCursor(const std::function<void(Cursor&)>& use) {
  contents_.checkUnchanged();
  std::unique_ptr<Cursor> cursor;
  for (size_t i = 0; i < idle_.size() && !cursor; ++i) cursor.reset(idle_[i].exchange(nullptr));
  if (!cursor) cursor = std::make_unique<Cursor>(contents_);
  use(*cursor);
  for (size_t i = 0; i < idle_.size() && cursor; ++i) cursor.reset(idle_[i].exchange(cursor.release()));
  contents_.checkUnchanged();
}

std::vector<ZipReader::Entry> ZipReader::entries() {
  std::vector<Entry> all;
  withCursor([&](Cursor& cursor) { all = cursor.entries(); });
  return all;
}

NDArray ZipReader::readArray(const Entry& entry, NDArray (*read)(Input&)) {
  NDArray array;
  withCursor([&](Cursor& cursor) { cursor.readWhole(entry, [&](Input& input) { array = read(input); }); });
  return array;
}

std::string ZipReader::readText(const Entry& entry) {
  std::string contents;
  withCursor([&](Cursor& cursor) {
    cursor.readWhole(entry, [&](Input& input) { contents = input.readText(input.bytesLeft(), entry.name); });
  });
  return contents;
}

bool ZipReader::beginsWith(const Entry& entry, char first) {
  bool does = false;
  withCursor([&](Cursor& cursor) { does = cursor.beginsWith(entry, first); });
  return does;
}

}  // namespace tandem::internal
