// How a call runs while tapes record.
#include <tandem/ops/Tape.h>

#include <algorithm>

#include "ops/Invocation.h"
#include "ops/tape/Recording.h"
#include "ops/tape/threadTapes.h"

namespace tandem::internal {
namespace {

bool keepsInput(Keep keep, const NDArray& input, int64_t trackedOthers) {
  return keep == Keep::ALL || keep == Keep::INPUTS || (keep == Keep::OTHER_INPUTS && trackedOthers > 0) ||
         (keep == Keep::INDICES && !isFloat(input.dataType()));
}

}  // namespace

void Invocation::runRecorded(const Recordings& tapes) {
  struct Involved {
    Recording* tape;
    std::vector<int64_t> versions;
  };
  std::vector<Involved> involved;
  std::vector<bool> tracked(inputs_.size());
  bool tracksParameter = false;
  for (Recording* tape : tapes) {
    Involved one{tape, std::vector<int64_t>(inputs_.size())};
    bool matters = false;
    for (const NDArray* given : given_.value_or(List<const NDArray*>())) {
      if (given != nullptr && tape->versionBeneath(*given) != kUntracked) matters = overwritesTracked_ = true;
    }
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if ((one.versions[i] = tape->versionOf(*inputs_[i])) == kUntracked) continue;
      matters = tracked[i] = true;
      tracksParameter |= declaredInput(i).role == InputRole::PARAMETER;
    }
    if (matters) involved.push_back(std::move(one));
  }
  const Gradient& gradient = op_.gradient;
  if (!involved.empty() && !gradient.backward && gradient.steps && !tracksParameter) {
    bySteps_ = true;
    return runSteps();
  }

  Step step{&declared_,
            {},
            {arguments_.t.begin(), arguments_.t.end()},
            {arguments_.i.begin(), arguments_.i.end()},
            {arguments_.b.begin(), arguments_.b.end()},
            {arguments_.d.begin(), arguments_.d.end()},
            {arguments_.s.begin(), arguments_.s.end()},
            {},
            {}};
  const int64_t trackedCount = std::ranges::count(tracked, true);
  const Keep keep = gradient.backward && trackedCount > 0 ? gradient.keep : Keep::NOTHING;
  // What this call overwrites, or others may change unseen, is kept as a copy.
  for (size_t i = 0; i < inputs_.size() && !involved.empty(); ++i) {
    const NDArray& input = *inputs_[i];
    Slot& slot = step.inputs.emplace_back(input);
    if (!keepsInput(keep, input, trackedCount - (tracked[i] ? 1 : 0))) continue;
    slot.keep(input.dataBuffer()->isExposed() || isWritten(input) ? input.dup() : input);
  }
  {
    const Tape::Pause pause;
    runSteps();
  }
  if (involved.empty()) return;

  ArrayPointers results = outputs_;
  for (size_t o = 0; o < results.size(); ++o) {
    if (givenFor(o) != nullptr) results[o] = givenFor(o);
    Slot& slot = step.outputs.emplace_back(*results[o]);
    if (keep == Keep::ALL || keep == Keep::OUTPUTS) slot.keep(*results[o]);
  }
  step.promoted = promoted_;
  for (const auto& [tape, versions] : involved) {
    for (size_t i = 0; i < versions.size(); ++i) step.inputs[i].version = versions[i];
    tape->add(step, listOf(results));
  }
  // An exposed output is copied once it has its version, so that the copy is recorded too.
  for (size_t o = 0; o < results.size(); ++o) {
    if (!step.outputs[o].kept || !results[o]->dataBuffer()->isExposed()) continue;
    const NDArray copy = results[o]->dup();
    for (const Involved& one : involved) one.tape->keepInstead(*results[o], copy);
  }
}

}  // namespace tandem::internal
