#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "array/lockAcrossForks.h"
#include "native/SlotStore.h"

namespace tandem::internal {

/// Handles for objects that are opened and closed. A call that has found one keeps it, even if another thread closes
/// it.
template <class T, HandleKind kKind>
class OpenHandles {
 public:
  /// Never destroyed, as threads may still make calls while the process exits.
  static OpenHandles& instance() {
    static auto* const handles = new OpenHandles;
    return *handles;
  }

  uint64_t add(std::shared_ptr<T> object) {
    const std::scoped_lock lock(mutex_);
    return open_.emplace(++latest_, std::move(object)).first->first;
  }

  /// Returns null if it is not open.
  std::shared_ptr<T> find(uint64_t handle, bool closes = false) {
    const std::scoped_lock lock(mutex_);
    const auto found = open_.find(handle);
    return found == open_.end() ? nullptr : closes ? open_.extract(found).mapped() : found->second;
  }

  /// Throws BAD_HANDLE if it is not open.
  std::shared_ptr<T> get(uint64_t handle, const char* noun, bool closes = false) {
    std::shared_ptr<T> object = find(handle, closes);
    if (object == nullptr) fail(Status::BAD_HANDLE, handle, " is not the handle of an open ", noun);
    return object;
  }

 private:
  OpenHandles() { lockAcrossForks<OpenHandles>(mutex_); }

  std::mutex mutex_;
  std::map<uint64_t, std::shared_ptr<T>> open_;
  uint64_t latest_ = static_cast<uint64_t>(kKind);
};

}  // namespace tandem::internal
