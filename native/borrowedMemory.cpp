// The C interface to a program's own memory: wrapping it, and allocating from it.
#include <forward_list>
#include <map>
#include <memory>
#include <mutex>

#include "array/AllocatorHooks.h"
#include "array/DeviceCopies.h"
#include "array/lockAcrossForks.h"
#include "native/LastingHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

// The memory of the live pairs. Two pairs on the same bytes would each track them without the other.
class PairedMemory {
 public:
  /// Never destroyed, as threads may still make calls while the process exits.
  static PairedMemory& instance() {
    static auto* const memory = new PairedMemory;
    return *memory;
  }

  /// The range stays claimed while the result lives.
  std::shared_ptr<void> claim(int device, const void* memory, int64_t bytes) {
    if (memory == nullptr || bytes <= 0) return nullptr;
    const Place first{device, reinterpret_cast<uintptr_t>(memory)};
    const Place end{device, first.second + bytes};
    std::unique_lock lock(mutex_);
    if (const auto after = ends_.lower_bound(end); after != ends_.begin() && std::prev(after)->second > first)
      fail(Status::BAD_INPUT, "the memory overlaps that of another pair: take a view of that one, or release it first");
    ends_.emplace(first, end);
    lock.unlock();
    return {nullptr, [this, first](void* /*none*/) {
              const std::scoped_lock releasing(mutex_);
              ends_.erase(first);
            }};
  }

 private:
  using Place = std::pair<int, uintptr_t>;

  PairedMemory() { lockAcrossForks<PairedMemory>(mutex_); }

  std::mutex mutex_;
  std::map<Place, Place> ends_;
};

// `wrap` makes the buffer from what it must call in the end. The memory stays the caller's until nothing more can fail.
template <class Wrap>
void giveWrapped(const ShapeInfo& info, int64_t offset, void (*release)(void*), void* user, tnd_array* out,
                 const Wrap& wrap) {
  required(out, "out");
  const auto taken = std::make_shared<bool>(false);
  const std::function<void()> giveBack = [=] {
    if (*taken && release != nullptr) release(user);
  };
  *out = newHandle(NDArray(wrap(giveBack), info, offset));
  *taken = true;
}

int32_t setAllocator(std::atomic<const AllocatorHooks*>& current, const tnd_allocator* allocator) {
  return guarded([&] {
    static std::mutex mutex;
    static auto* const all = new std::forward_list<AllocatorHooks>;
    const std::scoped_lock lock(mutex);
    current = allocator == nullptr
                  ? nullptr
                  : &all->emplace_front(AllocatorHooks{required(allocator->allocate, "allocate"),
                                                       required(allocator->release, "release"), allocator->user});
  });
}

}  // namespace

int32_t tnd_array_wrap(void* data, int64_t bytes, const int64_t* shape_info, int32_t words, int64_t offset,
                       uint32_t flags, void (*release)(void*), void* user, tnd_array* out) {
  return guarded([&] {
    if (flags > (TND_READ_ONLY | TND_IMMUTABLE))
      fail(Status::BAD_PARAMS, "flags must be 0, TND_READ_ONLY or TND_IMMUTABLE, not ", flags);
    giveWrapped(parsed(shape_info, words), offset, release, user, out, [&](const std::function<void()>& giveBack) {
      return (flags & TND_IMMUTABLE) != 0 ? DataBuffer::wrapImmutable(data, bytes, giveBack)
                                          : DataBuffer::wrap(data, bytes, flags == TND_READ_ONLY, giveBack);
    });
  });
}

int32_t tnd_array_wrap_pair(void* host, void* device, int64_t bytes, tnd_context context, const int64_t* shape_info,
                            int32_t words, int64_t offset, uint32_t flags, void (*release)(void*), void* user,
                            tnd_array* out) {
  return guarded([&] {
    if (flags != 0 && flags != TND_CURRENT_ON_DEVICE)
      fail(Status::BAD_PARAMS, "flags must be 0 or TND_CURRENT_ON_DEVICE, not ", flags);
    required(flags == 0 ? host : device, "the memory that holds the values");
    const LaunchContext on = contextOf(context);
    if (device != nullptr && on.isCpu())
      fail(Status::BAD_PARAMS, "device memory needs a device's context, not the CPU");
    const ShapeInfo info = parsed(shape_info, words);
    if (reinterpret_cast<uintptr_t>(device) % sizeOf(info.dataType()) != 0)
      fail(Status::BAD_INPUT, "the device memory is not aligned for ", info.dataType());
    giveWrapped(info, offset, release, user, out, [&](const std::function<void()>& giveBack) {
      // The claims end first, so that the owner may wrap the memory again as soon as it hears.
      return DeviceCopies::wrapPair(on, static_cast<std::byte*>(host), static_cast<std::byte*>(device), bytes,
                                    flags != 0,
                                    [giveBack, onHost = PairedMemory::instance().claim(-1, host, bytes),
                                     onDevice = PairedMemory::instance().claim(on.device(), device, bytes)]() mutable {
                                      onHost.reset();
                                      onDevice.reset();
                                      giveBack();
                                    });
    });
  });
}

int32_t tnd_set_host_allocator(const tnd_allocator* allocator) { return setAllocator(hostHooks, allocator); }

int32_t tnd_set_device_allocator(const tnd_allocator* allocator) { return setAllocator(deviceHooks(), allocator); }
