#include "ops/dispatch/Call.h"

#include "array/viewListener.h"
#include "ops/dispatch/CallListener.h"
#include "ops/dispatch/callWith.h"
#include "ops/helpers/FloatEnvironment.h"
#include "ops/schema/nameErrors.h"

namespace tandem::internal {
namespace {

std::atomic<void (*)()> interruptCheck = nullptr;

}  // namespace

void setInterruptCheck(void (*check)()) { interruptCheck = check; }

void checkForInterrupt() {
  if (const auto check = interruptCheck.load(std::memory_order_relaxed)) check();
}

void Call::run(const std::optional<LaunchContext>& context) {
  const FloatEnvironment environment;
  nameErrors(declaration_, [&] {
    context_ = context ? *context : LaunchContext::current();
    std::optional<LaunchContext::Scope> scope;
    if (context) scope.emplace(context_);

    const bool isIntercepted = activeInterceptors.load(std::memory_order_relaxed) != 0;
    if (!isIntercepted && isPlainFormula() && tryFastPath()) return;

    if (!outs_) checkForInterrupt();
    CallListener* tracer = isIntercepted ? callListener() : nullptr;
    tracer != nullptr ? tracer->run(*this) : takeSteps(isIntercepted);
  });
}

void Call::takeSteps(bool isIntercepted) {
  if (outs_) treatWrittenScalarsAsArrays();
  bind();                                    // 1. Decode the arguments, and promote the dtypes.
  isIntercepted ? inferUnheard() : infer();  // 2. Find the outputs' shapes and dtypes.
  if (outs_ && isInferred()) checkOuts();
  if (isIntercepted) {
    intercept();  // 3. Tell the thread's interceptors and its tapes. The last of them takes step 4.
  } else {
    execute();  // 4. Compute.
  }
}

NDArray Call::takeResult(int index) {
  // The array is one that this call owns, and so is not const.
  return std::move(*const_cast<NDArray*>(outputs_[index]));
}

std::vector<NDArray> Call::takeResults() {
  return nameErrors(declaration_, [&] {
    std::vector<NDArray> results;
    results.reserve(outputs_.size());
    for (int i = 0; i < outputCount(); ++i) results.push_back(hasOut(i) ? *out(i) : takeResult(i));
    return results;
  });
}

}  // namespace tandem::internal
