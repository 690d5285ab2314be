// The device that the suite runs on: a GPU if there is one, and otherwise the emulator.
#pragma once

#include "tests_cpu/support/checks.h"
#include "tests_cuda/TestKernels.h"
#include "tests_cuda/emulator/controls.h"

namespace tandem::testing {

bool isEmulated();
const TestKernels& testKernels();

void* emulatorSymbol(const char* name);
/// One of the functions in emulator/controls.h.
#define TND_EMULATOR(function) reinterpret_cast<decltype(&(function))>(::tandem::testing::emulatorSymbol(#function))

/// Gives what `action` gives when it runs on the context.
template <class Action>
auto on(const LaunchContext& context, const Action& action) {
  const LaunchContext::Scope scope(context);
  return action();
}

template <class Action>
auto onDevice(const Action& action) {
  return on(LaunchContext::cuda(), action);
}

/// A stream of the user's own.
class Stream {
 public:
  explicit Stream(int device = 0) : context_(LaunchContext::cuda(device, testKernels().createStream(device))) {}
  ~Stream() { testKernels().destroyStream(context_.stream()); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  operator const LaunchContext&() const { return context_; }

 private:
  LaunchContext context_;
};

/// Counts transfers from its creation on.
class Transfers {
 public:
  /// Uploads and downloads.
  std::pair<int64_t, int64_t> count() const {
    return {counters().uploads - start_.uploads, counters().downloads - start_.downloads};
  }

 private:
  Counters start_ = counters();
};

using Counts = std::pair<int64_t, int64_t>;

/// to = from + 1, by a kernel that is launched by hand under the protocol.
inline void incrementByHand(const NDArray& from, const NDArray& to) {
  NDArray::prepareSpecialUse({&to}, {&from});
  testKernels().increment(from.specialBuffer(), from.specialShapeInfo(), to.specialBuffer(), to.specialShapeInfo());
  NDArray::registerSpecialUse({&to}, {&from});
}

}  // namespace tandem::testing
