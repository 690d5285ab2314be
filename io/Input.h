// Reading files. Failures throw FILE_ERROR with the cause, and the caller adds the path.
#pragma once

#include <tandem/io/files.h>

#include <cstdint>
#include <ctime>
#include <functional>
#include <memory>
#include <string_view>

#include "io/Descriptor.h"

namespace tandem::internal {

/// Bytes in sequence, of which it is known beforehand how many there are.
class Input {
 public:
  using Next = std::function<void(void* to, int64_t bytes)>;

  Input(int64_t size, Next next) : bytesLeft_(size), next_(std::move(next)) {}

  int64_t bytesLeft() const { return bytesLeft_; }
  /// Throws, naming `what`, if fewer bytes are left.
  void require(int64_t bytes, std::string_view what) const;
  void read(void* to, int64_t bytes, std::string_view what);
  std::string readText(int64_t bytes, std::string_view what);
  /// Nothing is allocated unless all the elements are there.
  NDArray readArray(DataType type, const Shape& extents, char order = 'c', bool bigEndian = false);

 private:
  int64_t bytesLeft_;
  Next next_;
};

/// The bytes of a Source, which is not empty.
class Contents {
 public:
  /// With `keeps`, it does not refer to the caller's memory.
  explicit Contents(const io::Source& source, bool keeps = false);

  int64_t size() const { return size_; }
  /// It must not outlive this.
  Input from(int64_t offset) const;
  /// All the bytes, for as long as the pointer lives. A file is mapped.
  std::shared_ptr<const std::byte> mapped() const;
  /// For a file that stays open: makes sure that checkUnchanged() will see any later write.
  void awaitNewTimestamp() const;
  /// Throws if the file has been written since it was opened. A save that replaces it does not write it.
  void checkUnchanged() const;

 private:
  // Negative for bytes in memory.
  int descriptor() const { return file_.number(); }

  Descriptor file_;
  std::shared_ptr<const std::byte> memory_;
  int64_t size_ = 0;
  timespec modified_{};
};

}  // namespace tandem::internal
