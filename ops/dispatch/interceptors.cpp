// The third step of a call: passing it down the thread's stack of interceptors.
#include "array/PerThread.h"
#include "array/fail.h"
#include "array/viewListener.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/CallListener.h"
#include "ops/dispatch/InterceptorStack.h"
#include "ops/dispatch/Watcher.h"

namespace tandem {
namespace internal {
namespace {

void announceView(const NDArray& base, const NDArray& view) {
  for (Interceptor* next = InterceptorStack::ofThisThread().first(); next != nullptr;
       next = InterceptorStack::after(*next)) {
    const InterceptorStack::StartAt older(InterceptorStack::after(*next));
    next->onView(base, view);
  }
}

}  // namespace

InterceptorStack& InterceptorStack::ofThisThread() { return perThread<InterceptorStack>(); }

void InterceptorStack::push(Interceptor& interceptor) {
  interceptor.older_ = std::exchange(first_, &interceptor);
  viewListener = announceView;
  ++activeInterceptors;
}

void InterceptorStack::remove(Interceptor& interceptor) {
  Interceptor** link = &first_;
  while (*link != nullptr && *link != &interceptor) link = &(*link)->older_;
  if (*link != nullptr) *link = interceptor.older_;
  --activeInterceptors;
}

// Views that a shape function makes are no part of the program. One that reads values does real work, and is heard.
void Call::inferUnheard() {
  std::optional<InterceptorStack::StartAt> nobody;
  if (!declaration_.valueDependentShape) nobody.emplace(nullptr);
  CallListener* tracer = declaration_.valueDependentShape ? callListener() : nullptr;
  tracer != nullptr ? tracer->infer(*this) : infer();
}

void Call::intercept() {
  firstInterceptor_ = nextInterceptor_ = InterceptorStack::ofThisThread().first();
  proceed();
  if (firstInterceptor_ != nullptr) Watcher::removeStopped();
  if (!hasRun_) fail(Status::KERNEL_FAILURE, "an interceptor returned, though the call has not run");
}

void Call::proceed() {
  if (Interceptor* interceptor = nextInterceptor_) {
    const InterceptorStack::StartAt older(nextInterceptor_ = InterceptorStack::after(*interceptor));
    return interceptor->onCall(*this);
  }
  if (std::exchange(hasStarted_, true)) fail(Status::KERNEL_FAILURE, "an interceptor tried to run the call twice");
  // All that heard of this call also hear of the ops that it calls.
  const InterceptorStack::StartAt all(firstInterceptor_);
  if (const auto throughTapes = tapeInterceptor.load()) {
    throughTapes(*this);
  } else {
    execute();
  }
  hasRun_ = true;
}

}  // namespace internal

Interceptor::Interceptor() { internal::InterceptorStack::ofThisThread().push(*this); }

Interceptor::~Interceptor() { internal::InterceptorStack::ofThisThread().remove(*this); }

}  // namespace tandem
