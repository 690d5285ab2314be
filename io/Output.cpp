#include "io/Output.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <random>

#include "array/Coherence.h"

namespace tandem::internal {
namespace {

// A view that is not dense is written in pieces of this size.
constexpr int64_t kPieceBytes = 16 << 20;

}  // namespace

Output::Output(const io::Target& target) : target_(target) {
  if (const auto* path = std::get_if<std::filesystem::path>(&target)) {
    open(*path);
  } else if (std::get<1>(target) == nullptr) {
    fail(Status::BAD_INPUT, "the vector is null");
  }
}

void Output::open(const std::filesystem::path& path) {
  struct stat old{};
  const bool exists = stat(systemPath(path), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return file_.open(path, O_WRONLY);
  if (exists && access(path.c_str(), W_OK) != 0) failTo("replace it");
  if (!exists && errno != ENOENT) failTo("create it");
  // A symbolic link stays, and its target is replaced or made. A loop of them has been refused.
  std::filesystem::path temporary = path;
  while (std::filesystem::is_symlink(temporary))
    temporary = temporary.parent_path() / std::filesystem::read_symlink(temporary);
  target_ = temporary;
  std::random_device random;
  temporary.replace_filename(text(".tandem-", std::hex, random(), random()));
  file_.open(temporary, O_WRONLY | O_CREAT | O_EXCL, exists ? S_IRUSR | S_IWUSR : 0666);
  temporary_ = std::move(temporary);
  if (exists) fchmod(file_.number(), old.st_mode & 0777);
}

Output::~Output() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::write(const void* from, int64_t bytes) {
  const auto* first = static_cast<const std::byte*>(from);
  if (file_.number() < 0) {
    const int64_t replaced = std::min(bytes, size_ - position_);
    std::copy_n(first, replaced, memory_.begin() + position_);
    memory_.insert(memory_.end(), first + replaced, first + bytes);
  }
  for (int64_t done = 0; done < bytes && file_.number() >= 0;) {
    const ssize_t count = ::write(file_.number(), first + done, bytes - done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) failTo("write it");
    done += count;
  }
  position_ += bytes;
  size_ = std::max(size_, position_);
}

void Output::writeElements(const NDArray& array) {
  const int64_t bytes = array.lengthOf() * sizeOf(array.dataType());
  if (array.isContiguous()) {
    const NDArray* const reads[] = {&array};
    Coherence use(LaunchContext::cpu(), {}, reads);
    write(array.buffer(), bytes);
    use.commit();
  } else if (bytes <= kPieceBytes) {
    writeElements(array.dup('c'));
  } else if (array.sizeAt(0) == 1) {
    writeElements(array.slice({0}));
  } else {
    writeElements(array.slice({Slice{0, array.sizeAt(0) / 2}}));
    writeElements(array.slice({Slice{array.sizeAt(0) / 2}}));
  }
}

void Output::seek(int64_t position) {
  if (file_.number() >= 0 && lseek(file_.number(), position, SEEK_SET) < 0) failTo("go back in it");
  position_ = position;
}

void Output::commit() {
  if (file_.number() < 0) *std::get<1>(target_) = std::move(memory_);
  if (temporary_.empty()) return;
  if (fsync(file_.number()) != 0) failTo("write it");
  if (std::rename(temporary_.c_str(), std::get<0>(target_).c_str()) != 0) failTo("replace it");
  temporary_.clear();
}

}  // namespace tandem::internal
