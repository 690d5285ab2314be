#pragma once

#include "array/MemoryListener.h"

namespace tandem::internal {

class Call;

/// How the tracer hears of ops. It lies beneath the tapes, so it sees what they decide to compute.
class CallListener : public MemoryListener {
 public:
  /// Each takes the place of a part of the call, and must run it: all four steps, the second, or the computing.
  virtual void run(Call& call) = 0;
  virtual void infer(Call& call) = 0;
  virtual void compute(Call& call) = 0;

  /// Returns whether the trace is of ops, which may later be differentiated or batched, and not of kernels.
  virtual bool recordsOps() const = 0;

  /// Is called when a tape begins to watch an array.
  virtual void onWatch(const NDArray& array) = 0;
  /// Is called with 1 when a gradient rule begins, and with -1 when it ends.
  virtual void onGradientRule(int change) noexcept = 0;

 protected:
  ~CallListener() = default;
};

/// Every MemoryListener is one.
inline CallListener* callListener() { return static_cast<CallListener*>(memoryListener()); }

}  // namespace tandem::internal
