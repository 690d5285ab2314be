#include "array/DeviceCopies.h"

#include <algorithm>

#include "array/DeviceBackend.h"
#include "array/fail.h"
#include "array/hostMemory.h"
#include "array/transfers.h"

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

// Memory goes back on the one stream that used it, where the next allocation can have it at once. If there were
// several, or that one may be gone, a stream that runs nothing else waits for them.
LaunchContext DeviceCopies::Copy::contextForRelease() const {
  const LaunchContext spare = serviceContext(device, Service::RELEASES);
  if (!lastWrite || readsSince.size() > 1) return spare;
  const Fence& last = readsSince.empty() ? *lastWrite : readsSince.back();
  const bool isAlone =
      last.isOnStreamOf(*lastWrite) || lastWrite->context() == serviceContext(device, Service::UPLOADS);
  return isAlone && last.context().device() == device && deviceBackend().ownsStream(last.context()) ? last.context()
                                                                                                    : spare;
}

DeviceCopies& DeviceCopies::of(DataBuffer& buffer) {
  DeviceCopies* winner = buffer.deviceCopies_;
  if (winner != nullptr) return *winner;
  auto created = std::make_unique<DeviceCopies>(buffer);
  const std::scoped_lock lock(created->mutex_);
  if (!buffer.deviceCopies_.compare_exchange_strong(winner, created.get())) return *winner;
  // Only now, as a thread that has not seen this state may just have made the host's copy.
  created->primary_.current = buffer.primary_ != nullptr;
  return *created.release();
}

DeviceCopies::~DeviceCopies() {
  unlist();
  for (auto& [device, copy] : special_) {
    if (copy.device < 0) continue;
    try {
      const LaunchContext context = copy.contextForRelease();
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

bool DeviceCopies::isCurrent(int device) {
  const std::scoped_lock lock(mutex_);
  if (buffer_.isExposedOnDevice()) return device == exposedDevice_;
  if (ranges_ && !buffer_.isExposed()) return hasEveryRange(device);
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
    copy.device = context.device();
    const auto allocate = [&] {
      return static_cast<std::byte*>(deviceBackend().allocate(context, std::max<int64_t>(buffer_.bytes(), 1)));
    };
    try {
      copy.memory = allocate();
    } catch (const Error& error) {
      if (error.status() != Status::OUT_OF_MEMORY || !Reclaimer::run()) throw;
      copy.memory = allocate();
    }
    copy.recordWrite(context);
  }
  return copy;
}

DeviceCopies::Copy* DeviceCopies::exposedCopy() {
  return buffer_.isExposedOnDevice() ? &special_[exposedDevice_] : buffer_.isExposedOnHost() ? &primary_ : nullptr;
}

// Null for a buffer that was never written.
DeviceCopies::Copy* DeviceCopies::anyCurrent() {
  if (home_ != nullptr && home_->current) return home_;
  if (primary_.current) return &primary_;
  const auto found = std::ranges::find_if(special_, [](const auto& entry) { return entry.second.current; });
  return found != special_.end() ? &found->second : nullptr;
}

bool DeviceCopies::isBeingWritten() const {
  return buffer_.hasUnlockedWriters() || !primary_.writes.empty() ||
         std::ranges::any_of(special_, [](const auto& entry) { return !entry.second.writes.empty(); });
}

DeviceCopies::Copy* DeviceCopies::settleHome() {
  if (!isBeingWritten()) home_ = nullptr;
  if (Copy* exposed = exposedCopy()) {
    refresh(exposed->side(), *exposed);
    if (ranges_) makeOnlyCurrent(*exposed);
    home_ = exposed;
  } else if (ranges_) {
    home_ = nullptr;
  } else if (home_ == nullptr && primary_.current && buffer_.hasUnlockedWriters()) {
    home_ = &primary_;
  }
  return home_;
}

// Returns a context that has all the copy's writes behind it. Only a write on the default stream is followed on that
// stream, so that reading one stream's result never waits for another's work.
LaunchContext DeviceCopies::contextForDownload(const Copy& from) const {
  if (!from.lastWrite) return from.side();
  if (buffer_.isExposedOnDevice() || from.lastWrite->context() == from.side()) {
    from.lastWrite->orderBefore(from.side());
    return from.side();
  }
  from.lastWrite->wait();
  return serviceContext(from.device, Service::DOWNLOADS);
}

// It spares what is being written in the target, unless it brings a finished write back to the home: that must arrive
// even inside the region of an open sparse write. Two devices copy a run directly. Otherwise the bytes pass through the
// host's copy, which is not the home then. Returns whether they did.
bool DeviceCopies::transfer(const Region& region, Copy& from, const LaunchContext& context, Copy& to,
                            bool isWriteBack) {
  listForEviction();
  const auto writesOf = [&](const Copy& copy) {
    return std::span(copy.writes.data(), isWriteBack && &copy == &to ? 0 : copy.writes.size());
  };
  if (&from != &primary_ && &to != &primary_ && region.isOneRun() && writesOf(to).empty() && !buffer_.isExposed() &&
      !isCapturing(context)) {
    if (from.lastWrite) from.lastWrite->orderBefore(context);
    to.orderAllBefore(context);
    copyFromPeer(context, to.memory, from.device, from.memory, region);
    from.recordRead(context);
    to.recordWrite(context);
    return false;
  }
  // The host's copy of immutable memory is always right, and may lie on pages that cannot be written.
  if (&from != &primary_ && !buffer_.isImmutable_)
    downloadRegion(contextForDownload(from), buffer_.primary(), from.memory, region, writesOf(primary_));
  if (&to == &primary_) return true;
  // The gaps in a region may go along if nothing can be lost by that, and one run is the fastest.
  const bool takesGaps = &from == &primary_ && &to != home_ && !isBeingWritten();
  to.orderAllBefore(context);
  uploadRegion(context, to.memory, buffer_.primary(), takesGaps ? Region(region.first(), region.span()) : region,
               writesOf(to));
  to.recordWrite(context);
  return true;
}

void DeviceCopies::refresh(const LaunchContext& context, Copy& copy) {
  if (copy.current) return;
  if (ranges_) {
    fetchRanges(context, copy, {0, buffer_.bytes()});
  } else if (Copy* source = anyCurrent()) {
    const bool passedHost = transfer({0, buffer_.bytes()}, *source, context, copy);
    primary_.current |= passedHost && primary_.writes.empty() && !buffer_.isExposedOnDevice();
    spentOnViews_ = 0;
  }
  copy.current = true;
}

void DeviceCopies::makeOnlyCurrent(Copy& copy) {
  primary_.current = false;
  for (auto& [device, other] : special_) other.current = false;
  copy.current = true;
  if (ranges_) giveEveryRangeTo(copy);
}

LaunchContext DeviceCopies::prepare(const LaunchContext& wanted, const Region& region, Access access) {
  const std::scoped_lock lock(mutex_);
  Copy* home = settleHome();
  // Copying a region back would undo the other threads' elements in it.
  const LaunchContext context =
      access == Access::SPARSE && home != nullptr && home->device != wanted.device() ? home->side() : wanted;
  waitForGraphs(context);
  orderWithSharers(context, true);
  markUsed();
  const bool isFirstUpload = !context.isCpu() && home == nullptr && !ranges_ && primary_.current &&
                             access == Access::READ && buffer_.bytes() >= kLargeBytes &&
                             special_[context.device()].memory == nullptr;
  const LaunchContext filling = isFirstUpload ? contextForFirstUpload(context) : context;
  Copy& copy = allocated(filling);
  if (home == nullptr && !ranges_ && !copy.current && access != Access::SPARSE) {
    // A copy that is being read is not replaced whole.
    const bool isBeingRead = copy.reads > 0 || (!primary_.current && primary_.reads > 0);
    if (isBeingRead || (context.isCpu() && isSmallPart(region, buffer_) && isCheaperAlone(region))) home = anyCurrent();
  }

  if (home == nullptr && ranges_) {
    prepareRanges(context, copy, region, access);
  } else if (home == nullptr || home == &copy) {
    if (access != Access::OVERWRITE || region != Region(0, buffer_.bytes())) refresh(filling, copy);
  } else {
    const auto meets = [&](const Region& open) { return open.spansMeet(region); };
    if (buffer_.isExposed() || (home->current && std::ranges::any_of(home->writes, meets))) copy.current = false;
    Copy* source = anyCurrent();
    if (!copy.current && access != Access::OVERWRITE && source != nullptr) transfer(region, *source, context, copy);
  }

  if (access == Access::READ) {
    if (copy.lastWrite) copy.lastWrite->orderBefore(context);
    ++copy.reads;
  } else {
    copy.orderAllBefore(context);
    copy.writes.push_back(region);
    home_ = home != nullptr ? home : &copy;
  }
  return context;
}

void DeviceCopies::finishWrite(const LaunchContext& context, Copy& copy, const Region& region, Outcome outcome) {
  Copy* home = exposedCopy();
  const bool isByRanges = home == nullptr && ranges_;
  if (home == nullptr) home = home_ != nullptr ? home_ : &copy;
  if (const auto open = std::ranges::find(copy.writes, region); open != copy.writes.end()) {
    copy.writes.erase(open);
  } else if (context.isCpu()) {
    buffer_.endAnyUnlockedWrite();
  }
  if (isByRanges) finishRanges(copy, region, outcome);
  if (outcome == Outcome::UNSTARTED) return;
  // Fences are made under the lock, so that a later one is never replaced by an earlier.
  if (!context.isCpu()) copy.recordWrite(context);
  if (isByRanges) return;
  if (outcome == Outcome::FAILED) {
    if (home != &copy || (&copy != &primary_ && primary_.current)) copy.current = false;
    if (copy.current) makeOnlyCurrent(copy);
    return;
  }
  if (home != &copy) {
    refresh(home->side(), *home);
    home_ = home;
    transfer(region, copy, home->side(), *home, true);
    if (buffer_.isExposedOnDevice()) home->side().synchronize();
  }
  makeOnlyCurrent(*home);
}

void DeviceCopies::finish(const LaunchContext& context, const Region& region, bool wrote, Outcome outcome) {
  const std::scoped_lock lock(mutex_);
  Copy& copy = allocated(context);
  if (wrote) {
    finishWrite(context, copy, region, outcome);
    if (!isBeingWritten()) home_ = nullptr;
  } else {
    copy.reads = std::max(copy.reads - 1, 0);
  }
  if (context.isCpu()) return;
  if (!wrote) copy.recordRead(context);
  if (!copy.isInUse() && copy.shapeInfos.size() > kMaxShapeInfos && graphs_.empty()) copy.releaseShapeInfos(context);
  if (mayRaceWithGraph(context)) context.synchronize();
  if (context.device() == exposedDevice_) orderWithSharers(context, false);
}

void DeviceCopies::finishEmpty(const LaunchContext& context) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = special_.find(context.device()); found != special_.end()) found->second.recordRead(context);
}

void DeviceCopies::exposeOnHost() {
  const std::scoped_lock lock(mutex_);
  if (buffer_.isExposedOnDevice())
    fail(Status::BAD_INPUT, "the memory is shared on a device, so it cannot be shared on the host too: use a copy");
  settleHome();
}

void DeviceCopies::distrustSpecialCopies() {
  const std::scoped_lock lock(mutex_);
  makeOnlyCurrent(primary_);
}

std::byte* DeviceCopies::address(const LaunchContext& context, bool mustBeInUse) {
  const std::scoped_lock lock(mutex_);
  Copy& copy = allocated(context);
  if (mustBeInUse && !copy.isInUse())
    fail(Status::BAD_INPUT, "specialBuffer: call prepareSpecialUse first, or a kernel's writes would be lost");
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
