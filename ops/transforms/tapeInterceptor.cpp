// How a call runs while tapes record.
#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/Tape.h>

#include <algorithm>
#include <utility>

#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/partCopies.h"
#include "ops/schema/builtInOps.h"
#include "ops/transforms/Recording.h"
#include "ops/transforms/TapeMark.h"
#include "ops/transforms/threadTapes.h"

namespace tandem::internal {
namespace {

bool isStopGradient(const Call& call) {
  static const DeclarableOp& stopGradient = builtInOp("stop_gradient");
  return &call.op() == &stopGradient;
}

bool keepsInput(Keep keep, const NDArray& input, int64_t trackedOthers) {
  return keep == Keep::ALL || keep == Keep::INPUTS || (keep == Keep::OTHER_INPUTS && trackedOthers > 0) ||
         (keep == Keep::INDICES && !isInexact(input.dataType()));
}

// Runs one call and records it on the tapes that follow its inputs, or the arrays that it overwrites.
class CallRecorder {
 public:
  CallRecorder(Call& call, List<Recording*> tapes)
      : call_(call), op_(call.declaration()), isTracked_(call.inputCount()) {
    for (Recording* tape : tapes) findVersionsOn(*tape);
  }

  void run() {
    if (overwritesTracked_ && op_.readsOut && op_.readsOut(call_))
      fail(Status::BAD_ARGUMENTS, "it has no gradient with respect to the output that it reads: add that with an op");
    if (shouldDecompose()) return runComposite();
    if (!involved_.empty()) return runAndRecord();
    const Tape::Pause pause;
    call_.compute();
    call_.deliver();
  }

 private:
  struct Involved {
    Recording* tape;
    std::vector<int64_t> inputVersions;
    size_t firstNode;
  };

  void findVersionsOn(Recording& tape) {
    Involved found{&tape, std::vector<int64_t>(call_.inputCount()), tape.nodeCount()};
    bool matters = false;
    for (const NDArray* out : call_.outs()) {
      if (out != nullptr && tape.versionBeneath(*out) != kUntracked) matters = overwritesTracked_ = true;
    }
    for (int i = 0; i < call_.inputCount(); ++i) {
      if (isStopGradient(call_) && tape.follows(call_.input(i))) tape.noteStoppedGradient();
      found.inputVersions[i] = isStopGradient(call_) ? kUntracked : tape.versionOf(call_.input(i));
      if (found.inputVersions[i] == kUntracked) continue;
      matters = isTracked_[i] = true;
      followsParameter_ |= call_.declaredInput(i).role == InputRole::PARAMETER;
    }
    if (matters) involved_.push_back(std::move(found));
  }

  // Without a rule, the tape records the ops of the composite. Those cannot pass a gradient to an input that is read as
  // numbers, and none would run for an empty result, so such calls are recorded whole.
  bool shouldDecompose() const {
    if (op_.gradient || !call_.op().hasGradient() || followsParameter_ || call_.hasNothingToCompute()) return false;
    return !involved_.empty() || call_.op().kind() == OpKind::COMPOSITE;
  }

  void runComposite() {
    call_.preferComposite();
    call_.compute();
    call_.deliver();
    for (const Involved& one : involved_) one.tape->attribute(one.firstNode, call_.op());
  }

  // A rule reads the op's own results, so a conversion to the caller's dtype is recorded afterwards, as a cast.
  void runAndRecord() {
    TapeNode node = nodeBeforeWriting();
    {
      const Tape::Pause pause;
      call_.keepDeclaredTypes();
      call_.compute();
      // A view of an input would share its version, and so its gradient.
      call_.copyViewsOfInputs();
    }
    record(std::move(node));
    call_.deliver();
  }

  bool isWidened() const {
    const DataType type = call_.specs().empty() ? call_.promoted().value_or(DataType::BOOL) : call_.specs()[0].type;
    return op_.gradient.inFloat32 && isFloat(type) && sizeOf(type) == 2;
  }

  Keep kept() const {
    if (!op_.gradient || std::ranges::count(isTracked_, true) == 0) return Keep::NOTHING;
    return isWidened() ? Keep::INPUTS : op_.gradient.keep;
  }

  // An input that this call overwrites, or that others may change unseen, is kept as a copy.
  TapeNode nodeBeforeWriting() const {
    TapeNode node{&call_.op(), {}, OwnedArguments(call_.arguments()), {}, {}, nullptr, isWidened()};
    const int64_t trackedCount = std::ranges::count(isTracked_, true);
    for (int i = 0; i < call_.inputCount(); ++i) {
      const NDArray& input = call_.input(i);
      Slot& slot = node.inputs.emplace_back(input);
      if (!keepsInput(kept(), input, trackedCount - (isTracked_[i] ? 1 : 0))) continue;
      slot.keep(input.dataBuffer()->isExposed() || call_.isWritten(input) ? input.dup() : input);
    }
    return node;
  }

  void record(TapeNode node) const {
    const Keep keep = kept();
    ArrayPointers outputs;
    std::optional<NDArray> skipped;
    for (int o = 0; o < call_.outputCount(); ++o) {
      outputs.push_back(call_.wantsOutput(o) ? &call_.output(o)
                                             : &skipped.emplace(NDArrayFactory::empty({0}, DataType::BOOL)));
      Slot& slot = node.outputs.emplace_back(*outputs.back());
      if (keep == Keep::ALL || keep == Keep::OUTPUTS) slot.keep(*outputs.back());
    }
    node.promoted = call_.promoted();
    for (const auto& [tape, versions, firstNode] : involved_) {
      for (size_t i = 0; i < versions.size(); ++i) node.inputs[i].version = versions[i];
      tape->add(node, listOf(outputs));
    }
    // An exposed output is copied once it has its version, so that the copy is recorded too.
    for (size_t o = 0; o < outputs.size(); ++o) {
      if (!node.outputs[o].kept || !outputs[o]->dataBuffer()->isExposed()) continue;
      const NDArray copy = outputs[o]->dup();
      for (const Involved& one : involved_) one.tape->keepInstead(*outputs[o], copy);
    }
  }

  Call& call_;
  const OpDeclaration& op_;
  std::vector<Involved> involved_;
  // Whether any tape follows each input.
  boost::container::small_vector<bool, 8> isTracked_;
  bool followsParameter_ = false;
  bool overwritesTracked_ = false;
};

// Marks the outputs if the inputs come from an array that another thread's tape follows. See TapeMark.
void markAsLost(const Call& call, List<const NDArray*> inputs) {
  const uint32_t own = threadTapes()->epochNumber;
  uint32_t epoch = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (call.declaredInput(i).role != InputRole::PARAMETER)
      epoch = TapeEpoch::olderOpen(epoch, TapeMark(*inputs[i]).passedOn(own));
  }
  if (epoch == 0 || isStopGradient(call)) return;
  for (int o = 0; o < call.outputCount(); ++o) {
    if (!call.wantsOutput(o)) continue;
    const NDArray& output = call.hasOut(o) ? *call.out(o) : call.output(o);
    if (isInexact(output.dataType())) TapeMark(output).setLost(epoch);
  }
}

}  // namespace

void runThroughTapes(Call& call) {
  const ArrayPointers inputs(call.inputs().begin(), call.inputs().end());
  boost::container::small_vector<Recording::Use, 2> uses;
  boost::container::small_vector<Recording*, 2> tapes;
  for (auto& recording : activeRecordings()) {
    if (Recording* tape = uses.emplace_back(std::move(recording)).get()) tapes.push_back(tape);
  }
  if (tapes.empty()) {
    call.compute();
    call.deliver();
  } else {
    CallRecorder(call, std::span(tapes.data(), tapes.size())).run();
  }
  outdateCopiesOfParts(call.outs());
  if (!tapes.empty() || threadTapes()->pauses == 0) markAsLost(call, listOf(inputs));
}

}  // namespace tandem::internal
