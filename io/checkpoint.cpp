// A sharded checkpoint: safetensors files, and beside them a JSON index whose weight_map gives each tensor's file.
#include "io/formats.h"
#include "io/json.h"

namespace tandem::internal {
namespace {

constexpr int64_t kMaxIndexBytes = 100'000'000;

class CheckpointReader final : public ArchiveReader {
 public:
  explicit CheckpointReader(const std::filesystem::path& path) : folder_(path.parent_path()) {
    const Contents contents(path);
    if (contents.size() > kMaxIndexBytes)
      fail(Status::FILE_ERROR, "the index is over the limit of ", kMaxIndexBytes, " bytes");
    const bool isJson =
        visitJson(contents.from(0).readText(contents.size(), "the index"), [&](auto keys, const JsonValue& value) {
          if (keys.size() == 2 && keys[0] == "weight_map") add(keys[1], std::string(value.text));
        });
    if (!isJson || names.empty())
      fail(Status::FILE_ERROR, "it is no index of a sharded checkpoint, which is JSON with a weight_map");
  }

  NDArray load(size_t index) override { return places_[index].first->load(places_[index].second); }
  NDArray map(size_t index) override { return places_[index].first->map(places_[index].second); }
  bool isMappable(size_t index) override { return places_[index].first->isMappable(places_[index].second); }

 private:
  void add(const std::string& name, const std::string& file) {
    ArchiveReader& shard = shardNamed(file);
    const auto found = shard.indices.find(name);
    if (found == shard.indices.end()) fail(Status::FILE_ERROR, "the shard ", file, " has no '", name, "'");
    names.push_back(name);
    places_.emplace_back(&shard, found->second);
  }

  ArchiveReader& shardNamed(const std::string& file) {
    std::shared_ptr<ArchiveReader>& shard = shards_[file];
    if (shard != nullptr) return *shard;
    const std::filesystem::path relative = file;
    if (relative.empty() || relative.is_absolute() || std::count(relative.begin(), relative.end(), "..") > 0)
      fail(Status::FILE_ERROR, "the shard ", excerpt(file), " is not in the index's folder");
    try {
      shard = openSafetensors(folder_ / relative);
      shard->indexNames();
    } catch (const Error& error) {
      throw Error(error.status(), text("the shard ", file, ": ", error.what()), error.errorNumber());
    }
    metadata.insert(shard->metadata.begin(), shard->metadata.end());
    return *shard;
  }

  std::filesystem::path folder_;
  std::map<std::string, std::shared_ptr<ArchiveReader>> shards_;
  std::vector<std::pair<ArchiveReader*, size_t>> places_;
};

}  // namespace

std::shared_ptr<ArchiveReader> openCheckpoint(const io::Source& source) {
  return std::make_shared<CheckpointReader>(std::get<std::filesystem::path>(source));
}

}  // namespace tandem::internal
