// Python runs signal handlers only between its own instructions. So that Ctrl-C can stop a backward pass or an op that
// is made of many others, the main thread looks for signals between ops, a few times a second.
#include <ctime>

#include "ops/dispatch/callWith.h"
#include "python/native/binding.h"

namespace tandem::python {
namespace {

constexpr int64_t kIntervalInMilliseconds = 50;

unsigned long mainThread = 0;
// Only the main thread touches these. The time is 0 until a call's first op.
int unlockedDepth = 0;
int64_t nextLook = 0;

bool isMainThread() { return PyThread_get_thread_ident() == mainThread; }

void lookForSignals() {
  if (!isMainThread() || unlockedDepth == 0) return;
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  const int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  if (nextLook != 0 && now < nextLook) return;
  if (std::exchange(nextLook, now + kIntervalInMilliseconds) == 0) return;
  const nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw CallbackFailure{std::make_exception_ptr(nb::python_error())};
}

}  // namespace

void countUnlocked(int change) {
  if (!isMainThread()) return;
  unlockedDepth += change;
  if (unlockedDepth == 0) nextLook = 0;
}

void bindInterrupts() {
  mainThread = nb::cast<unsigned long>(inPython("threading", "main_thread")().attr("ident"));
  internal::setInterruptCheck(lookForSignals);
}

}  // namespace tandem::python
