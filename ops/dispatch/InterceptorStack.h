#pragma once

#include <tandem/ops/Interceptor.h>

#include <atomic>

namespace tandem::internal {

class Call;

/// A thread's interceptors, as a list from the newest to the oldest.
class InterceptorStack {
 public:
  static InterceptorStack& ofThisThread();

  void push(Interceptor& interceptor);
  void remove(Interceptor& interceptor);
  /// Returns the interceptor that hears first of a new call or view, or null.
  Interceptor* first() const { return first_; }
  /// Returns whether an interceptor is being run or bypassed, when none may be removed.
  bool isInUse() const { return uses_ > 0; }
  static Interceptor* after(const Interceptor& interceptor) { return interceptor.older_; }

  /// Whether the thread's calls stop after inferring their shapes, so that no tape hears of them.
  bool infersShapes = false;

  /// While it lives, the thread's new calls and views are heard from this interceptor on.
  class StartAt {
   public:
    explicit StartAt(Interceptor* first) : stack_(ofThisThread()), before_(std::exchange(stack_.first_, first)) {
      ++stack_.uses_;
    }
    ~StartAt() {
      stack_.first_ = before_;
      --stack_.uses_;
    }
    StartAt(const StartAt&) = delete;
    StartAt& operator=(const StartAt&) = delete;

   private:
    InterceptorStack& stack_;
    Interceptor* before_;
  };

 private:
  Interceptor* first_ = nullptr;
  int uses_ = 0;
};

/// The tapes' interceptor, which lies at the bottom of every thread's stack and runs the call. It is on every thread
/// because a tape must learn what other threads compute from its arrays. It is null until a tape is first opened.
inline std::atomic<void (*)(Call&)> tapeInterceptor = nullptr;

}  // namespace tandem::internal
