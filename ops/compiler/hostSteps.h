// What code with state of its own, such as a generator or an optimiser, tells a trace. Outside a trace these do
// nothing.
#pragma once

#include <tandem/ops/Generator.h>
#include <tandem/ops/trees.h>

#include <functional>
#include <memory>
#include <string_view>

namespace tandem::internal {

/// Returns whether this thread's ops are being traced.
TND_API bool isTracing();
/// Returns whether that is for vmap or scan, whose ops may be differentiated later.
TND_API bool isRecordingOps();

/// Says that the function did something which a replay would not repeat. The reason is a clause: "it makes ...".
TND_API void forbidReplay(std::string_view reason);

/// Says that the trace holds only while this object lives.
void replayWhileAlive(std::weak_ptr<const void> object);

/// Returns `next()`, which each replay calls again.
TND_API Draw drawAtEachCall(std::function<Draw()> next);

/// The same for a step that fills new arrays of int64 with seeds and counters. The body of a loop is traced only for
/// its shapes, so there the step is recorded and not run.
void takeDrawsAtEachCall(const std::function<void(const Arrays&)>& step, List<NDArray> arrays);

/// As drawFrom, for the very next op.
Draw drawOfNextOp(const NDArray& seedAndCounter);

}  // namespace tandem::internal
