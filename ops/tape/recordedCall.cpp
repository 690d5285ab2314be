// How a call runs while tapes record.
#include <tandem/ops/Tape.h>

#include <algorithm>
#include <utility>

#include "ops/Invocation.h"
#include "ops/building/compute.h"
#include "ops/building/typedCall.h"
#include "ops/tape/Recording.h"
#include "ops/tape/TapeMark.h"
#include "ops/tape/threadTapes.h"

namespace tandem::internal {
namespace {

bool keepsInput(Keep keep, const NDArray& input, int64_t trackedOthers) {
  return keep == Keep::ALL || keep == Keep::INPUTS || (keep == Keep::OTHER_INPUTS && trackedOthers > 0) ||
         (keep == Keep::INDICES && !isFloat(input.dataType()));
}

}  // namespace

// A gradient reads the op's own results, so their conversion is recorded as a step apart.
void Invocation::runThroughDeclaredTypes() {
  const List<const NDArray*> given = given_.value_or(List<const NDArray*>());
  ArrayPointers standIns(given.begin(), given.end());
  const auto slotOf = [&](size_t output) { return onlyOutput_ < 0 ? output : 0; };
  for (const auto& [output, type] : retyped_) standIns[slotOf(output)] = keep(givenFor(output)->cast(type));
  Invocation inner(declared_, listOf(inputs_), arguments_);
  inner.onlyOutput_ = onlyOutput_;
  inner.run(listOf(standIns));
  for (const auto& [output, type] : retyped_) castInto(*givenFor(output), *standIns[slotOf(output)]);
  outputs_ = inner.outputs_;
  owned_.splice_after(owned_.before_begin(), inner.owned_);
}

bool Invocation::isStopGradient() const { return &declared_ == &builtIn<"stop_gradient">(); }

// What the tapes know of a call's operands.
struct Invocation::Tracking {
  struct Involved {
    Recording* tape;
    std::vector<int64_t> versions;
    size_t firstStep;
  };

  std::vector<Involved> involved;
  // Whether any tape follows each input.
  std::vector<bool> inputs;
  bool followsParameter = false;

  int64_t inputCount() const { return std::ranges::count(inputs, true); }
  Keep kept(const Gradient& gradient) const {
    return gradient.backward && inputCount() > 0 ? gradient.keep : Keep::NOTHING;
  }
};

Invocation::Tracking Invocation::trackingOn(List<Recording*> tapes) {
  Tracking tracking{{}, std::vector<bool>(inputs_.size())};
  for (Recording* tape : tapes) {
    Tracking::Involved one{tape, std::vector<int64_t>(inputs_.size()), tape->stepCount()};
    bool matters = false;
    for (const NDArray* given : given_.value_or(List<const NDArray*>())) {
      if (given != nullptr && tape->versionBeneath(*given) != kUntracked) matters = overwritesTracked_ = true;
    }
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (isStopGradient() && tape->follows(*inputs_[i])) tape->noteStoppedGradient();
      one.versions[i] = isStopGradient() ? kUntracked : tape->versionOf(*inputs_[i]);
      if (one.versions[i] == kUntracked) continue;
      matters = tracking.inputs[i] = true;
      tracking.followsParameter |= declaredInput(i).role == InputRole::PARAMETER;
    }
    if (matters) tracking.involved.push_back(std::move(one));
  }
  return tracking;
}

// What this call overwrites, or others may change unseen, is kept as a copy.
Step Invocation::stepBeforeWriting(const Tracking& tracking) const {
  Step step{&declared_,
            {},
            {arguments_.t.begin(), arguments_.t.end()},
            {arguments_.i.begin(), arguments_.i.end()},
            {arguments_.b.begin(), arguments_.b.end()},
            {arguments_.d.begin(), arguments_.d.end()},
            {arguments_.s.begin(), arguments_.s.end()},
            {},
            {}};
  const Keep kept = tracking.kept(op_.gradient);
  const int64_t trackedCount = tracking.inputCount();
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const NDArray& input = *inputs_[i];
    Slot& slot = step.inputs.emplace_back(input);
    if (!keepsInput(kept, input, trackedCount - (tracking.inputs[i] ? 1 : 0))) continue;
    slot.keep(input.dataBuffer()->isExposed() || isWritten(input) ? input.dup() : input);
  }
  return step;
}

void Invocation::record(Step step, const Tracking& tracking) const {
  const Keep kept = tracking.kept(op_.gradient);
  ArrayPointers results = outputs_;
  for (size_t o = 0; o < results.size(); ++o) {
    if (givenFor(o) != nullptr) results[o] = givenFor(o);
    Slot& slot = step.outputs.emplace_back(*results[o]);
    if (kept == Keep::ALL || kept == Keep::OUTPUTS) slot.keep(*results[o]);
  }
  step.promoted = promoted_;
  for (const auto& [tape, versions, firstStep] : tracking.involved) {
    for (size_t i = 0; i < versions.size(); ++i) step.inputs[i].version = versions[i];
    tape->add(step, listOf(results));
  }
  // An exposed output is copied once it has its version, so that the copy is recorded too.
  for (size_t o = 0; o < results.size(); ++o) {
    if (!step.outputs[o].kept || !results[o]->dataBuffer()->isExposed()) continue;
    const NDArray copy = results[o]->dup();
    for (const Tracking::Involved& one : tracking.involved) one.tape->keepInstead(*results[o], copy);
  }
}

// For any call while some thread has a tape open.
void Invocation::runBesideTapes() {
  const ArrayPointers inputs = inputs_;
  boost::container::small_vector<Recording::Use, 2> uses;
  boost::container::small_vector<Recording*, 2> tapes;
  for (auto& recording : activeRecordings()) {
    if (Recording* tape = uses.emplace_back(std::move(recording)).get()) tapes.push_back(tape);
  }
  if (!tapes.empty()) {
    runRecorded(std::span(tapes.data(), tapes.size()));
  } else if (!context_.isCpu() || !ranAsSmallCall()) {
    runSteps();
  }
  if (!tapes.empty() || threadTapes()->pauses == 0) markAsLost(listOf(inputs));
}

void Invocation::markAsLost(List<const NDArray*> inputs) {
  const uint32_t own = threadTapes()->epochNumber;
  uint32_t epoch = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (declaredInput(i).role != InputRole::PARAMETER)
      epoch = TapeEpoch::olderOpen(epoch, TapeMark(*inputs[i]).passedOn(own));
  }
  if (epoch == 0 || isStopGradient()) return;
  for (size_t o = 0; o < std::max(outputs_.size(), given_ ? given_->size() : 0); ++o) {
    const NDArray* output = givenFor(o) != nullptr || o >= outputs_.size() ? givenFor(o) : outputs_[o];
    if (output != nullptr && isFloat(output->dataType())) TapeMark(*output).setLost(epoch);
  }
}

void Invocation::runRecorded(List<Recording*> tapes) {
  const Tracking tracking = trackingOn(tapes);
  const bool isInvolved = !tracking.involved.empty();
  bySteps_ = isInvolved && !op_.gradient.backward && op_.gradient.steps && !tracking.followsParameter;
  isRecordedCall_ = isInvolved && !bySteps_;
  if (bySteps_) {
    runSteps();
    for (const Tracking::Involved& one : tracking.involved) one.tape->attribute(one.firstStep, declared_);
    // No step writes an empty output, which comes of the inputs all the same.
    if (resultCount_ != 0 || !hasNothingToWrite()) return;
  } else {
    const Tape::Pause pause;
    declareOutputs();
    if (!isInvolved) return produceOutputs();
    // A view of an input would share its version, and so its gradient.
    for (size_t o = 0; o < resultCount_; ++o) {
      const auto isViewed = [&](const NDArray* input) { return input->dataBuffer() == outputs_[o]->dataBuffer(); };
      if (givenFor(o) == nullptr && std::ranges::any_of(inputs_, isViewed)) outputs_[o] = keep(outputs_[o]->dup());
    }
  }
  if (!retyped_.empty()) return runThroughDeclaredTypes();
  Step step = stepBeforeWriting(tracking);
  {
    const Tape::Pause pause;
    produceOutputs();
  }
  record(std::move(step), tracking);
}

}  // namespace tandem::internal
