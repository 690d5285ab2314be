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

/// The gradient rule of a recorded call, which a tape is about to run in its backward pass.
class TND_API InterceptedGradient {
 public:
  InterceptedGradient(const InterceptedGradient&) = delete;
  InterceptedGradient& operator=(const InterceptedGradient&) = delete;

  /// Returns the op that the program called in the forward pass. The rule may be that of a step of its composite.
  virtual const DeclarableOp& op() const = 0;
  /// Returns the gradients that have reached the call's outputs.
  virtual List<NDArray> outputGradients() const = 0;
  /// Returns those that the rule gave to its inputs, after proceed().
  virtual List<NDArray> inputGradients() const = 0;
  /// Passes the rule to the next interceptor, and in the end runs it. It throws what the rule throws.
  virtual void proceed() = 0;

 protected:
  InterceptedGradient() = default;
  ~InterceptedGradient() = default;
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
  /// Must call `rule.proceed()` once, or throw. The ops of the rule are then heard too.
  virtual void onGradient(InterceptedGradient& rule) { rule.proceed(); }
  /// Is called after `view` has been made from `base`.
  virtual void onView(const NDArray& /*base*/, const NDArray& /*view*/) {}

 private:
  friend class internal::InterceptorStack;

  Interceptor* older_ = nullptr;
};

}  // namespace tandem
