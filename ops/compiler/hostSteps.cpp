#include "ops/compiler/hostSteps.h"

#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/compile.h>

#include "array/fail.h"
#include "ops/compiler/Tracer.h"

namespace tandem {

using namespace internal;

namespace {

Draw readDraw(const NDArray& seedAndCounter, bool isKnown) {
  const Draw draw = [&] {
    const Untraced untraced;
    return Draw{seedAndCounter.e<int64_t>(0), seedAndCounter.e<int64_t>(1)};
  }();
  if (Tracer* tracer = Tracer::active()) tracer->addDraw(draw, seedAndCounter, isKnown);
  return draw;
}

}  // namespace

bool internal::isTracing() { return Tracer::active() != nullptr; }

bool internal::isRecordingOps() { return isTracing() && Tracer::active()->recordsOps(); }

void internal::forbidReplay(std::string_view reason) {
  if (Tracer* tracer = Tracer::active()) tracer->forbidReplay(reason);
}

void internal::replayWhileAlive(std::weak_ptr<const void> object) {
  if (Tracer* tracer = Tracer::active()) tracer->replayWhileAlive(std::move(object));
}

Draw internal::drawAtEachCall(std::function<Draw()> next) {
  const NDArray pair = NDArrayFactory::empty({2}, DataType::INT64);
  const auto fill = [next = std::move(next)](const Arrays& arrays) {
    const Draw draw = next();
    arrays[0].p(0, draw.seed);
    arrays[0].p(1, draw.counter);
  };
  takeDrawsAtEachCall(fill, {pair});
  return drawFrom(pair);
}

void internal::takeDrawsAtEachCall(const std::function<void(const Arrays&)>& step, List<NDArray> arrays) {
  Tracer* tracer = Tracer::active();
  if (tracer != nullptr) tracer->addHostStep(step, arrays, 0, /*takesDraws=*/true);
  const Untraced untraced;
  if (tracer == nullptr || !tracer->recordsOps()) return step({arrays.begin(), arrays.end()});
  // Any numbers will do that no other draw has.
  static std::atomic<int64_t> unused = INT64_MIN / 3;
  for (const NDArray& array : arrays) array.assign(unused++);
}

Draw internal::drawOfNextOp(const NDArray& seedAndCounter) { return readDraw(seedAndCounter, true); }

void atEachCall(const std::function<void(const Arrays&)>& step, List<NDArray> arrays, size_t firstWritten) {
  if (!step || firstWritten > arrays.size())
    fail(Status::BAD_ARGUMENTS, "atEachCall: needs a step, and a firstWritten of at most ", arrays.size());
  Tracer* tracer = Tracer::active();
  if (tracer != nullptr) tracer->addHostStep(step, arrays, firstWritten);
  const Untraced untraced;
  step({arrays.begin(), arrays.end()});
}

Draw drawFrom(const NDArray& seedAndCounter) {
  if (seedAndCounter.shape() != Shape{2} || seedAndCounter.dataType() != DataType::INT64) {
    fail(Status::BAD_INPUT, "drawFrom: takes an int64 array of shape [2], not ", seedAndCounter.dataType(), ' ',
         seedAndCounter.shape());
  }
  return readDraw(seedAndCounter, false);
}

}  // namespace tandem
