#include "io/File.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

#include "array/fail.h"

namespace tandem::internal {
namespace {

const char* systemPath(const std::filesystem::path& path) {
  if (path.native().find('\0') != std::string::npos) fail(Status::FILE_ERROR, "the path contains a NUL character");
  return path.c_str();
}

}  // namespace

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

void File::failTo(std::string_view action) {
  fail(Status::FILE_ERROR, "cannot ", action, ": ", std::generic_category().message(errno));
}

InputFile::InputFile(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  descriptor_ = open(systemPath(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) failTo("open it");
  if (!S_ISREG(status.st_mode))
    fail(Status::FILE_ERROR, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
  bytesLeft_ = status.st_size;
}

void InputFile::require(int64_t bytes, std::string_view what) const {
  if (bytes > bytesLeft_) {
    fail(Status::FILE_ERROR, "the file is truncated: ", what, " takes ", bytes, " bytes, but only ", bytesLeft_,
         " are left");
  }
}

void InputFile::read(void* to, int64_t bytes, std::string_view what) {
  require(bytes, what);
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count = ::read(descriptor_, static_cast<char*>(to) + done, bytes - done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) failTo("read it");
    if (count == 0) fail(Status::FILE_ERROR, "the file was truncated while it was read");
    done += count;
  }
  bytesLeft_ -= bytes;
}

OutputFile::OutputFile(const std::filesystem::path& path) : target_(path) {
  struct stat old{};
  const bool exists = stat(systemPath(path), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) failTo("open it");
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) failTo("replace it");
  // A symbolic link stays, and its target is replaced.
  if (exists) target_ = std::filesystem::canonical(path);
  std::random_device random;
  const auto temporary =
      std::filesystem::path(target_).replace_filename(text(".tandem-", std::hex, random(), random()));
  descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? S_IRUSR | S_IWUSR : 0666);
  if (descriptor_ < 0) failTo("create it");
  temporary_ = temporary;
  if (exists) fchmod(descriptor_, old.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(const void* from, int64_t bytes) {
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count = ::write(descriptor_, static_cast<const char*>(from) + done, bytes - done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) failTo("write it");
    done += count;
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0) failTo("write it");
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) failTo("replace it");
  temporary_.clear();
}

}  // namespace tandem::internal
