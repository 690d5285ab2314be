#include "io/Input.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <tandem/array/NDArrayFactory.h>

#include <cstring>

#include "array/Coherence.h"
#include "io/byteOrder.h"

namespace tandem::internal {
namespace {

void readAt(int descriptor, int64_t offset, void* to, int64_t bytes) {
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count = pread(descriptor, static_cast<char*>(to) + done, bytes - done, offset + done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) failTo("read it");
    if (count == 0) fail(Status::FILE_ERROR, "the file was truncated while it was read");
    done += count;
  }
}

}  // namespace

void Input::require(int64_t bytes, std::string_view what) const {
  if (bytes > bytesLeft_) {
    fail(Status::FILE_ERROR, "the file is truncated: ", what, " takes ", bytes, " bytes, but only ", bytesLeft_,
         " are left");
  }
}

void Input::read(void* to, int64_t bytes, std::string_view what) {
  require(bytes, what);
  if (bytes > 0) next_(to, bytes);
  bytesLeft_ -= bytes;
}

std::string Input::readText(int64_t bytes, std::string_view what) {
  require(bytes, what);
  std::string result(bytes, '\0');
  read(result.data(), bytes, what);
  return result;
}

NDArray Input::readArray(DataType type, const Shape& extents, char order, bool bigEndian) {
  NDArray array = NDArrayFactory::empty(extents, type, order);
  const int64_t bytes = array.dataBuffer()->bytes();
  const std::string what = text("the data of ", type, " ", extents);
  require(bytes, what);
  std::byte* elements = Coherence::address(LaunchContext::cpu(), array);
  read(elements, bytes, what);
  if (bigEndian) swapBytes(type, elements, bytes);
  return array;
}

Contents::Contents(const io::Source& source, bool keeps) {
  if (const auto* bytes = std::get_if<std::span<const std::byte>>(&source)) {
    const auto copy = keeps ? std::make_shared<std::vector<std::byte>>(bytes->begin(), bytes->end()) : nullptr;
    memory_ = {copy, keeps ? copy->data() : bytes->data()};
    size_ = std::ssize(*bytes);
  } else {
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    file_.open(std::get<std::filesystem::path>(source), O_RDONLY | O_NONBLOCK);
    struct stat status{};
    if (fstat(descriptor(), &status) != 0) failTo("open it");
    if (S_ISDIR(status.st_mode)) throw Error(Status::FILE_ERROR, "it is a folder", EISDIR);
    if (!S_ISREG(status.st_mode)) fail(Status::FILE_ERROR, "it is not a regular file");
    size_ = status.st_size;
    modified_ = status.st_mtim;
  }
  if (size_ == 0) fail(Status::FILE_ERROR, "the file is empty");
  if (size_ < 1024 && from(0).readText(size_, "the file").starts_with("version https://git-lfs"))
    fail(Status::FILE_ERROR, "it is a Git LFS pointer, and not the file itself: run `git lfs pull`");
}

// Timestamps come from a clock that ticks every few milliseconds.
void Contents::awaitNewTimestamp() const {
  for (timespec now{}; clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 && now.tv_sec == modified_.tv_sec &&
                       now.tv_nsec == modified_.tv_nsec;)
    usleep(500);
}

void Contents::checkUnchanged() const {
  struct stat now{};
  if (descriptor() < 0) return;
  if (fstat(descriptor(), &now) != 0) failTo("read it");
  if (now.st_size != size_ || now.st_mtim.tv_sec != modified_.tv_sec || now.st_mtim.tv_nsec != modified_.tv_nsec)
    fail(Status::FILE_ERROR, "the file was changed after it was opened: open it again");
}

Input Contents::from(int64_t offset) const {
  return {size_ - offset, [this, offset](void* to, int64_t bytes) mutable {
            if (descriptor() < 0) {
              std::memcpy(to, memory_.get() + offset, bytes);
            } else {
              readAt(descriptor(), offset, to, bytes);
            }
            offset += bytes;
          }};
}

std::shared_ptr<const std::byte> Contents::mapped() const {
  if (descriptor() < 0) return memory_;
  // PyTorch ignores that a tensor is read-only. Its writes go to private copies of the pages.
  void* pages = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor(), 0);
  if (pages == MAP_FAILED) failTo("map it");
  return {static_cast<std::byte*>(pages), [size = size_](std::byte* first) { munmap(first, size); }};
}

}  // namespace tandem::internal
