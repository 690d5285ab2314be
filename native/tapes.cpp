// The C interface to gradients. A tape belongs to its thread, and so does its handle.
#include <tandem/ops/Tape.h>

#include <atomic>
#include <deque>
#include <map>

#include "array/PerThread.h"
#include "native/LastingHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

struct Held {
  std::map<tnd_tape, Tape> tapes;
  std::deque<Tape::Pause> pauses;
};

Tape& tapeOf(tnd_tape handle) {
  auto& tapes = perThread<Held>().tapes;
  const auto found = tapes.find(handle);
  if (found == tapes.end()) fail(Status::BAD_HANDLE, handle, " is not the handle of a tape that this thread has open");
  return found->second;
}

std::vector<NDArray> arraysOf(const tnd_array* handles, int32_t count, const char* role) {
  std::vector<NDArray> arrays;
  for (const tnd_array handle : listAt(handles, count, role))
    arrays.push_back(*Pin(handle, role, static_cast<int>(arrays.size())));
  return arrays;
}

// Handles that are released again, unless they are handed over.
class NewHandles {
 public:
  explicit NewHandles(const std::vector<NDArray>& arrays) : NewHandles() {
    handles_.reserve(arrays.size());
    for (const NDArray& array : arrays) handles_.push_back(newHandle(array));
  }
  ~NewHandles() {
    for (const tnd_array handle : handles_) tnd_array_release(handle);
  }
  NewHandles(const NewHandles&) = delete;
  NewHandles& operator=(const NewHandles&) = delete;

  const tnd_array* data() const { return handles_.data(); }
  void handOver(tnd_array* to) { std::ranges::copy(std::exchange(handles_, {}), to); }

 private:
  NewHandles() = default;

  std::vector<tnd_array> handles_;
};

}  // namespace

int32_t tnd_tape_open(tnd_tape* out) {
  return guarded([&] {
    static std::atomic<tnd_tape> next = static_cast<uint64_t>(HandleKind::TAPE);
    required(out, "out");
    *out = perThread<Held>().tapes.try_emplace(next++).first->first;
  });
}

int32_t tnd_tape_watch(tnd_tape tape, tnd_array a) {
  return guarded([&] { tapeOf(tape).watch(*Pin(a)); });
}

int32_t tnd_tape_gradient(tnd_tape tape, tnd_array target, tnd_array seed, const tnd_array* sources, int32_t count,
                          tnd_context context, tnd_array* gradients) {
  return guarded([&] {
    const std::vector<NDArray> watched = arraysOf(sources, count, "source");
    listAt(gradients, count, "gradients");
    const LaunchContext::Scope scope(contextOf(context));
    const auto weights = seed != 0 ? std::optional(*Pin(seed, "the seed")) : std::nullopt;
    NewHandles(tapeOf(tape).gradient(*Pin(target, "the target"), watched, weights)).handOver(gradients);
  });
}

int32_t tnd_tape_close(tnd_tape tape) {
  return guarded([&] {
    tapeOf(tape);
    perThread<Held>().tapes.erase(tape);
  });
}

int32_t tnd_tape_pause(void) {
  return guarded([] { perThread<Held>().pauses.emplace_back(); });
}

int32_t tnd_tape_resume(void) {
  return guarded([] {
    auto& pauses = perThread<Held>().pauses;
    if (pauses.empty()) fail(Status::BAD_INPUT, "this thread has no pause to end");
    pauses.pop_back();
  });
}

int32_t tnd_value_and_grad(tnd_function function, void* user, const tnd_array* at, int32_t count, tnd_array* value,
                           tnd_array* gradients) {
  return guarded([&] {
    required(function, "function");
    listAt(gradients, count, "gradients");
    const auto [result, all] = valueAndGrad([&](const std::vector<NDArray>& arguments) {
      const NewHandles handles(arguments);
      tnd_array made = 0;
      if (const int32_t status = function(user, handles.data(), count, &made); status != TND_OK)
        fail(static_cast<Status>(status), "the function failed with status ", status, ": ", tnd_last_error());
      NDArray array = *Pin(made, "the function's value");
      if (std::count(handles.data(), handles.data() + count, made) == 0) releaseHandle(made);
      return array;
    })(arraysOf(at, count, "argument"));
    NewHandles made(all);
    if (value != nullptr) *value = newHandle(result);
    made.handOver(gradients);
  });
}
