#pragma once

#include "DeclarableOp.h"

namespace tandem {

namespace internal {
class InterceptorStack;
}

/// A call whose arguments have been checked and whose outputs have been inferred, but which has not yet run.
class TND_API InterceptedCall {
 public:
  InterceptedCall(const InterceptedCall&) = delete;
  InterceptedCall& operator=(const InterceptedCall&) = delete;

  /// Returns the op that was called.
  virtual const DeclarableOp& op() const = 0;
  /// Returns its inputs and arguments, and after proceed() its outputs too.
  virtual const Context& context() const = 0;
  /// Passes the call to the next interceptor, and in the end runs it. It throws what the op throws.
  virtual void proceed() = 0;

 protected:
  InterceptedCall() = default;
  ~InterceptedCall() = default;
};

/// While it lives, it hears of every op that its thread calls and every view that it makes, including those inside
/// other ops. The newest interceptor hears first. Ops that an interceptor calls itself are heard only by the older
/// ones. Destroy it on the thread that made it, and not during a call that it has intercepted.
class TND_API Interceptor {
 public:
  Interceptor();
  virtual ~Interceptor();
  Interceptor(const Interceptor&) = delete;
  Interceptor& operator=(const Interceptor&) = delete;

  /// Must call `call.proceed()` once, or throw. Otherwise the call fails with KERNEL_FAILURE.
  virtual void onCall(InterceptedCall& call) = 0;
  /// Is called after `view` has been made from `base`.
  virtual void onView(const NDArray& /*base*/, const NDArray& /*view*/) {}

 private:
  friend class internal::InterceptorStack;

  Interceptor* older_ = nullptr;
};

}  // namespace tandem
