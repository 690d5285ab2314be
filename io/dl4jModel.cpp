// DL4J's ModelSerializer writes a zip archive with the network's configuration as JSON, all its parameters as one of
// ND4J's arrays, and perhaps the updater's state as another.
#include "io/ZipReader.h"
#include "io/formats.h"

namespace tandem::internal {
namespace {

constexpr uint64_t kMaxConfigurationBytes = 100'000'000;

class ModelReader final : public ArchiveReader {
 public:
  explicit ModelReader(const io::Source& source) : zip_(source) {
    bool isModel = false;
    for (const ZipReader::Entry& entry : zip_.entries()) {
      if (entry.name == "configuration.json") readConfiguration(entry);
      const bool isParameters = entry.name == "coefficients.bin";
      isModel = isModel || isParameters;
      // The entry of a network with no parameters is empty.
      if ((isParameters || entry.name == "updaterState.bin") && entry.bytes > 0) {
        names.push_back(entry.name.substr(0, entry.name.find('.')));
        entries_.push_back(entry);
      }
    }
    if (!isModel) fail(Status::FILE_ERROR, "it is a zip archive, but not a DL4J model: it has no coefficients.bin");
  }

  NDArray load(size_t index) override { return zip_.readArray(entries_[index], readNd4j); }

 private:
  void readConfiguration(const ZipReader::Entry& entry) {
    if (entry.bytes > kMaxConfigurationBytes)
      fail(Status::FILE_ERROR, entry.name, " has ", entry.bytes, " bytes, and the limit is ", kMaxConfigurationBytes);
    metadata["configuration"] = zip_.readText(entry);
  }

  ZipReader zip_;
  std::vector<ZipReader::Entry> entries_;
};

}  // namespace

std::shared_ptr<ArchiveReader> openDl4jModel(const io::Source& source) { return std::make_shared<ModelReader>(source); }

}  // namespace tandem::internal
