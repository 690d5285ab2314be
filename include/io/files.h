// Reading and writing files. Every function throws an Error that names the cause if a file cannot be opened or written,
// is malformed, or holds a dtype that Tandem or the format lacks.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "../array/NDArray.h"

namespace tandem {

namespace internal {
class ArchiveReader;
}

namespace io {

/// A file, or its contents.
using Source = std::variant<std::filesystem::path, std::span<const std::byte>>;
/// A file, or a vector for its contents. What either held is replaced only once the new contents are whole.
using Target = std::variant<std::filesystem::path, std::vector<std::byte>*>;

using NamedArrays = std::vector<std::pair<std::string, NDArray>>;
using Metadata = std::map<std::string, std::string>;

/// Returns the array in a file of NumPy's format 1.0 to 3.0, in either byte order. A Fortran-ordered one has order 'f'.
TND_API NDArray loadNpy(const Source& source);
/// Returns the array that ND4J's `Nd4j.write` or `Nd4j.saveBinary` wrote.
TND_API NDArray loadNd4j(const Source& source);

/// Writes one array in NumPy's format.
TND_API void saveNpy(const Target& target, const NDArray& array);
/// Writes one array as ND4J's `Nd4j.write` does. ND4J has no complex numbers.
TND_API void saveNd4j(const Target& target, const NDArray& array);
/// Writes a zip of .npy files, as NumPy's `savez` or `savez_compressed` does. Throws if a name is repeated.
TND_API void saveNpz(const Target& target, const NamedArrays& arrays, bool compress = false);
/// Writes a safetensors file. Throws if a name is repeated.
TND_API void saveSafetensors(const Target& target, const NamedArrays& arrays, const Metadata& metadata = {});

/// An open file of named arrays, which are read when they are asked for. Threads may share it. One that is opened from
/// bytes keeps a copy of them.
class TND_API Archive {
 public:
  /// Returns an open .npz.
  static Archive openNpz(const Source& source);
  /// Returns an open safetensors file. A path that ends in .json is the index of a sharded checkpoint, whose shards
  /// then make one archive.
  static Archive openSafetensors(const Source& source);
  /// Returns an open file of ND4J's `DataSet.save`, with those of "features", "labels", "featuresMask" and "labelsMask"
  /// that it has. Or returns a model of DL4J's `ModelSerializer`, with all its parameters in "coefficients", perhaps an
  /// "updaterState", and its JSON as the metadata "configuration".
  static Archive openNd4j(const Source& source);

  Archive(const Archive&) = default;
  Archive& operator=(const Archive&) = default;

  /// Returns the arrays' names, in the order of the file.
  const std::vector<std::string>& names() const;
  /// Returns the file's metadata, of which a .npz has none.
  const Metadata& metadata() const;

  /// Returns a copy of one array. Throws if there is none of that name.
  NDArray load(std::string_view name) const;
  /// Returns a copy of every array, in the order of the file.
  NamedArrays loadAll() const;
  /// Returns a read-only array that may outlive the archive. If it is mappable it lies on the file's own pages, and the
  /// file must then not be written in place. Otherwise it is a copy.
  NDArray map(std::string_view name) const;
  /// Returns true in a safetensors file whose writer aligned the array for its dtype.
  bool isMappable(std::string_view name) const;

 private:
  explicit Archive(std::shared_ptr<internal::ArchiveReader> reader) : reader_(std::move(reader)) {}

  std::shared_ptr<internal::ArchiveReader> reader_;
};

}  // namespace io
}  // namespace tandem
