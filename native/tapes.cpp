// The C interface to gradients. A tape belongs to its thread, but any may close it.
#include <tandem/ops/Tape.h>

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "array/PerThread.h"
#include "array/lockAcrossForks.h"
#include "native/LastingHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

class Tapes {
 public:
  /// Never destroyed, as threads may still make calls while the process exits.
  static Tapes& instance() {
    static auto* const tapes = new Tapes;
    return *tapes;
  }

  tnd_tape open() {
    auto tape = std::make_shared<Tape>();
    const std::scoped_lock lock(mutex_);
    return open_.emplace(++latest_, std::move(tape)).first->first;
  }

  /// Null if it is not open.
  std::shared_ptr<Tape> find(tnd_tape handle, bool closes = false) {
    const std::scoped_lock lock(mutex_);
    const auto found = open_.find(handle);
    return found == open_.end() ? nullptr : closes ? open_.extract(found).mapped() : found->second;
  }

 private:
  Tapes() { lockAcrossForks<Tapes>(mutex_); }

  std::mutex mutex_;
  std::map<tnd_tape, std::shared_ptr<Tape>> open_;
  tnd_tape latest_ = static_cast<tnd_tape>(HandleKind::TAPE);
};

// What ends with its thread.
struct Held {
  ~Held() {
    for (const tnd_tape tape : tapes) Tapes::instance().find(tape, true);
  }

  std::vector<tnd_tape> tapes;
  std::deque<Tape::Pause> pauses;
};

std::shared_ptr<Tape> tapeOf(tnd_tape handle, bool closes = false) {
  const bool isAllowed = closes || std::ranges::count(perThread<Held>().tapes, handle) > 0;
  std::shared_ptr<Tape> tape = isAllowed ? Tapes::instance().find(handle, closes) : nullptr;
  if (tape == nullptr) fail(Status::BAD_HANDLE, handle, " is not the handle of a tape that this thread has open");
  return tape;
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
    required(out, "out");
    std::vector<tnd_tape>& own = perThread<Held>().tapes;
    if (own.size() == own.capacity())
      std::erase_if(own, [](tnd_tape tape) { return Tapes::instance().find(tape) == nullptr; });
    own.emplace_back();
    *out = own.back() = Tapes::instance().open();
  });
}

int32_t tnd_tape_watch(tnd_tape tape, tnd_array a) {
  return guarded([&] { tapeOf(tape)->watch(*Pin(a)); });
}

int32_t tnd_tape_gradient(tnd_tape tape, tnd_array target, tnd_array seed, const tnd_array* sources, int32_t count,
                          tnd_context context, tnd_array* gradients) {
  return guarded([&] {
    const std::vector<NDArray> watched = arraysOf(sources, count, "source");
    listAt(gradients, count, "gradients");
    const LaunchContext::Scope scope(contextOf(context));
    const auto weights = seed != 0 ? std::optional(*Pin(seed, "the seed")) : std::nullopt;
    NewHandles(tapeOf(tape)->gradient(*Pin(target, "the target"), watched, weights)).handOver(gradients);
  });
}

int32_t tnd_tape_close(tnd_tape tape) {
  return guarded([&] { tapeOf(tape, true); });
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
