// A .npz file is a zip archive with a .npy file for each array.
#include <zip.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <list>
#include <utility>

#include "array/Coherence.h"
#include "io/formats.h"

namespace tandem::internal {
namespace {

constexpr std::string_view kSuffix = ".npy";
// Deflate takes at least 2 bits for a run of 258 bytes.
constexpr uint64_t kMaxDeflateRatio = 1032;
constexpr size_t kMaxNameBytes = 65535 - kSuffix.size();

using Zip = std::unique_ptr<zip_t, decltype([](zip_t* zip) { zip_discard(zip); })>;

struct ZipError : zip_error_t {
  ZipError() : zip_error_t() { zip_error_init(this); }
  ~ZipError() { zip_error_fini(this); }
  ZipError(const ZipError&) = delete;
  ZipError& operator=(const ZipError&) = delete;
};

[[noreturn]] void failZip(zip_error_t* error) {
  if (zip_error_code_zip(error) == ZIP_ER_MEMORY) throw std::bad_alloc();
  fail(Status::FILE_ERROR, zip_error_code_zip(error) == ZIP_ER_NOZIP ? "it is no zip archive, or its end is missing"
                                                                     : zip_error_strerror(error));
}

// A file of ours, as libzip sees it. An exception waits here while libzip unwinds.
class ZipFile {
 public:
  virtual ~ZipFile() = default;

  Zip open(int flags) {
    ZipError error;
    zip_source_t* source = zip_source_function_create(callback, this, &error);
    Zip zip(source != nullptr ? zip_open_from_source(source, flags, &error) : nullptr);
    if (zip) return zip;
    zip_source_free(source);
    failWith(&error);
  }

  [[noreturn]] void failWith(zip_error_t* error) {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    failZip(error);
  }

 protected:
  virtual zip_int64_t serve(void* data, zip_uint64_t size, zip_source_cmd_t command) = 0;

  ZipError error_;

 private:
  static zip_int64_t callback(void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& file = *static_cast<ZipFile*>(self);
    try {
      return command == ZIP_SOURCE_ERROR ? zip_error_to_data(&file.error_, data, size)
                                         : file.serve(data, size, command);
    } catch (...) {
      file.failure_ = std::current_exception();
      zip_error_set(&file.error_, ZIP_ER_INTERNAL, 0);
      return -1;
    }
  }

  std::exception_ptr failure_;
};

// One reader's way into an archive. libzip's handles serve one thread at a time.
class ZipInput final : public ZipFile {
 public:
  explicit ZipInput(const Contents& contents) : contents_(contents), zip_(open(ZIP_RDONLY)) {}

  // Names are decoded as the format says, which is how NumPy reads them.
  std::vector<zip_stat_t> entries() {
    std::vector<zip_stat_t> all(zip_get_num_entries(zip_.get(), 0));
    for (size_t i = 0; i < all.size(); ++i) {
      const auto stat = [&](zip_flags_t encoding) {
        if (zip_stat_index(zip_.get(), i, encoding, &all[i]) != 0) failWith(zip_get_error(zip_.get()));
      };
      // libzip's table of CP437 would turn ASCII's control characters into pictures.
      stat(ZIP_FL_ENC_RAW);
      if (std::ranges::any_of(std::string_view(all[i].name), [](uint8_t c) { return c > 127; }))
        stat(ZIP_FL_ENC_STRICT);
    }
    return all;
  }

  NDArray load(const zip_stat_t& entry) {
    const uint64_t held = std::min<uint64_t>(entry.comp_size, contents_.size());
    const bool isBounded = entry.comp_method == ZIP_CM_STORE || entry.comp_method == ZIP_CM_DEFLATE;
    if (entry.size > (isBounded ? held * (entry.comp_method == ZIP_CM_STORE ? 1 : kMaxDeflateRatio) : INT64_MAX))
      fail(Status::FILE_ERROR, "it claims ", entry.size, " bytes, which ", held, " in the archive cannot hold");
    const File file = openEntry(entry);
    Input input(static_cast<int64_t>(entry.size), [&](void* to, int64_t bytes) {
      for (int64_t done = 0, count = 0; done < bytes; done += count) {
        count = readSome(file, static_cast<char*>(to) + done, bytes - done);
        if (count == 0) fail(Status::FILE_ERROR, "it is shorter than the archive claims");
      }
    });
    NDArray array = readNpy(input);
    // The checksum is compared when the end is read.
    if (char beyond = 0; readSome(file, &beyond, 1) != 0) fail(Status::FILE_ERROR, "more bytes follow the data");
    return array;
  }

  bool beginsAsNpy(const zip_stat_t& entry) {
    char first = 0;
    return readSome(openEntry(entry), &first, 1) == 1 && first == '\x93';
  }

 private:
  using File = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

  File openEntry(const zip_stat_t& entry) {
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

class NpzReader final : public ArchiveReader {
 public:
  explicit NpzReader(const io::Source& source) : contents_(source, true) {
    contents_.awaitNewTimestamp();
    auto input = std::make_unique<ZipInput>(contents_);
    const std::vector<zip_stat_t> all = input->entries();
    std::map<std::string_view, size_t> places;
    for (const zip_stat_t& entry : all) {
      // macOS's archiver adds a file of attributes for each one.
      const std::string_view name = entry.name;
      if (!name.ends_with(kSuffix) || (name.starts_with("__MACOSX/") && !input->beginsAsNpy(entry))) continue;
      // An entry that was appended takes the place of an earlier one of its name.
      const auto [place, isNew] = places.emplace(name, names.size());
      if (isNew) names.emplace_back(name.substr(0, name.size() - kSuffix.size()));
      entries_.resize(names.size());
      entries_[place->second] = entry;
    }
    if (names.empty() && !all.empty()) fail(Status::FILE_ERROR, "it is a zip archive, but has no .npy file");
    idle_[0] = input.release();
  }

  ~NpzReader() override {
    for (ZipInput* input : idle_) delete input;
  }

  // A load takes an idle input or opens one. There is no lock, which a forked child could inherit.
  NDArray load(size_t index) override {
    contents_.checkUnchanged();
    std::unique_ptr<ZipInput> input;
    for (size_t i = 0; i < idle_.size() && !input; ++i) input.reset(idle_[i].exchange(nullptr));
    if (!input) input = std::make_unique<ZipInput>(contents_);
    NDArray array = input->load(entries_[index]);
    for (size_t i = 0; i < idle_.size() && input; ++i) input.reset(idle_[i].exchange(input.release()));
    contents_.checkUnchanged();
    return array;
  }

 private:
  Contents contents_;
  std::vector<zip_stat_t> entries_;
  std::array<std::atomic<ZipInput*>, 16> idle_{};
};

class ZipOutput final : public ZipFile {
 public:
  explicit ZipOutput(Output& output) : output_(output) {}

 private:
  zip_int64_t serve(void* data, zip_uint64_t size, zip_source_cmd_t command) override {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_STAT:
        zip_error_set(&error_, ZIP_ER_READ, ENOENT);
        return -1;
      case ZIP_SOURCE_WRITE:
        output_.write(data, static_cast<int64_t>(size));
        return static_cast<int64_t>(size);
      case ZIP_SOURCE_TELL_WRITE:
        return output_.position();
      case ZIP_SOURCE_SEEK_WRITE: {
        const int64_t position =
            zip_source_seek_compute_offset(output_.position(), output_.size(), data, size, &error_);
        if (position >= 0) output_.seek(position);
        return position < 0 ? -1 : 0;
      }
      default:
        return 0;
    }
  }

  Output& output_;
};

void addEntry(zip_t* zip, const std::string& name, NpyParts& parts, bool compress) {
  if (name.find('\0') != std::string::npos || name.size() > kMaxNameBytes)
    fail(Status::BAD_INPUT, "the name ", excerpt(name), " has a NUL character, or over ", kMaxNameBytes, " bytes");
  NDArray& elements = parts.elements;
  if (!elements.isContiguous()) elements = elements.dup('c');
  const std::array<zip_buffer_fragment_t, 2> fragments{
      {{reinterpret_cast<uint8_t*>(parts.header.data()), parts.header.size()},
       {reinterpret_cast<uint8_t*>(Coherence::address(LaunchContext::cpu(), elements)),
        static_cast<uint64_t>(elements.lengthOf()) * sizeOf(elements.dataType())}}};
  zip_source_t* source = zip_source_buffer_fragment(zip, fragments.data(), elements.isEmpty() ? 1 : 2, 0);
  const int64_t index =
      source != nullptr ? zip_file_add(zip, (name + std::string(kSuffix)).c_str(), source, ZIP_FL_ENC_UTF_8) : -1;
  if (index < 0) zip_source_free(source);
  if (index < 0 && zip_error_code_zip(zip_get_error(zip)) == ZIP_ER_INVAL)
    fail(Status::BAD_INPUT, "the name ", excerpt(name), " is not UTF-8, or has a control character");
  // The level and the date, 1980-01-01, are NumPy's. With a fixed date, equal arrays give equal files.
  if (index < 0 || zip_set_file_compression(zip, index, compress ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 6) != 0 ||
      zip_file_set_dostime(zip, index, 0, 0x21, 0) != 0)
    failZip(zip_get_error(zip));
}

}  // namespace

std::shared_ptr<ArchiveReader> openNpz(const io::Source& source) { return std::make_shared<NpzReader>(source); }

void writeNpz(Output& output, const io::NamedArrays& arrays, bool compress) {
  // libzip writes nothing for an archive with no entries, which is its end record alone.
  if (arrays.empty()) return output.write("PK\5\6" + std::string(18, '\0'));
  output.allowSeeking();
  ZipOutput file(output);
  std::list<NpyParts> parts;
  Zip zip = file.open(ZIP_CREATE);
  for (const auto& [name, array] : arrays) addEntry(zip.get(), name, parts.emplace_back(array), compress);
  // libzip reads the elements when the archive is closed.
  std::vector<const NDArray*> reads;
  for (const NpyParts& part : parts) reads.push_back(&part.elements);
  Coherence use(LaunchContext::cpu(), {}, reads);
  if (zip_close(zip.get()) != 0) file.failWith(zip_get_error(zip.get()));
  std::ignore = zip.release();
  use.commit();
}

}  // namespace tandem::internal
