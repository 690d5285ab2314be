// A .npz file is a zip archive with a .npy file for each array.
#include <array>
#include <list>

#include "array/Coherence.h"
#include "io/ZipFile.h"
#include "io/ZipReader.h"
#include "io/formats.h"

namespace tandem::internal {
namespace {

constexpr std::string_view kSuffix = ".npy";
constexpr size_t kMaxNameBytes = 65535 - kSuffix.size();

class NpzReader final : public ArchiveReader {
 public:
  explicit NpzReader(const io::Source& source) : zip_(source) {
    const std::vector<ZipReader::Entry> all = zip_.entries();
    std::map<std::string_view, size_t> places;
    for (const ZipReader::Entry& entry : all) {
      // macOS's archiver adds a file of attributes for each one.
      const std::string_view name = entry.name;
      if (!name.ends_with(kSuffix) || (name.starts_with("__MACOSX/") && !zip_.beginsWith(entry, '\x93'))) continue;
      // An entry that was appended takes the place of an earlier one of its name.
      const auto [place, isNew] = places.emplace(name, names.size());
      if (isNew) names.emplace_back(name.substr(0, name.size() - kSuffix.size()));
      entries_.resize(names.size());
      entries_[place->second] = entry;
    }
    if (names.empty() && !all.empty()) fail(Status::FILE_ERROR, "it is a zip archive, but has no .npy file");
  }

  NDArray load(size_t index) override { return zip_.readArray(entries_[index], readNpy); }

 private:
  ZipReader zip_;
  std::vector<ZipReader::Entry> entries_;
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
