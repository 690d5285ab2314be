#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <optional>

#include "io/Descriptor.h"

namespace tandem::internal {

/// A new file that takes a path's place on commit(), with the old one's owner and access. Until then it has no name
/// where the file system allows that, so a failure or a kill leaves nothing but the old file.
class Replacement {
 public:
  /// `path` is no symbolic link, and `old` describes the regular file that is there, if any.
  Replacement(std::filesystem::path path, std::optional<struct stat> old);
  ~Replacement();
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  int descriptor() const { return file_.number(); }
  void commit();

 private:
  bool takesOverAccess(const struct stat& old);
  void overwriteOld();

  std::filesystem::path path_;
  std::optional<struct stat> old_;
  std::filesystem::path temporary_;
  bool hasName_ = false;
  Descriptor file_;
};

}  // namespace tandem::internal
