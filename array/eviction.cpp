// The part of DeviceCopies that makes room on a full device, by dropping copies that could be uploaded again.
#include <pthread.h>

#include <algorithm>
#include <unordered_set>

#include "array/DeviceBackend.h"
#include "array/DeviceCopies.h"

namespace tandem::internal {
namespace {

// The buffers that have had a transfer, and so may have a copy to spare.
struct Candidates {
  std::mutex mutex;
  std::unordered_set<DeviceCopies*> all;
};

Candidates& candidates() {
  static auto* const list = new Candidates;
  return *list;
}

}  // namespace

void DeviceCopies::markUsed() {
  static constinit std::atomic<uint64_t> uses = 0;
  lastUse_.store(uses.fetch_add(1, std::memory_order_relaxed), std::memory_order_relaxed);
}

void DeviceCopies::listForEviction() {
  if (isListed_) return;
  const std::scoped_lock lock(candidates().mutex);
  candidates().all.insert(this);
  isListed_ = true;
}

void DeviceCopies::unlist() {
  if (!isListed_) return;
  const std::scoped_lock lock(candidates().mutex);
  candidates().all.erase(this);
}

bool DeviceCopies::evictFrom(int device) {
  // The allocating thread may itself hold this lock. POSIX, unlike std::mutex::try_lock, then promises a refusal.
  if (pthread_mutex_trylock(mutex_.native_handle()) != 0) return false;
  const std::scoped_lock lock(std::adopt_lock, mutex_);
  const auto found = special_.find(device);
  if (found == special_.end()) return false;
  Copy& copy = found->second;
  if (copy.memory == nullptr || copy.borrowed || copy.isInUse() || isBeingWritten() || buffer_.isExposedOnDevice())
    return false;
  if (ranges_ ? !hasEveryRange(-1) : !primary_.current) return false;
  const LaunchContext context = copy.contextForRelease();
  copy.orderAllBefore(context);
  if (ranges_) dropRanges(device);
  copy.current = false;
  spentOnViews_ = 0;
  deviceBackend().release(context, std::exchange(copy.memory, nullptr));
  return true;
}

int64_t DeviceCopies::evict(int device, int64_t bytes) {
  const std::scoped_lock lock(candidates().mutex);
  std::vector<std::pair<uint64_t, DeviceCopies*>> byAge;
  byAge.reserve(candidates().all.size());
  for (DeviceCopies* copies : candidates().all) byAge.emplace_back(copies->lastUse_, copies);
  std::ranges::sort(byAge);
  int64_t freed = 0;
  for (const auto& [lastUse, copies] : byAge) {
    if (freed < bytes && copies->evictFrom(device)) freed += copies->buffer_.bytes();
  }
  return freed;
}

int64_t evictCopies(int device, int64_t bytes) { return DeviceCopies::evict(device, bytes); }

}  // namespace tandem::internal
