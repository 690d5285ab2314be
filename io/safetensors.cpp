// A safetensors file is the length of a JSON header, that header, and the tensors' elements with no gap between them.
#include <mutex>
#include <nlohmann/json.hpp>

#include "array/typeTable.h"
#include "io/formats.h"

namespace tandem::internal {
namespace {

using Json = nlohmann::json;

// The format's own limit.
constexpr uint64_t kMaxHeaderBytes = 100'000'000;
// Enough for a million tensors. Each takes a hundred times its size when it is parsed.
constexpr int64_t kMaxBrackets = 3'000'002;
constexpr const char* kMetadataKey = "__metadata__";

std::string codeOf(const TypeRow& row) {
  if (row.type == DataType::BOOL) return "BOOL";
  return row.type == DataType::BFLOAT16 ? "BF16" : "?UIF"[static_cast<int>(row.kind)] + std::to_string(8 * row.size);
}

struct Entry {
  std::string name;
  std::string code;
  std::vector<int64_t> extents;
  int64_t begin;
  int64_t end;
};

std::vector<int64_t> sizesIn(const Json& entry, const char* key, const std::string& name) {
  const auto isSize = [](const Json& value) { return value.is_number_unsigned() && value.get<int64_t>() >= 0; };
  const auto list = entry.find(key);
  if (list == entry.end() || !list->is_array() || !std::all_of(list->begin(), list->end(), isSize))
    fail(Status::FILE_ERROR, "the header is damaged: '", name, "' has no list of sizes as its ", key);
  return *list;
}

Entry entryOf(const std::string& name, const Json& entry) {
  const std::vector<int64_t> offsets = sizesIn(entry, "data_offsets", name);
  const auto code = entry.find("dtype");
  if (offsets.size() != 2 || offsets[0] > offsets[1] || code == entry.end() || !code->is_string())
    fail(Status::FILE_ERROR, "the header is damaged: '", name, "' needs a dtype, and two data_offsets in order");
  return {name, *code, sizesIn(entry, "shape", name), offsets[0], offsets[1]};
}

// Those that open, outside strings.
int64_t bracketsIn(std::string_view json) {
  int64_t count = 0;
  bool isInString = false;
  for (size_t at = 0; at < json.size(); at += json[at] == '\\' ? 2 : 1) {
    isInString ^= json[at] == '"';
    count += !isInString && (json[at] == '[' || json[at] == '{') ? 1 : 0;
  }
  return count;
}

Json readHeader(Input& input) {
  uint64_t length = 0;
  input.read(&length, sizeof length, "the header's length");
  if (length > kMaxHeaderBytes) {
    fail(Status::FILE_ERROR, "it is not a safetensors file, or its header of ", length, " bytes is over the limit of ",
         kMaxHeaderBytes);
  }
  const std::string text = input.readText(static_cast<int64_t>(length), "the header");
  if (bracketsIn(text) > kMaxBrackets)
    fail(Status::FILE_ERROR, "the header has more brackets than the limit of a million tensors needs");
  Json header = Json::parse(text, nullptr, false);
  if (!header.is_object()) fail(Status::FILE_ERROR, "the header is damaged: it is no JSON object");
  return header;
}

class SafetensorsReader final : public ArchiveReader {
 public:
  explicit SafetensorsReader(const io::Source& source) : contents_(source, true) {
    Input input = contents_.from(0);
    const Json header = readHeader(input);
    start_ = contents_.size() - input.bytesLeft();
    for (const auto& [name, value] : header.items()) {
      if (name != kMetadataKey) {
        entries_.push_back(entryOf(name, value));
      } else if (value.is_object() && std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string))) {
        metadata = value;
      } else if (!value.is_null()) {
        fail(Status::FILE_ERROR, "the header is damaged: its metadata is not all text");
      }
    }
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

  NDArray load(size_t index) override {
    const ShapeInfo info = infoOf(entries_[index]);
    return contents_.from(start_ + entries_[index].begin).readArray(info.dataType(), info.extents());
  }

  NDArray map(size_t index) override {
    const Entry& entry = entries_[index];
    const ShapeInfo info = infoOf(entry);
    if ((start_ + entry.begin) % sizeOf(info.dataType()) != 0) return ArchiveReader::map(index);
    const std::scoped_lock lock(mutex_);
    if (!pages_) pages_ = contents_.mapped();
    auto* first = const_cast<std::byte*>(pages_.get()) + start_ + entry.begin;
    return {DataBuffer::wrap(first, entry.end - entry.begin, true, [pages = pages_] {}), info};
  }

 private:
  // Checked only here, so that a tensor of a dtype that we lack does not hide the others.
  static ShapeInfo infoOf(const Entry& entry) {
    const auto* row = std::ranges::find(kTypeTable, entry.code, codeOf);
    if (row == kTypeTable.end()) fail(Status::BAD_DATA_TYPE, "dtype ", excerpt(entry.code), " is not supported");
    ShapeInfo info(row->type, entry.extents);
    if (info.length() * row->size != entry.end - entry.begin) {
      fail(Status::FILE_ERROR, "the header is damaged: ", row->type, " ", Shape(entry.extents), " does not take ",
           entry.end - entry.begin, " bytes");
    }
    return info;
  }

  Contents contents_;
  int64_t start_ = 0;
  std::vector<Entry> entries_;
  std::mutex mutex_;
  std::shared_ptr<const std::byte> pages_;
};

}  // namespace

std::shared_ptr<ArchiveReader> openSafetensors(const io::Source& source) {
  return std::make_shared<SafetensorsReader>(source);
}

// The widest dtypes come first and the header is padded, which aligns every tensor.
void writeSafetensors(Output& output, const io::NamedArrays& arrays, const io::Metadata& metadata) {
  io::NamedArrays sorted = arrays;
  std::ranges::stable_sort(sorted, {}, [](const auto& named) { return -sizeOf(named.second.dataType()); });
  Json header = Json::object();
  if (!metadata.empty()) header[kMetadataKey] = metadata;
  int64_t offset = 0;
  for (const auto& [name, array] : sorted) {
    if (name == kMetadataKey) fail(Status::BAD_INPUT, "the format keeps the name ", kMetadataKey, " for itself");
    const Shape extents = array.shape();
    const int64_t begin = offset;
    if (__builtin_add_overflow(begin, array.lengthOf() * sizeOf(array.dataType()), &offset))
      fail(Status::BAD_SHAPE, "the arrays are too large");
    header[name] = {{"dtype", codeOf(rowOf(array.dataType()))},
                    {"shape", std::vector(extents.begin(), extents.end())},
                    {"data_offsets", {begin, offset}}};
  }
  std::string text;
  try {
    text = header.dump();
  } catch (const Json::type_error&) {
    fail(Status::BAD_INPUT, "names and metadata must be UTF-8");
  }
  text.append(-text.size() % 8, ' ');
  const uint64_t length = text.size();
  if (length > kMaxHeaderBytes)
    fail(Status::BAD_INPUT, "the header would have ", length, " bytes, and the limit is ", kMaxHeaderBytes);
  output.write(&length, sizeof length);
  output.write(text);
  for (const auto& [name, array] : sorted) output.writeElements(array);
}

}  // namespace tandem::internal
