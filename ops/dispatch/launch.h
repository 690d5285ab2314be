// Launching a kernel. This is the one place where ops prepare and register their arrays.
#pragma once

#include <functional>

#include "array/Coherence.h"
#include "ops/helpers/LoopPlan.h"
#include "ops/helpers/params/index.h"
#include "ops/helpers/registry.h"

namespace tandem::internal {

/// Prepares the arrays on the context's device, runs `kernel` with that device current, and registers them. Null
/// entries are skipped.
void runPrepared(const LaunchContext& context, List<const NDArray*> writes, List<const NDArray*> reads, User user,
                 const std::function<void()>& kernel);

/// What the body of a launch() works with.
struct Launch {
  const LaunchContext& context;

  /// Returns the address of element [0,...,0] of a prepared array.
  template <class T = std::byte>
  T* data(const NDArray& array) const {
    return reinterpret_cast<T*>(dataOf(context, array));
  }

  /// Runs the kernel that is registered for these parameters.
  template <class Params>
  void run(const Params& params) const {
    runKernel(context, params);
  }

  /// Runs an index kernel at every point of the grid, where each takes about so many steps.
  template <class Kernel>
  void run(const Kernel& kernel, IndexGrid grid, int64_t steps = 1) const {
    runKernel(context, IndexParams{kernelId<Kernel>, &kernel, grid, steps});
  }
};

/// Calls `body(Launch)` with the arrays prepared on the thread's current context. The body's kernels must write every
/// element of each array in `writes` that is not also in `reads`.
template <class Body>
void launch(List<const NDArray*> writes, List<const NDArray*> reads, const Body& body) {
  const LaunchContext context = LaunchContext::current();
  runPrepared(context, writes, reads, User::LIBRARY, [&] { body(Launch{context}); });
}

/// The same for a kernel that writes only some elements of `target`, while other threads may write others. If the
/// target's memory is shared with code on another device, the kernel runs there.
void launchSparse(const NDArray& target, List<const NDArray*> reads, const std::function<void(const Launch&)>& body);

/// Copies arrays to the current device now. A kernel of several launches calls it before its first write, so that it
/// cannot run out of memory with an output half written.
void prefetch(List<const NDArray*> arrays);

/// Returns what to list in `reads` for an operand of a LoopPlan: null for a plain number, which is passed by value.
inline const NDArray* unlessWeak(const NDArray& operand) { return operand.isWeakScalar() ? nullptr : &operand; }

/// Applies a formula. The inputs broadcast to the outputs, which have elements and may be the same views as inputs.
/// Inputs are converted to `type`, and results are rounded to it before they are converted to their output's dtype.
/// With a complex type, the formula takes and returns two floats for each complex number.
void launchFormula(const LaunchContext& context, const KernelId& formula, DataType type, List<const NDArray*> inputs,
                   List<const NDArray*> outputs);

/// Writes `from`, broadcast and converted to `type`, into `to`.
void launchCopy(const NDArray& from, DataType type, const NDArray& to);

}  // namespace tandem::internal
