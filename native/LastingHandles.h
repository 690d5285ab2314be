#pragma once

#include <tandem/array/LaunchContext.h>
#include <tandem/native/tandem_c.h>

#include <atomic>
#include <map>
#include <mutex>

#include "native/SlotStore.h"

namespace tandem::internal {

/// Handles for values that last as long as the process. Equal keys get the same handle, and looking one up writes
/// nothing.
template <class Key, class Value, HandleKind kKind>
class LastingHandles {
 public:
  /// Never destroyed, as threads may still make calls while the process exits.
  static LastingHandles& instance() {
    static auto* const handles = new LastingHandles;
    return *handles;
  }

  uint64_t handleFor(const Key& key, const Value& value) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end()) return found->second.handle;
    const uint32_t index = slots_.add();
    const Known& known = known_.emplace(key, Known{static_cast<uint64_t>(kKind) + index, value}).first->second;
    slots_.at(index).store(&known.value, std::memory_order_release);
    return known.handle;
  }

  const Value& valueOf(uint64_t handle, const char* noun) const {
    const auto* slot = slots_.find(handle - static_cast<uint64_t>(kKind));
    const Value* value = slot != nullptr ? slot->load(std::memory_order_acquire) : nullptr;
    if (value == nullptr) fail(Status::BAD_HANDLE, handle, " is not the handle of ", noun);
    return *value;
  }

 private:
  struct Known {
    uint64_t handle;
    Value value;
  };

  SlotStore<std::atomic<const Value*>> slots_;
  std::mutex mutex_;
  std::map<Key, Known> known_;
};

/// The context of a handle; for 0, the thread's current one.
LaunchContext contextOf(tnd_context handle);
tnd_context handleOf(const LaunchContext& context);

}  // namespace tandem::internal
