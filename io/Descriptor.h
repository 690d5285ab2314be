#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "array/fail.h"

namespace tandem::internal {

/// Throws FILE_ERROR with the reason in errno.
[[noreturn]] inline void failTo(std::string_view action) {
  const int number = errno;
  throw Error(Status::FILE_ERROR, text("cannot ", action, ": ", std::generic_category().message(number)), number);
}

inline const char* systemPath(const std::filesystem::path& path) {
  if (path.native().find('\0') != std::string::npos) fail(Status::FILE_ERROR, "the path contains a NUL character");
  return path.c_str();
}

/// Owns a file descriptor, once it is opened.
class Descriptor {
 public:
  Descriptor() = default;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  void open(const std::filesystem::path& path, int flags, mode_t mode = 0) {
    if (!tryToOpen(path, flags, mode)) failTo((flags & O_CREAT) != 0 ? "create it" : "open it");
  }
  bool tryToOpen(const std::filesystem::path& path, int flags, mode_t mode) {
    number_ = ::open(systemPath(path), flags | O_CLOEXEC, mode);
    return number_ >= 0;
  }
  int number() const { return number_; }

 private:
  int number_ = -1;
};

}  // namespace tandem::internal
