// How the tracer of compiled functions hears of what a thread does with arrays' memory.
#pragma once

#include <tandem/array/NDArray.h>

#include <utility>

#include "array/viewListener.h"

namespace tandem::internal {

struct LaunchRecord;

class MemoryListener {
 public:
  /// A question about a plain number, on whose answer the choice of kernels depends.
  using NumberTest = bool (*)(const NDArray& number, DataType type);

  /// Is called for each new buffer, even while the listener is paused.
  virtual void onBuffer(const DataBuffer& buffer) noexcept = 0;
  /// Is called before a kernel or the host uses the values. Null entries are skipped.
  virtual void onUse(List<const NDArray*> writes, List<const NDArray*> reads) = 0;
  /// Is called before a pointer to the values is handed out.
  virtual void onExposure(const DataBuffer& buffer) = 0;
  /// Returns the test's answer.
  virtual bool testNumber(NumberTest test, const NDArray& number, DataType type) = 0;
  /// Runs a launch that could be repeated on other arrays.
  virtual void launch(const LaunchRecord& record) = 0;
  /// Records a check of values, which the caller then runs itself. It must hold of a batch if it holds of each member.
  virtual void addCheck(const NDArray& values, std::function<void(const NDArray&)> check) = 0;

 protected:
  ~MemoryListener() = default;
};

struct ThreadListeners {
  /// The newest of the thread's listeners.
  MemoryListener* innermost = nullptr;
  /// The same, or null while it is paused.
  MemoryListener* active = nullptr;
};
inline constinit thread_local ThreadListeners threadListeners;

/// Returns the listener of this thread, or null. A listener counts among activeInterceptors.
inline MemoryListener* memoryListener() {
  return activeInterceptors.load(std::memory_order_relaxed) != 0 ? threadListeners.active : nullptr;
}

/// While it lives, what the thread does is not traced.
class Untraced {
 public:
  Untraced() : paused_(std::exchange(threadListeners.active, nullptr)) {}
  ~Untraced() { threadListeners.active = paused_; }
  Untraced(const Untraced&) = delete;
  Untraced& operator=(const Untraced&) = delete;

 private:
  MemoryListener* paused_;
};

}  // namespace tandem::internal
