#include <tandem/ops/NanCheck.h>
#include <tandem/ops/Tape.h>
#include <tandem/ops/calls.h>

#include <algorithm>
#include <cmath>

#include "array/fail.h"
#include "array/tally.h"
#include "array/typeTable.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/InterceptorStack.h"
#include "ops/dispatch/Watcher.h"

namespace tandem {
namespace internal {
namespace {

// The ops of the check itself are no part of the program.
struct Unobserved {
  ~Unobserved() { threadTraffic = traffic; }

  DeviceTraffic traffic = threadTraffic;
  InterceptorStack::StartAt unheard{nullptr};
  Tape::Pause unrecorded;
};

bool hasNan(const NDArray& x) { return isInexact(x.dataType()) && ops::any(ops::isnan(x)).e<bool>(); }

// Returns where a NaN in the result may have come from the call's inputs. Only for an elementwise op is that known for
// each element.
NDArray excusedElements(const Call& call) {
  const Unobserved unobserved;
  const OpDeclaration& op = call.declaration();
  NDArray excused = std::ranges::any_of(call.tArgs(), [](double value) { return std::isnan(value); });
  const auto add = [&](const NDArray* x) {
    if (x == nullptr || !isInexact(x->dataType())) return;
    excused =
        ops::logical_or(excused, call.op().kind() == OpKind::ELEMENTWISE ? ops::isnan(*x) : ops::any(ops::isnan(*x)));
  };
  std::ranges::for_each(call.inputs(), add);
  if (op.readsOut && op.readsOut(call)) std::ranges::for_each(call.outs(), add);
  return excused;
}

// It checks what the program calls and what a tape runs, but not the ops inside those, which may make a NaN and then
// select another value.
class NanWatcher final : public Watcher {
 public:
  using Watcher::Watcher;

 private:
  template <class Step>
  void proceedInside(Step& step) {
    isInside_ = true;
    try {
      step.proceed();
    } catch (...) {
      isInside_ = false;
      throw;
    }
    isInside_ = false;
  }

  void onCall(InterceptedCall& intercepted) override {
    if (isInside_ || isStopped()) return intercepted.proceed();
    // Only a Call ever passes itself to an interceptor. It may overwrite its inputs, so they are looked at first.
    const auto& call = static_cast<const Call&>(intercepted);
    const NDArray excused = excusedElements(call);
    proceedInside(intercepted);
    const Unobserved unobserved;
    for (int o = 0; o < call.outputCount(); ++o) {
      if (!call.wantsOutput(o) || !isInexact(call.output(o).dataType())) continue;
      const NDArray made = ops::logical_and(ops::isnan(call.output(o)), ops::logical_not(excused));
      if (ops::any(made).e<bool>()) failAt(call, o, made);
    }
  }

  [[noreturn]] static void failAt(const Call& call, int output, const NDArray& made) {
    Shape position = made.shape();
    shape::index2coords(ops::argmax(made).e<int64_t>(), made.rankOf(), made.info().extents().data(), position.begin());
    fail(Status::NAN_RESULT, "it made a NaN, at ", position, " of its ",
         call.outputCount() > 1 ? text("output ", output) : "result", ", which is ", call.output(output).dataType(),
         " ", made.shape());
  }

  void onGradient(InterceptedGradient& rule) override {
    if (isInside_ || isStopped()) return rule.proceed();
    proceedInside(rule);
    const Unobserved unobserved;
    if (std::ranges::any_of(rule.inputGradients(), hasNan) && std::ranges::none_of(rule.outputGradients(), hasNan))
      fail(Status::NAN_RESULT, rule.op().name(), ": its gradient made a NaN, in the backward pass");
  }

  bool isInside_ = false;
};

}  // namespace
}  // namespace internal

NanCheck::NanCheck() : isStopped_(std::make_shared<std::atomic<bool>>(false)) {
  internal::Watcher::keep(std::make_unique<internal::NanWatcher>(isStopped_));
}

NanCheck::~NanCheck() {
  *isStopped_ = true;
  internal::Watcher::removeStopped();
}

}  // namespace tandem
