// A safetensors file is the length of a JSON header, that header, and the tensors' elements with no gap between them.
#include <atomic>
#include <optional>

#include "array/typeTable.h"
#include "io/formats.h"
#include "io/json.h"

namespace tandem::internal {
namespace {

// The format's own limit.
constexpr uint64_t kMaxHeaderBytes = 100'000'000;
constexpr size_t kMaxTensors = 1'000'000;
constexpr const char* kMetadataKey = "__metadata__";

std::string codeOf(const TypeRow& row) {
  if (row.type == DataType::BOOL) return "BOOL";
  return row.type == DataType::BFLOAT16 ? "BF16" : "?UIFC"[static_cast<int>(row.kind)] + std::to_string(8 * row.size);
}

using Sizes = std::optional<std::vector<int64_t>>;

struct Entry {
  std::string name;
  std::optional<std::string> code{};
  Sizes extents{};
  Sizes offsets{};
  int64_t begin = 0;
  int64_t end = 0;

  // `keys` is the path within the entry.
  void take(std::span<const std::string> keys, const JsonValue& value) {
    if (keys.size() == 1 && keys[0] == "dtype" && value.kind == JsonValue::TEXT) code = value.text;
    if (keys[0] != "shape" && keys[0] != "data_offsets") return;
    Sizes& sizes = keys[0] == "shape" ? extents : offsets;
    if (value.kind != (keys.size() == 1 ? JsonValue::ARRAY : JsonValue::SIZE)) failSizes(keys[0]);
    if (keys.size() == 1) {
      sizes.emplace();
    } else if (sizes && sizes->size() <= kMaxRank) {
      sizes->push_back(value.size);
    }
  }

  void finish() {
    if (!offsets || !extents) failSizes(offsets ? "shape" : "data_offsets");
    if (offsets->size() != 2 || offsets->front() > offsets->back() || !code)
      fail(Status::FILE_ERROR, "the header is damaged: '", name, "' needs a dtype, and two data_offsets in order");
    begin = offsets->front();
    end = offsets->back();
  }

  [[noreturn]] void failSizes(std::string_view key) const {
    fail(Status::FILE_ERROR, "the header is damaged: '", name, "' has no list of sizes as its ", key);
  }
};

std::string readHeader(Input& input) {
  uint64_t length = 0;
  input.read(&length, sizeof length, "the header's length");
  if (length > kMaxHeaderBytes) {
    fail(Status::FILE_ERROR, "it is not a safetensors file, or its header of ", length, " bytes is over the limit of ",
         kMaxHeaderBytes);
  }
  return input.readText(static_cast<int64_t>(length), "the header");
}

class SafetensorsReader final : public ArchiveReader {
 public:
  explicit SafetensorsReader(const io::Source& source) : contents_(source, true) {
    contents_.awaitNewTimestamp();
    Input input = contents_.from(0);
    if (!visitJson(readHeader(input), [&](auto keys, const JsonValue& value) { take(keys, value); })) failNoObject();
    start_ = contents_.size() - input.bytesLeft();
    for (Entry& entry : entries_) entry.finish();
    std::ranges::stable_sort(entries_, {}, [](const Entry& entry) { return std::pair(entry.begin, entry.end); });
    int64_t covered = 0;
    for (const Entry& entry : entries_) {
      if (entry.begin != covered)
        fail(Status::FILE_ERROR, "the header is damaged: '", entry.name, "' starts at ", entry.begin, ", not ",
             covered);
      covered = entry.end;
      names.push_back(entry.name);
    }
    input.require(covered, "the data");
    if (covered < input.bytesLeft()) fail(Status::FILE_ERROR, input.bytesLeft() - covered, " bytes follow the data");
  }

  ~SafetensorsReader() override { delete pages_.load(); }

  NDArray load(size_t index) override {
    const ShapeInfo info = infoOf(entries_[index]);
    NDArray array = contents_.from(start_ + entries_[index].begin).readArray(info.dataType(), info.extents());
    contents_.checkUnchanged();
    return array;
  }

  bool isMappable(size_t index) override {
    return (start_ + entries_[index].begin) % sizeOf(infoOf(entries_[index]).dataType()) == 0;
  }

  NDArray map(size_t index) override {
    if (!isMappable(index)) return ArchiveReader::map(index);
    contents_.checkUnchanged();
    const Entry& entry = entries_[index];
    const std::byte* first = pages().get() + start_ + entry.begin;
    return {DataBuffer::wrapImmutable(first, entry.end - entry.begin, [kept = pages()] {}), infoOf(entry)};
  }

 private:
  using Pages = std::shared_ptr<const std::byte>;

  [[noreturn]] static void failNoObject() { fail(Status::FILE_ERROR, "the header is damaged: it is no JSON object"); }

  void take(std::span<const std::string> keys, const JsonValue& value) {
    if (keys.empty()) {
      if (value.kind != JsonValue::OBJECT) failNoObject();
    } else if (keys[0] == kMetadataKey) {
      if (keys.size() == 1 ? value.kind != JsonValue::OBJECT && value.kind != JsonValue::NONE
                           : value.kind != JsonValue::TEXT)
        fail(Status::FILE_ERROR, "the header is damaged: its metadata is not all text");
      if (keys.size() == 2) metadata[keys[1]] = value.text;
    } else if (keys.size() > 1) {
      entries_.back().take(keys.subspan(1), value);
    } else if (entries_.size() < kMaxTensors) {
      entries_.push_back({keys[0]});
    } else {
      fail(Status::FILE_ERROR, "the header is over the limit of a million tensors");
    }
  }

  // With no lock, which a forked child could inherit.
  const Pages& pages() {
    Pages* known = pages_;
    if (known != nullptr) return *known;
    auto mapped = std::make_unique<Pages>(contents_.mapped());
    return *(pages_.compare_exchange_strong(known, mapped.get()) ? mapped.release() : known);
  }

  // Checked only here, so that a tensor of a dtype that we lack does not hide the others.
  static ShapeInfo infoOf(const Entry& entry) {
    const auto* row = std::ranges::find(kTypeTable, entry.code, codeOf);
    if (row == kTypeTable.end())
      fail(Status::BAD_DATA_TYPE, "dtype ", excerpt(entry.code.value_or("")), " is not supported");
    ShapeInfo info(row->type, entry.extents.value_or(std::vector<int64_t>()));
    if (info.length() * row->size != entry.end - entry.begin) {
      fail(Status::FILE_ERROR, "the header is damaged: ", row->type, " ", Shape(info.extents()), " does not take ",
           entry.end - entry.begin, " bytes");
    }
    return info;
  }

  Contents contents_;
  int64_t start_ = 0;
  std::vector<Entry> entries_;
  std::atomic<Pages*> pages_ = nullptr;
};

}  // namespace

std::shared_ptr<ArchiveReader> openSafetensors(const io::Source& source) {
  return std::make_shared<SafetensorsReader>(source);
}

// The widest dtypes come first and the header is padded, which aligns every tensor.
void writeSafetensors(Output& output, const io::NamedArrays& arrays, const io::Metadata& metadata) {
  if (arrays.size() > kMaxTensors)
    fail(Status::BAD_INPUT, arrays.size(), " arrays are over the limit of a million tensors");
  io::NamedArrays sorted = arrays;
  std::ranges::stable_sort(sorted, {}, [](const auto& named) { return -sizeOf(named.second.dataType()); });
  std::string header = "{";
  const auto append = [&](const std::string& item) {
    header.append(header.back() == '{' || header.back() == '[' ? "" : ",").append(item);
  };
  if (!metadata.empty()) {
    append(jsonString(kMetadataKey) + ":{");
    for (const auto& [key, value] : metadata) append(jsonString(key) + ':' + jsonString(value));
    header += '}';
  }
  int64_t offset = 0;
  for (const auto& [name, array] : sorted) {
    if (name == kMetadataKey) fail(Status::BAD_INPUT, "the format keeps the name ", kMetadataKey, " for itself");
    if (array.dataType() == DataType::COMPLEX128)
      fail(Status::BAD_DATA_TYPE, "the format has no complex128, which '", name,
           "' holds: cast it to complex64, or save a .npz");
    const int64_t begin = offset;
    if (__builtin_add_overflow(begin, array.lengthOf() * sizeOf(array.dataType()), &offset))
      fail(Status::BAD_SHAPE, "the arrays are too large");
    append(jsonString(name) + R"(:{"dtype":")" + codeOf(rowOf(array.dataType())) + R"(","shape":[)");
    for (const int64_t extent : array.shape()) append(std::to_string(extent));
    header += R"(],"data_offsets":[)" + std::to_string(begin) + ',' + std::to_string(offset) + "]}";
  }
  header += '}';
  header.append(-header.size() % 8, ' ');
  const uint64_t length = header.size();
  if (length > kMaxHeaderBytes)
    fail(Status::BAD_INPUT, "the header would have ", length, " bytes, and the limit is ", kMaxHeaderBytes);
  output.write(&length, sizeof length);
  output.write(header);
  for (const auto& [name, array] : sorted) output.writeElements(array);
}

}  // namespace tandem::internal
