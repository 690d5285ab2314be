#include "array/DeviceCopies.h"

#include <algorithm>

#include "array/DeviceBackend.h"
#include "array/tally.h"

namespace tandem::internal {
namespace {

// Past these counts, a buffer's device shapeInfos are dropped and the reads of many streams are folded into one.
constexpr size_t kMaxShapeInfos = 64;
constexpr size_t kMaxReadFences = 16;

}  // namespace

void DeviceCopies::Copy::orderAllBefore(const LaunchContext& waiter) const {
  if (lastWrite) lastWrite->orderBefore(waiter);
  for (const Fence& read : readsSince) read.orderBefore(waiter);
}

void DeviceCopies::Copy::recordWrite(const LaunchContext& context) {
  // Work that other threads registered since this write was prepared must not be forgotten.
  orderAllBefore(context);
  lastWrite = Fence(context);
  readsSince.clear();
}

void DeviceCopies::Copy::recordRead(const LaunchContext& context) {
  if (readsSince.size() == kMaxReadFences) {
    orderAllBefore(context);
    readsSince.clear();
  }
  const Fence fence(context);
  std::erase_if(readsSince, [&](const Fence& read) { return read.isOnStreamOf(fence); });
  readsSince.push_back(fence);
}

void DeviceCopies::Copy::releaseShapeInfos(const LaunchContext& context) {
  orderAllBefore(context);
  while (!shapeInfos.empty()) deviceBackend().release(context, shapeInfos.extract(shapeInfos.begin()).mapped());
}

DeviceCopies::DeviceCopies(DataBuffer& buffer) : buffer_(buffer) { primary_.current = buffer.primary_ != nullptr; }

DeviceCopies::~DeviceCopies() {
  for (auto& [device, copy] : special_) {
    try {
      const LaunchContext context = LaunchContext::cuda(device);
      copy.releaseShapeInfos(context);
      if (copy.memory != nullptr) deviceBackend().release(context, copy.memory);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost device has taken its memory with it
    }
  }
}

bool DeviceCopies::isCurrent(int device) {
  const std::scoped_lock lock(mutex_);
  if (device < 0) return primary_.current;
  const auto found = special_.find(device);
  return found != special_.end() && found->second.current && !buffer_.isExposed();
}

DeviceCopies::Copy& DeviceCopies::allocated(const LaunchContext& context) {
  if (context.isCpu()) {
    primary_.memory = buffer_.primary();
    return primary_;
  }
  Copy& copy = special_[context.device()];
  if (copy.memory == nullptr) {
    copy.memory = static_cast<std::byte*>(deviceBackend().allocate(context, std::max<int64_t>(buffer_.bytes(), 1)));
    copy.lastWrite = Fence(context);
  }
  return copy;
}

void DeviceCopies::refreshPrimary() {
  if (primary_.current) return;
  for (auto& [device, source] : special_) {
    if (!source.current) continue;
    const LaunchContext context = LaunchContext::cuda(device);
    if (source.lastWrite) source.lastWrite->orderBefore(context);
    deviceBackend().download(context, buffer_.primary(), source.memory, buffer_.bytes());
    ++tally.downloads;
    ++tally.waits;
    tally.downloadedBytes += buffer_.bytes();
    primary_.current = true;
    return;
  }
}

void DeviceCopies::refresh(const LaunchContext& context, Copy& copy) {
  if (copy.current) return;
  refreshPrimary();
  // With no current copy the buffer was never written, and any contents will do.
  if (!context.isCpu() && primary_.current) {
    copy.orderAllBefore(context);
    deviceBackend().upload(context, copy.memory, buffer_.primary(), buffer_.bytes());
    ++tally.uploads;
    tally.uploadedBytes += buffer_.bytes();
    copy.recordWrite(context);
  }
  copy.current = true;
}

void DeviceCopies::makeOnlyCurrent(Copy& copy) {
  primary_.current = false;
  for (auto& [device, other] : special_) other.current = false;
  copy.current = true;
}

void DeviceCopies::prepare(const LaunchContext& context, Access access) {
  const std::scoped_lock lock(mutex_);
  Copy& copy = allocated(context);
  if (buffer_.isExposed()) {
    refreshPrimary();
    if (!context.isCpu()) copy.current = false;
  }
  if (access != Access::OVERWRITE) refresh(context, copy);
  copy.awaitsOverwrite = access == Access::OVERWRITE;
  if (context.isCpu()) return;
  if (access != Access::READ) {
    copy.orderAllBefore(context);
  } else if (copy.lastWrite) {
    copy.lastWrite->orderBefore(context);
  }
  ++copy.openUses;
}

void DeviceCopies::finish(const LaunchContext& context, bool wrote, bool succeeded) {
  const std::scoped_lock lock(mutex_);
  Copy& copy = allocated(context);
  copy.awaitsOverwrite = false;
  if (wrote && !succeeded && &copy != &primary_ && primary_.current) copy.current = false;
  if (wrote && (succeeded || copy.current)) makeOnlyCurrent(copy);
  if (context.isCpu()) return;
  // Fences are made under the lock, so that a later one is never replaced by an earlier.
  wrote ? copy.recordWrite(context) : copy.recordRead(context);
  copy.openUses = std::max(copy.openUses - 1, 0);
  if (copy.openUses == 0 && copy.shapeInfos.size() > kMaxShapeInfos) copy.releaseShapeInfos(context);
  if (buffer_.isExposed()) refreshPrimary();
}

void DeviceCopies::finishEmpty(const LaunchContext& context) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = special_.find(context.device()); found != special_.end()) found->second.recordRead(context);
}

void DeviceCopies::distrustSpecialCopies() {
  const std::scoped_lock lock(mutex_);
  refreshPrimary();
  makeOnlyCurrent(primary_);
}

std::byte* DeviceCopies::address(const LaunchContext& context) {
  const std::scoped_lock lock(mutex_);
  Copy& copy = allocated(context);
  if (!copy.awaitsOverwrite) refresh(context, copy);
  return copy.memory;
}

const int64_t* DeviceCopies::shapeInfo(const LaunchContext& context, List<int64_t> words) {
  const std::scoped_lock lock(mutex_);
  Copy& copy = allocated(context);
  std::vector<int64_t> key(words.begin(), words.end());
  auto found = copy.shapeInfos.find(key);
  if (copy.lastWrite) copy.lastWrite->orderBefore(context);
  if (found == copy.shapeInfos.end()) {
    const auto bytes = static_cast<int64_t>(words.size_bytes());
    const auto release = [&](void* memory) { deviceBackend().release(context, memory); };
    std::unique_ptr<void, decltype(release)> memory(deviceBackend().allocate(context, bytes), release);
    deviceBackend().upload(context, memory.get(), words.data(), bytes);
    // Other streams that find the entry wait for the last write, so it must cover this upload.
    copy.lastWrite = Fence(context);
    found = copy.shapeInfos.emplace(std::move(key), memory.get()).first;
    std::ignore = memory.release();
  }
  return static_cast<const int64_t*>(found->second);
}

}  // namespace tandem::internal
