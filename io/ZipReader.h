#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "io/Input.h"

namespace tandem::internal {

/// An open zip archive, which threads may share. One that is opened from bytes keeps a copy of them.
class ZipReader {
 public:
  struct Entry {
    std::string name;
    uint64_t index = 0;
    uint64_t bytes = 0;
    uint64_t storedBytes = 0;
    int method = 0;
  };

  explicit ZipReader(const io::Source& source);
  ~ZipReader();
  ZipReader(const ZipReader&) = delete;
  ZipReader& operator=(const ZipReader&) = delete;

  std::vector<Entry> entries();
  /// `read` must take all of the entry's bytes, which are then checked against their checksum.
  NDArray readArray(const Entry& entry, NDArray (*read)(Input&));
  std::string readText(const Entry& entry);
  bool beginsWith(const Entry& entry, char first);

 private:
  class Cursor;

  void withCursor(const std::function<void(Cursor&)>& use);

  Contents contents_;
  std::array<std::atomic<Cursor*>, 16> idle_{};
};

}  // namespace tandem::internal
