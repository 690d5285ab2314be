#pragma once

#include <tandem/ops/Interceptor.h>

#include <atomic>
#include <memory>

namespace tandem::internal {

/// An interceptor that its thread owns, so that a program may stop it at any time and from any thread, as a garbage
/// collector or a callback might. Once stopped it must only pass calls on, until its thread can remove it.
class Watcher : public Interceptor {
 public:
  using StopFlag = std::shared_ptr<std::atomic<bool>>;

  explicit Watcher(StopFlag isStopped) : isStopped_(std::move(isStopped)) {}

  /// Hands a watcher to the thread that made it.
  static void keep(std::unique_ptr<Watcher> watcher);
  /// Removes the calling thread's stopped watchers, unless it is inside an intercepted call.
  static void removeStopped() noexcept;

  bool isStopped() const { return *isStopped_; }
  /// Returns whether it needs to hear of each op in a compiled function, which then runs eagerly.
  virtual bool needsEveryOp() const { return true; }
  /// Is called when the thread has made a buffer.
  virtual void onBuffer() noexcept {}

 private:
  StopFlag isStopped_;
};

}  // namespace tandem::internal
