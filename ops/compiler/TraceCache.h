#pragma once

#include <tandem/ops/trees.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>

namespace tandem::internal {

class Trace;
class Tracer;

/// Whether a trace can be replayed for a call.
enum class Verdict : uint8_t {
  SERVES,
  DIFFERS,
  /// What it captured has been replaced, so it will never serve again.
  STALE,
  /// Arrays share memory in a way that only the eager function handles.
  OVERLAPS,
};

/// The traces of one compiled function. Any number of threads may call it at once.
class TraceCache {
 public:
  /// One call of the function, in some language.
  class Caller {
   public:
    /// Runs the function on these arrays. The tracer is null for a run that is not traced.
    virtual Arrays run(const Arrays& arguments, Tracer* tracer) = 0;
    /// Returns what to keep with the trace that has just been made.
    virtual std::shared_ptr<const void> attachment() = 0;
    /// Returns whether a trace with this attachment serves, and if not, says why. If it added numbers to the trace, it
    /// sets `inputs` to the arguments and then those, as they are for this call.
    virtual Verdict judge(const std::shared_ptr<const void>& attachment, Arrays& inputs, std::string& why) = 0;
    /// Calls `replay`, which touches about so many elements.
    virtual void whileReplaying(double /*work*/, const std::function<void()>& replay) { replay(); }
    /// Frees any arrays that only await a garbage collector.
    virtual void collectGarbage() {}

   protected:
    ~Caller() = default;
  };

  /// The least recently used is dropped to make room.
  static constexpr size_t kMaxTraces = 32;

  TND_API TraceCache();
  TND_API ~TraceCache();

  /// `form` tells apart the calls that differ in more than their arrays.
  TND_API Arrays call(const Arrays& arguments, const detail::Form& form, Caller& caller);
  TND_API std::string explain();

 private:
  using Traces = std::vector<std::shared_ptr<Trace>>;
  struct Request;

  std::shared_ptr<const Traces> traces();
  bool serves(const std::shared_ptr<Trace>& trace, Request& request);
  Arrays replay(Trace& trace, Request& request);
  Arrays traceAnew(Request& request);
  void replace(const Trace* old, std::shared_ptr<Trace> added);
  void note(const std::string& line);

  std::mutex mutex_;
  // A list is never changed, so a call looks through it without the lock.
  std::shared_ptr<const Traces> traces_;
  std::deque<std::string> notes_;
  std::atomic<uint64_t> calls_ = 0;
  std::atomic<int64_t> traced_ = 0;
  std::atomic<int64_t> replayed_ = 0;
};

}  // namespace tandem::internal
