// The file formats. Their failures give the cause, and the public functions add the path.
#pragma once

#include <tandem/io/csv.h>

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/Input.h"
#include "io/Output.h"

namespace tandem::internal {

/// Text from a file, made fit for a message.
inline std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 24));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + "'";
}

/// Lets `write` fill a file that then takes the target's place. A failure names the function and the path.
void saveWith(const char* function, const io::Target& target, const std::function<void(Output&)>& write);

/// An open file of named arrays, which are numbered as `names` is.
class ArchiveReader {
 public:
  virtual ~ArchiveReader() = default;

  virtual NDArray load(size_t index) = 0;
  virtual NDArray map(size_t index) { return load(index).asReadOnly(); }
  virtual bool isMappable(size_t /*index*/) { return false; }

  /// Fills `indices`, once the names are complete.
  void indexNames() {
    for (const std::string& name : names) {
      if (!indices.emplace(name, indices.size()).second) fail(Status::FILE_ERROR, "two arrays are named '", name, "'");
    }
  }

  std::vector<std::string> names;
  io::Metadata metadata;
  std::map<std::string_view, size_t> indices;
  /// How messages name the file.
  std::string place;
};

NDArray readNpy(Input& input);
/// A .npy file is this header, and then these elements in C order.
struct NpyParts {
  explicit NpyParts(const NDArray& array);

  std::string header;
  NDArray elements;
};

NDArray readNd4j(Input& input);
/// Returns how many bytes the next array takes, without reading its elements.
int64_t measureNd4j(Input input);
void writeNd4j(Output& output, const NDArray& array);

/// Whether a DataSet that has features or labels can begin with this byte.
bool isDataSetFlags(int64_t byte);
std::shared_ptr<ArchiveReader> openDataSet(const io::Source& source);
std::shared_ptr<ArchiveReader> openDl4jModel(const io::Source& source);

io::Table readCsv(std::string_view text, const io::CsvOptions& options);

std::shared_ptr<ArchiveReader> openNpz(const io::Source& source);
void writeNpz(Output& output, const io::NamedArrays& arrays, bool compress);

std::shared_ptr<ArchiveReader> openSafetensors(const io::Source& source);
/// The source is the path of a sharded checkpoint's index.
std::shared_ptr<ArchiveReader> openCheckpoint(const io::Source& source);
void writeSafetensors(Output& output, const io::NamedArrays& arrays, const io::Metadata& metadata);

}  // namespace tandem::internal
