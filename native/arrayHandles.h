// The handles of arrays. Making, using and releasing one takes no lock.
#pragma once

#include <tandem/array/NDArray.h>
#include <tandem/native/tandem_c.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "native/boundary.h"

namespace tandem::internal {

struct alignas(64) ArraySlot {
  /// From the top: the 32-bit generation that the handle must have, a bit for being live, and the count of Pins.
  std::atomic<uint64_t> state = 0;
  /// Maps made through this handle and still open.
  std::atomic<int64_t> maps = 0;
  std::atomic<uint32_t> nextFree = 0;
  uint32_t index = 0;
  int shard = 0;
  std::optional<NDArray> array;
};

tnd_array newHandle(NDArray array);
void releaseHandle(tnd_array handle);
int64_t liveHandleCount();

/// A whole function of the C interface that returns a handle to the array that `make` returns.
template <class Make>
int32_t giveArray(tnd_array* out, const Make& make) {
  return guarded([&] {
    required(out, "out");
    *out = newHandle(make());
  });
}

/// Keeps a handle's array alive while a call uses it, even if another thread releases the handle.
class Pin {
 public:
  /// Throws BAD_HANDLE, calling the array `role`, followed by `position` unless that is negative.
  explicit Pin(tnd_array handle, const char* role = "the array", int position = -1);
  Pin(Pin&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}
  Pin& operator=(Pin&& other) noexcept {
    std::swap(slot_, other.slot_);
    return *this;
  }
  ~Pin();

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a pinned slot has its array
  const NDArray& operator*() const { return *slot_->array; }
  const NDArray* operator->() const { return &**this; }
  std::atomic<int64_t>& maps() const { return slot_->maps; }

 private:
  ArraySlot* slot_;
};

inline std::vector<NDArray> arraysOf(const tnd_array* handles, int32_t count, const char* role) {
  std::vector<NDArray> arrays;
  for (const tnd_array handle : listAt(handles, count, role))
    arrays.push_back(*Pin(handle, role, static_cast<int>(arrays.size())));
  return arrays;
}

/// Handles that are released again, unless they are handed over.
class NewHandles {
 public:
  explicit NewHandles(List<NDArray> arrays) : NewHandles() {
    handles_.reserve(arrays.size());
    for (const NDArray& array : arrays) handles_.push_back(newHandle(array));
  }
  ~NewHandles() {
    for (const tnd_array handle : handles_) tnd_array_release(handle);
  }
  NewHandles(const NewHandles&) = delete;
  NewHandles& operator=(const NewHandles&) = delete;

  const tnd_array* data() const { return handles_.data(); }
  tnd_array* data() { return handles_.data(); }
  bool contains(tnd_array handle) const { return std::ranges::count(handles_, handle) > 0; }
  void handOver(tnd_array* to) { std::ranges::copy(std::exchange(handles_, {}), to); }

 private:
  NewHandles() = default;

  std::vector<tnd_array> handles_;
};

/// Slots for a callback to put handles in. Those that it made are released, whatever becomes of the call.
class ResultSlots {
 public:
  ResultSlots(int count, std::function<bool(tnd_array)> isLent) : handles(count), isLent_(std::move(isLent)) {}
  ~ResultSlots() {
    std::ranges::sort(handles);
    for (size_t i = 0; i < handles.size(); ++i) {
      if (handles[i] != 0 && !isLent_(handles[i]) && (i == 0 || handles[i] != handles[i - 1]))
        tnd_array_release(handles[i]);
    }
  }
  ResultSlots(const ResultSlots&) = delete;
  ResultSlots& operator=(const ResultSlots&) = delete;

  std::vector<tnd_array> handles;

 private:
  std::function<bool(tnd_array)> isLent_;
};

}  // namespace tandem::internal
