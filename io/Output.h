#pragma once

#include <tandem/io/files.h>

#include <cstdint>
#include <string_view>

#include "io/Descriptor.h"

namespace tandem::internal {

/// Writes beside a Target and takes its place on commit(), so that a failure or a kill leaves the old contents whole. A
/// device or a pipe is written directly. Failures throw FILE_ERROR with the cause, and the caller adds the path.
class Output {
 public:
  explicit Output(const io::Target& target);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void write(const void* from, int64_t bytes);
  void write(std::string_view bytes) { write(bytes.data(), std::ssize(bytes)); }
  /// In C order.
  void writeElements(const NDArray& array);

  int64_t position() const { return position_; }
  int64_t size() const { return size_; }
  /// To at most size().
  void seek(int64_t position);

  void commit();

 private:
  void open(const std::filesystem::path& path);

  io::Target target_;
  std::vector<std::byte> memory_;
  Descriptor file_;
  std::filesystem::path temporary_;
  int64_t position_ = 0;
  int64_t size_ = 0;
};

}  // namespace tandem::internal
