// The C interface to gradients. A tape belongs to its thread, but any may close it.
#include <tandem/ops/Tape.h>

#include <algorithm>
#include <deque>
#include <memory>

#include "array/PerThread.h"
#include "native/LastingHandles.h"
#include "native/OpenHandles.h"
#include "native/arrayHandles.h"
#include "native/boundary.h"

using namespace tandem;
using namespace tandem::internal;

namespace {

using Tapes = OpenHandles<Tape, HandleKind::TAPE>;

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

}  // namespace

int32_t tnd_tape_open(tnd_tape* out) {
  return guarded([&] {
    required(out, "out");
    std::vector<tnd_tape>& own = perThread<Held>().tapes;
    if (own.size() == own.capacity())
      std::erase_if(own, [](tnd_tape tape) { return Tapes::instance().find(tape) == nullptr; });
    own.emplace_back();
    *out = own.back() = Tapes::instance().add(std::make_shared<Tape>());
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
      runCallback("the function", [&] { return function(user, handles.data(), count, &made); });
      NDArray array = *Pin(made, "the function's value");
      if (std::count(handles.data(), handles.data() + count, made) == 0) releaseHandle(made);
      return array;
    })(arraysOf(at, count, "argument"));
    NewHandles made(all);
    if (value != nullptr) *value = newHandle(result);
    made.handOver(gradients);
  });
}
