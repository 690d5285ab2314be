#include <tandem/ops/Tape.h>

#include <algorithm>

#include "array/PerThread.h"
#include "array/fail.h"
#include "array/viewListener.h"
#include "ops/dispatch/CallListener.h"
#include "ops/dispatch/InterceptorStack.h"
#include "ops/launchers/arrays.h"
#include "ops/transforms/Recording.h"
#include "ops/transforms/threadTapes.h"

namespace tandem {
namespace internal {

const std::shared_ptr<ThreadTapes>& threadTapes() {
  auto& tapes = perThread<std::shared_ptr<ThreadTapes>>();
  if (tapes == nullptr) tapes = std::make_shared<ThreadTapes>();
  return tapes;
}

Recordings activeRecordings() {
  ThreadTapes& tapes = *threadTapes();
  Recordings active;
  for (const auto& recording : tapes.open) {
    if (!recording->hasEnded() && recording->depth() == tapes.pauses) active.push_back(recording);
  }
  return active;
}

bool isFollowed(const NDArray& array) {
  return isRecording() && std::ranges::any_of(activeRecordings(), [&](const auto& recording) {
           const Recording::Use use(recording);
           return use.get() != nullptr && use.get()->follows(array);
         });
}

namespace {

// Any thread may end a tape, and its own lets go of it when it next opens or ends one.
void end(Recording& recording) {
  if (recording.end()) {
    --openTapeCount;
    --activeInterceptors;
  }
  std::erase_if(threadTapes()->open, [](const auto& open) { return open->hasEnded(); });
}

template <class Action>
auto onOwnThread(const char* name, const std::shared_ptr<Recording>& recording, const Action& action) try {
  const Recording::Use use(recording);
  if (use.get() == nullptr) fail(Status::BAD_INPUT, "the tape has ended, as it gives one gradient");
  if (std::ranges::count(threadTapes()->open, recording) == 0)
    fail(Status::BAD_INPUT, "a tape can be used only by the thread that opened it");
  return action();
} catch (const Error& error) {
  fail(error.status(), name, ": ", error.what());
} catch (const std::bad_alloc&) {
  fail(Status::OUT_OF_MEMORY, name, ": out of host memory");
}

}  // namespace
}  // namespace internal

using internal::fail;

Tape::Tape() {
  internal::ThreadTapes& tapes = *internal::threadTapes();
  std::erase_if(tapes.open, [](const auto& open) { return open->hasEnded(); });
  auto epoch = tapes.open.empty() ? nullptr : tapes.epoch.lock();
  if (epoch == nullptr) tapes.epoch = epoch = std::make_shared<internal::TapeEpoch>();
  tapes.epochNumber = epoch->number();
  recording_ = std::make_shared<internal::Recording>(tapes.pauses, std::move(epoch));
  tapes.open.push_back(recording_);
  internal::tapeInterceptor = internal::runThroughTapes;
  ++internal::openTapeCount;
  ++internal::activeInterceptors;
}

Tape::~Tape() { internal::end(*recording_); }

void Tape::watch(const NDArray& array) {
  internal::onOwnThread("watch", recording_, [&] { recording_->watch(array); });
}

std::vector<NDArray> Tape::gradient(const NDArray& target, List<NDArray> sources, const std::optional<NDArray>& seed) {
  return internal::onOwnThread("gradient", recording_, [&] {
    const bool wantsOnlyShapes = internal::InterceptorStack::ofThisThread().infersShapes;
    if (!wantsOnlyShapes) recording_->checkEnds(target, sources);
    if (!seed && target.lengthOf() != 1)
      fail(Status::BAD_SHAPE, "a target of shape ", target.shape(), " is not one element, and needs a seed");
    if (!seed && isComplex(target.dataType()))
      fail(Status::BAD_DATA_TYPE, "a complex target needs a seed: a loss is real, such as its real part or abs");
    if (seed && !internal::broadcastsTo(seed->shape(), target.shape()))
      fail(Status::BAD_SHAPE, "the seed ", seed->shape(), " does not broadcast to the target ", target.shape());
    const NDArray weights = internal::asType(seed.value_or(1), target.dataType()).broadcastTo(target.shape());
    internal::end(*recording_);
    if (!wantsOnlyShapes) return recording_->gradient({target}, sources, {weights});
    std::vector<NDArray> placeholders;
    for (const NDArray& source : sources)
      placeholders.emplace_back(DataBuffer::withoutStorage(source.lengthOf() * sizeOf(source.dataType())),
                                ShapeInfo(source.dataType(), source.shape()));
    return placeholders;
  });
}

bool Tape::isRecording() {
  const internal::CallListener* tracer = internal::callListener();
  return internal::isRecording() || (tracer != nullptr && tracer->recordsOps());
}

void Tape::requireUnfollowed(const NDArray& array, std::string_view action) {
  if (!internal::isFollowed(array)) return;
  fail(Status::BAD_INPUT, "cannot ", action, " an array that a tape follows, as its gradient would be lost. For a ",
       "constant, take its stop_gradient or read its elements: in Python, with item() or tolist()");
}

Tape::Pause::Pause() : thread_(internal::threadTapes()) {
  ++static_cast<internal::ThreadTapes*>(thread_.get())->pauses;
}

Tape::Pause::~Pause() { --static_cast<internal::ThreadTapes*>(thread_.get())->pauses; }

// The function gets copies, so that an argument is a variable of its own even if it is given twice, or also captured.
std::pair<NDArray, std::vector<NDArray>> detail::valueAndGradients(
    const std::function<NDArray(const std::vector<NDArray>&)>& function, List<NDArray> at) {
  std::vector<NDArray> arguments(at.size());
  Tape tape;
  for (size_t i = 0; i < at.size(); ++i) tape.watch(arguments[i] = at[i].dup());
  NDArray value = function(arguments);
  std::vector<NDArray> gradients = tape.gradient(value, arguments);
  return {std::move(value), std::move(gradients)};
}

}  // namespace tandem
