#include "io/Replacement.h"

#include <linux/limits.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>

#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

namespace tandem::internal {

Replacement::Replacement(std::filesystem::path path, std::optional<struct stat> old)
    : path_(std::move(path)), old_(old), temporary_(path_) {
  std::random_device random;
  temporary_.replace_filename(text(".tandem-", std::hex, random(), random()));
  const mode_t mode = old_ ? S_IRUSR | S_IWUSR : 0666;
  // A file without a name gets one through /proc.
  if (access("/proc/self/fd", X_OK) == 0 && file_.tryToOpen(path_.parent_path() / ".", O_RDWR | O_TMPFILE, mode))
    return;
  file_.open(temporary_, O_RDWR | O_CREAT | O_EXCL, mode);
  hasName_ = true;
}

Replacement::~Replacement() {
  if (hasName_) unlink(temporary_.c_str());
}

// The owner and group, the extended attributes, among which are the access list and a security label, and the mode.
bool Replacement::takesOverAccess(const struct stat& old) {
  constexpr const char* kAccessList = "system.posix_acl_access";
  if (fchown(descriptor(), old.st_uid, old.st_gid) != 0) return false;
  // The folder's default list is not the old file's.
  if (fremovexattr(descriptor(), kAccessList) != 0 && errno != ENODATA && errno != ENOTSUP) return false;
  std::vector<char> names(XATTR_LIST_MAX);
  std::vector<char> value(XATTR_SIZE_MAX);
  const ssize_t listed = listxattr(path_.c_str(), names.data(), names.size());
  if (listed < 0 && errno != ENOTSUP) return false;
  for (const char* name = names.data(); name - names.data() < listed; name += std::strlen(name) + 1) {
    const ssize_t bytes = getxattr(path_.c_str(), name, value.data(), value.size());
    if (bytes < 0 || fsetxattr(descriptor(), name, value.data(), bytes, 0) != 0) return false;
  }
  struct stat own{};
  return fchmod(descriptor(), old.st_mode & 0777) == 0 ||
         (fstat(descriptor(), &own) == 0 && own.st_mode == old.st_mode);
}

// The room is reserved first, so that a full disk leaves the old contents.
void Replacement::overwriteOld() {
  Descriptor target;
  target.open(path_, O_WRONLY);
  const off_t size = lseek(descriptor(), 0, SEEK_END);
  if (fallocate(target.number(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP) failTo("write it");
  for (off_t done = 0; done < size;) {
    if (sendfile(target.number(), descriptor(), &done, size - done) < 0 && errno != EINTR) failTo("write it");
  }
  if (ftruncate(target.number(), size) != 0 || fsync(target.number()) != 0) failTo("write it");
}

void Replacement::commit() {
  if (old_ && !takesOverAccess(*old_)) return overwriteOld();
  if (fsync(descriptor()) != 0) failTo("write it");
  if (!hasName_) {
    const std::string self = text("/proc/self/fd/", descriptor());
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) failTo("create it");
    hasName_ = true;
  }
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) failTo("replace it");
  hasName_ = false;
}

}  // namespace tandem::internal
