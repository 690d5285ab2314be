#pragma once

#include <tandem/io/files.h>

#include <cstdint>
#include <string_view>

#include "io/Replacement.h"

namespace tandem::internal {

/// Writes beside a Target and takes its place on commit(), so that a failure or a kill leaves the old contents whole. A
/// device, a pipe or a descriptor of /proc is written directly. Failures throw FILE_ERROR with the cause, and the
/// caller adds the path.
class Output {
 public:
  explicit Output(const io::Target& target);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void write(const void* from, int64_t bytes);
  void write(std::string_view bytes) { write(bytes.data(), std::ssize(bytes)); }
  /// In C order.
  void writeElements(const NDArray& array, bool bigEndian = false);

  int64_t position() const { return position_; }
  int64_t size() const { return size_; }
  /// Call it before any write, to be able to seek. What goes to a pipe then waits in memory for commit().
  void allowSeeking();
  /// To at most size().
  void seek(int64_t position);

  void commit();

 private:
  void open(const std::filesystem::path& path);

  io::Target target_;
  std::vector<std::byte> memory_;
  Descriptor file_;
  std::optional<Replacement> replacement_;
  // Negative while the bytes go to memory_.
  int descriptor_ = -1;
  int64_t position_ = 0;
  int64_t size_ = 0;
};

}  // namespace tandem::internal
