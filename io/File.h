#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace tandem::internal {

/// An open file descriptor. Failures throw FILE_ERROR with the system's reason; the caller adds the path.
class File {
 public:
  File(const File&) = delete;
  File& operator=(const File&) = delete;

 protected:
  File() = default;
  ~File();
  [[noreturn]] static void failTo(std::string_view action);

  int descriptor_ = -1;
};

class InputFile : File {
 public:
  explicit InputFile(const std::filesystem::path& path);

  int64_t bytesLeft() const { return bytesLeft_; }
  /// Throws, naming `what`, if fewer bytes are left.
  void require(int64_t bytes, std::string_view what) const;
  void read(void* to, int64_t bytes, std::string_view what);

 private:
  int64_t bytesLeft_ = 0;
};

/// Writes beside the target and takes its place on commit(), so that a failure or a kill leaves the old file whole. A
/// device or a pipe is written directly.
class OutputFile : File {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();

  void write(const void* from, int64_t bytes);
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
};

}  // namespace tandem::internal
