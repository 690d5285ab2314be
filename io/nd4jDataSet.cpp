// ND4J's DataSet.save writes a byte of flags, and then the arrays that they name. The examples' metadata may follow, as
// serialised Java objects, which are not read.
#include "io/formats.h"

namespace tandem::internal {
namespace {

enum Flag : uint8_t {
  FEATURES = 1,
  LABELS = 2,
  LABELS_ARE_FEATURES = 4,
  FEATURES_MASK = 8,
  LABELS_MASK = 16,
  METADATA = 32
};

class DataSetReader final : public ArchiveReader {
 public:
  explicit DataSetReader(const io::Source& source) : contents_(source, true) {
    contents_.awaitNewTimestamp();
    const std::string start = contents_.from(0).readText(std::min<int64_t>(contents_.size(), 2), "the flags");
    const auto flags = static_cast<uint8_t>(start[0]);
    // The first array begins with a 0. A DataSet with no arrays is that byte alone.
    if (start != std::string(1, '\0') && (!isDataSetFlags(flags) || start[1] != 0))
      fail(Status::FILE_ERROR, "it is neither a DataSet nor a DL4J model; for a single array, use loadNd4j");
    if ((flags & FEATURES) != 0) addNext("features");
    if ((flags & LABELS) != 0) addNext("labels");
    if ((flags & LABELS_ARE_FEATURES) != 0) add("labels", offsets_[0]);
    if ((flags & FEATURES_MASK) != 0) addNext("featuresMask");
    if ((flags & LABELS_MASK) != 0) addNext("labelsMask");
    if (end_ < contents_.size() && (flags & METADATA) == 0)
      fail(Status::FILE_ERROR, contents_.size() - end_, " bytes follow the DataSet's arrays");
  }

  NDArray load(size_t index) override {
    contents_.checkUnchanged();
    Input input = contents_.from(offsets_[index]);
    NDArray array = readNd4j(input);
    contents_.checkUnchanged();
    return array;
  }

 private:
  void add(const char* name, int64_t offset) {
    names.emplace_back(name);
    offsets_.push_back(offset);
  }

  void addNext(const char* name) {
    add(name, end_);
    end_ += measureNd4j(contents_.from(end_));
  }

  Contents contents_;
  std::vector<int64_t> offsets_;
  int64_t end_ = 1;
};

}  // namespace

bool isDataSetFlags(int64_t byte) {
  const int64_t arrays = byte & (FEATURES | LABELS);
  return byte < int64_t{2} * METADATA && ((byte & LABELS_ARE_FEATURES) != 0 ? arrays == FEATURES : arrays != 0);
}

std::shared_ptr<ArchiveReader> openDataSet(const io::Source& source) { return std::make_shared<DataSetReader>(source); }

}  // namespace tandem::internal
