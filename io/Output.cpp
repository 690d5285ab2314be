#include "io/Output.h"

#include <linux/magic.h>
#include <sys/statfs.h>

#include <algorithm>

#include "array/Coherence.h"
#include "io/byteOrder.h"

namespace tandem::internal {
namespace {

// A view that is not dense, or whose bytes are swapped, is written in pieces of this size.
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
  if (!exists && errno != ENOENT) failTo("create it");
  // A symbolic link stays, and its target is replaced or made. A loop of them has been refused.
  std::filesystem::path resolved = path;
  bool isDirect = exists && !S_ISREG(old.st_mode);
  for (; !isDirect && std::filesystem::is_symlink(resolved);
       resolved = resolved.parent_path() / std::filesystem::read_symlink(resolved)) {
    // A link of /proc stands for an open file, whose holder must see the bytes.
    struct statfs system{};
    isDirect = statfs((resolved.parent_path() / ".").c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
  }
  if (isDirect) {
    file_.open(path, O_WRONLY | O_TRUNC);
    descriptor_ = file_.number();
    return;
  }
  if (exists && access(path.c_str(), W_OK) != 0) failTo("replace it");
  descriptor_ = replacement_.emplace(resolved, exists ? std::optional(old) : std::nullopt).descriptor();
}

void Output::allowSeeking() {
  if (descriptor_ >= 0 && !replacement_) descriptor_ = -1;
}

void Output::write(const void* from, int64_t bytes) {
  const auto* first = static_cast<const std::byte*>(from);
  if (descriptor_ < 0) {
    const int64_t replaced = std::min(bytes, size_ - position_);
    std::copy_n(first, replaced, memory_.begin() + position_);
    memory_.insert(memory_.end(), first + replaced, first + bytes);
  }
  for (int64_t done = 0; done < bytes && descriptor_ >= 0;) {
    const ssize_t count = ::write(descriptor_, first + done, bytes - done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) failTo("write it");
    done += count;
  }
  position_ += bytes;
  size_ = std::max(size_, position_);
}

void Output::writeElements(const NDArray& array, bool bigEndian) {
  const int64_t bytes = array.lengthOf() * sizeOf(array.dataType());
  if (array.isContiguous() && !bigEndian) {
    const NDArray* const reads[] = {&array};
    Coherence use(LaunchContext::cpu(), {}, reads);
    write(Coherence::address(LaunchContext::cpu(), array), bytes);
    use.commit();
  } else if (bytes <= kPieceBytes) {
    const NDArray piece = array.dup('c');
    if (bigEndian) swapBytes(piece.dataType(), Coherence::address(LaunchContext::cpu(), piece), bytes);
    writeElements(piece);
  } else if (array.sizeAt(0) == 1) {
    writeElements(array.slice({0}), bigEndian);
  } else {
    writeElements(array.slice({Slice{0, array.sizeAt(0) / 2}}), bigEndian);
    writeElements(array.slice({Slice{array.sizeAt(0) / 2}}), bigEndian);
  }
}

void Output::seek(int64_t position) {
  if (descriptor_ >= 0 && lseek(descriptor_, position, SEEK_SET) < 0) failTo("go back in it");
  position_ = position;
}

void Output::commit() {
  if (replacement_) return replacement_->commit();
  if (file_.number() < 0) {
    *std::get<1>(target_) = std::move(memory_);
  } else if (descriptor_ < 0) {
    descriptor_ = file_.number();
    write(memory_.data(), std::ssize(memory_));
  }
}

}  // namespace tandem::internal
