#include "array/DeviceCopies.h"

#include <algorithm>

#include "array/DeviceBackend.h"
#include "array/fail.h"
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
      if (copy.borrowed) {
        context.synchronize();
      } else if (copy.memory != nullptr) {
        deviceBackend().release(context, copy.memory);
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost device has taken its memory with it
    }
  }
}

std::shared_ptr<DataBuffer> DeviceCopies::wrap(const LaunchContext& context, std::byte* memory, int64_t bytes,
                                               bool readOnly, std::function<void()> release) {
  std::shared_ptr<DataBuffer> buffer = DataBuffer::create(bytes);
  DeviceCopies& copies = buffer->deviceCopies();
  Copy& copy = copies.special_[context.device()];
  copy.lastWrite = Fence(context);
  copy.memory = memory;
  copy.borrowed = copy.current = true;
  copies.exposedDevice_ = context.device();
  buffer->deviceExposures_ = 1;
  buffer->readOnly_ = readOnly;
  buffer->release_ = std::move(release);
  return buffer;
}

bool DeviceCopies::isCurrent(int device) {
  const std::scoped_lock lock(mutex_);
  if (buffer_.isExposedOnDevice()) return device == exposedDevice_;
  if (device < 0) return primary_.current;
  const auto found = special_.find(device);
  return found != special_.end() && found->second.current && !buffer_.isExposed();
}

std::byte* DeviceCopies::expose(const LaunchContext& context) {
  const std::scoped_lock lock(mutex_);
  if (buffer_.isExposedOnHost() || isExposedElsewhere(context))
    fail(Status::BAD_INPUT, "the memory is shared elsewhere, so it cannot be shared on this device too: use a copy");
  prepareLocked(context, Access::UPDATE);
  Copy& copy = allocated(context);
  --copy.openUses;
  copy.recordWrite(context);
  makeOnlyCurrent(copy);
  exposedDevice_ = context.device();
  ++buffer_.deviceExposures_;
  ++buffer_.writes_;
  return copy.memory;
}

void DeviceCopies::endExposure() {
  const std::scoped_lock lock(mutex_);
  if (special_[exposedDevice_].current) makeOnlyCurrent(special_[exposedDevice_]);
  ++buffer_.writes_;
  --buffer_.deviceExposures_;
  primary_.openUses = 0;
  deviceBackend().synchronizeDevice(exposedDevice_);
}

const std::byte* DeviceCopies::exposedAddress(const DataBuffer& buffer) {
  if (!buffer.isExposedOnDevice()) return nullptr;
  DeviceCopies& copies = *buffer.deviceCopies_;
  const std::scoped_lock lock(copies.mutex_);
  return copies.special_[copies.exposedDevice_].memory;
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
  prepareLocked(context, access);
}

void DeviceCopies::prepareLocked(const LaunchContext& context, Access access) {
  Copy& copy = allocated(context);
  if (buffer_.isExposedOnHost()) {
    refreshPrimary();
    if (!context.isCpu()) copy.current = false;
  } else if (isExposedElsewhere(context)) {
    // A transfer would undo what a use that is still open has written.
    if (copy.openUses == 0 && primary_.openUses == 0) makeOnlyCurrent(special_[exposedDevice_]);
    if (context.isCpu()) ++copy.openUses;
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
  copy.openUses = std::max(copy.openUses - 1, 0);
  if (!context.isCpu()) {
    // Fences are made under the lock, so that a later one is never replaced by an earlier.
    wrote ? copy.recordWrite(context) : copy.recordRead(context);
    if (copy.openUses == 0 && copy.shapeInfos.size() > kMaxShapeInfos) copy.releaseShapeInfos(context);
    if (buffer_.isExposedOnHost()) refreshPrimary();
  }
  if (wrote && isExposedElsewhere(context)) {
    const LaunchContext home = LaunchContext::cuda(exposedDevice_);
    refresh(home, special_[exposedDevice_]);
    home.synchronize();
  }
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
