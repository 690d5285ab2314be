// How a tracer follows ops.
#include <algorithm>
#include <ranges>

#include "array/fail.h"
#include "ops/compiler/Tracer.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/partCopies.h"
#include "ops/schema/UnlistedOps.h"
#include "ops/transforms/threadTapes.h"

namespace tandem::internal {

class Tracer::FrameScope {
 public:
  FrameScope(Tracer& tracer, Frame& frame) : tracer_(tracer) {
    frame.firstNode = tracer.graph_.nodes.size();
    frame.firstBuffer = tracer.graph_.buffers.size();
    tracer.frames_.push_back(&frame);
  }
  ~FrameScope() { tracer_.frames_.pop_back(); }
  FrameScope(const FrameScope&) = delete;
  FrameScope& operator=(const FrameScope&) = delete;

 private:
  Tracer& tracer_;
};

void Tracer::run(Call& call) {
  if (callDepth_ == 0) isPaused_ = threadTapes()->pauses > pausesAtStart_;
  ++callDepth_;
  try {
    if (!isSkipping() && (varying_.empty() || isRecording())) guardTypesOfNumbers(call);
    // A tape would keep the arguments' present values for the gradient, and a composite might return views.
    if (isRecording() || !call.isInferred()) {
      for (const auto& [name, number] : std::exchange(varying_, {})) readOutsideOps(number);
    }
    for (const NDArray* input : call.inputs()) {
      if (level_ == Level::OPS && callDepth_ == 1) checkPartIsCurrent(*input);
    }
    call.takeSteps(true);
    outdateCopiesOfParts(call.outs());
  } catch (...) {
    --callDepth_;
    varying_.clear();
    // Whether it fails again may depend on values.
    if (frames_.empty()) forbidReplay("it goes on after " + call.op().name() + " has failed");
    throw;
  }
  --callDepth_;
}

// Beside an array of 32-bit or 64-bit floats, an integer and a float are converted alike, so one trace serves both.
void Tracer::guardTypesOfNumbers(const Call& call) {
  const OpDeclaration& op = call.declaration();
  const List<const NDArray*> inputs = call.inputs();
  const auto isOperand = [&](size_t i) {
    return !op.inputs.empty() && call.declaredInput(i).role == InputRole::OPERAND;
  };
  bool convertsToFloat = false;
  for (size_t i = 0; i < inputs.size() && op.convertsTypes && op.promotion != Promotion::NONE; ++i)
    convertsToFloat |= isOperand(i) && !inputs[i]->isWeakScalar() && isFloat(inputs[i]->dataType()) &&
                       sizeOf(inputs[i]->dataType()) > 2;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!convertsToFloat || !isOperand(i) || !inputs[i]->isWeakScalar())
      guardNumber(*inputs[i], {NumberGuard::Kind::SAME_TYPE, -1, inputs[i]->dataType()});
  }
}

void Tracer::infer(Call& call) {
  std::optional<Untraced> untraced;
  if (anyVaries(call.inputs())) untraced.emplace();
  call.infer();
}

std::vector<VaryingArgument> Tracer::takeVaryingArguments(const Call& call) {
  std::vector<VaryingArgument> varying;
  for (const auto& [name, number] : std::exchange(varying_, {})) {
    const auto add = [&](const auto& declared, const auto& given, bool isInteger) {
      for (size_t at = 0; at < declared.size(); ++at) {
        if (declared[at].name != name || !given.has(at)) continue;
        varying.push_back({isInteger, at, table_.numberIn(number)});
        return guardNumber(number, {NumberGuard::Kind::SAME_TYPE, -1, number.dataType()});
      }
      return false;
    };
    const OpDeclaration& op = call.declaration();
    if (!add(op.tArgs, call.arguments().t, false) && !add(op.iArgs, call.arguments().i, true)) readOutsideOps(number);
  }
  if (!varying.empty()) guardTypesOfNumbers(call);
  return varying;
}

Tracer::KnownDraw* Tracer::drawOf(const Call& call) {
  const auto& declared = call.declaration().iArgs;
  const List<int64_t> given = call.iArgs();
  if (given.size() < 2 || declared.size() < 2 || declared[0].name != "seed" || declared[1].name != "counter")
    return nullptr;
  for (KnownDraw& known : std::views::reverse(draws_)) {
    if (known.draw.seed != given[0] || known.draw.counter != given[1]) continue;
    // The second op may have named the same numbers by chance. A gradient rule repeats its op's draw on purpose.
    if (ruleDepth_ == 0 && ++known.uses > 1 && !known.isKnown)
      forbidReplay("two of its random ops have the same seed and counter");
    return &known;
  }
  return nullptr;
}

// Whether it would have to copy for an overlap is then known only when it runs.
bool Tracer::movesOverItsOutputs(const Call& call) const {
  const auto movesOver = [&](const NDArray* out, const NDArray* other) {
    return out != nullptr && other != nullptr && out->dataBuffer() == other->dataBuffer() &&
           (table_.isWindow(*out) || table_.isWindow(*other)) &&
           (out->dataBuffer().owner_before(other->dataBuffer()) || other->dataBuffer().owner_before(out->dataBuffer()));
  };
  return std::ranges::any_of(call.outs(), [&](const NDArray* out) {
    const auto meets = [&](const NDArray* other) { return movesOver(out, other); };
    return std::ranges::any_of(call.inputs(), meets) || std::ranges::any_of(call.outs(), meets);
  });
}

bool Tracer::mustBeWhole(const Call& call) const {
  const OpDeclaration& op = call.declaration();
  if (!anyVaries(call.inputs()) && !anyVaries(call.outs())) return !call.isBuiltIn() && (op.cpu || op.kernel);
  const bool isDecomposed = call.op().kind() == OpKind::COMPOSITE || call.prefersComposite_;
  if (level_ == Level::OPS && (op.gradient || !isDecomposed)) return true;
  return op.valueDependentShape || (!isDecomposed && !call.isBuiltIn() && !op.formula) || movesOverItsOutputs(call);
}

void Tracer::describe(Frame& frame) {
  const std::vector<View> outs = viewsToWrite(frame.call.outs());
  std::vector<View>& operands = frame.operands.emplace();
  for (const NDArray* input : frame.call.inputs()) {
    operands.push_back(table_.read(*input));
    if (table_.isWindow(*input) && isFollowed(*input)) forbidReplay("a tape follows a view whose offset changes");
  }
  operands.insert(operands.end(), outs.begin(), outs.end());
}

// The check becomes a node only if it looks at something that varies.
void Tracer::traceCheck(const Frame& frame) {
  const Call& call = frame.call;
  Frame check{call, table_.serial(), 0, 0, frame.operands};
  {
    const FrameScope scope(*this, check);
    call.checkValues();
  }
  graph_.nodes.erase(graph_.nodes.begin() + static_cast<ptrdiff_t>(check.firstNode), graph_.nodes.end());
  table_.loseSince(check.firstMade);
  if (!check.isWhole || !frame.operands) return;
  const auto run = [&op = call.op(), held = UnlistedOps::hold(call.op()), given = OwnedArguments(call.arguments())](
                       auto reads, auto /*writes*/, InputSource* /*source*/) {
    Arguments arguments = given.view();
    arguments.isTyped = true;
    Call again(op, reads, arguments);
    again.context_ = LaunchContext::current();
    again.bind();
    again.infer();
    again.checkValues();
  };
  graph_.nodes.push_back({.kind = Node::Kind::CHECK,
                          .name = call.op().name(),
                          .device = call.launchContext().device(),
                          .reads = {frame.operands->begin(), frame.operands->begin() + call.inputCount()},
                          .run = run});
}

void Tracer::compute(Call& call) {
  if (isSkipping()) {
    call.checkValues();
    return call.computeChecked();
  }
  // Work on large constants is recorded too.
  const auto isLarge = [](const OutputSpec& spec) {
    return ShapeInfo(spec.type, spec.extents).length() > kLargestFolded;
  };
  std::vector<VaryingArgument> varying = takeVaryingArguments(call);
  const KnownDraw* draw = drawOf(call);
  Frame frame{call, 0};
  frame.isWhole = draw != nullptr || !varying.empty() || mustBeWhole(call);
  if (frame.isWhole || anyVaries(call.inputs()) || anyVaries(call.outs()) ||
      (level_ == Level::LAUNCHES && std::ranges::any_of(call.specs(), isLarge)))
    describe(frame);
  frame.firstMade = table_.serial();
  const int device = call.launchContext().device();
  {
    const FrameScope scope(*this, frame);
    frame.isWhole || !call.declaration().checkValues ? call.checkValues() : traceCheck(frame);
    call.computeChecked();
    // A view of an input would lose the op's rule.
    if (frame.isWhole && level_ == Level::OPS && call.declaration().gradient) call.copyViewsOfInputs();
  }
  if (!frame.isWhole) return;
  recordWhole(frame, call,
              {.op = &call.op(),
               .held = UnlistedOps::hold(call.op()),
               .arguments = OwnedArguments(call.arguments()),
               .varying = std::move(varying),
               .hasDraw = draw != nullptr,
               .prefersComposite = call.prefersComposite_,
               .mayChangeShape = call.declaration().valueDependentShape || (!call.isInferred() && !call.isBuiltIn()),
               .readsOnHost = frame.readsOnHost || call.launchContext().device() != device || !call.isBuiltIn(),
               .isPaused = isPaused_},
              draw);
  if (frame.operands) graph_.nodes.back().device = device;
}

// A user's composite may have captured arrays, and used them before it turned out to need recording whole.
void Tracer::checkHadNoOtherOperands(const Frame& frame) {
  const auto isOther = [&](const View& view) {
    const Buffer& buffer = graph_.buffers[view.buffer];
    return buffer.kind != Buffer::Kind::CONSTANT && frame.operands &&
           (std::cmp_less(view.buffer, frame.firstBuffer) || buffer.isExternal()) &&
           std::ranges::count(*frame.operands, view.buffer, &View::buffer) == 0;
  };
  for (const Node& node : std::span(graph_.nodes).subspan(frame.firstNode)) {
    if (!frame.call.isBuiltIn() &&
        (std::ranges::any_of(node.reads, isOther) || std::ranges::any_of(node.writes, isOther)))
      forbidReplay("the op " + frame.call.op().name() + " uses an array that is not among its inputs");
  }
}

void Tracer::recordWhole(const Frame& frame, Call& call, RecordedCall recorded, const KnownDraw* draw) {
  using enum RecordedCall::Output;
  const std::string& name = call.op().name();
  if (!frame.operands) return forbidReplay("the op " + name + " uses an array that is not among its inputs");
  checkHadNoOtherOperands(frame);
  graph_.nodes.erase(graph_.nodes.begin() + static_cast<ptrdiff_t>(frame.firstNode), graph_.nodes.end());
  table_.loseSince(frame.firstMade);

  // The call may have replaced its inputs, but not changed their count.
  recorded.inputCount = call.inputCount();
  auto next = frame.operands->begin() + call.inputCount();
  Node node{.kind = Node::Kind::CALL, .name = name, .reads = {frame.operands->begin(), next}};
  const bool allocates = !call.compositeResults_.empty() || recorded.mayChangeShape;
  for (int o = 0; o < call.outputCount(); ++o) {
    const auto given = call.hasOut(o) ? next++ : next;
    if (!call.wantsOutput(o)) {
      recorded.outputs.push_back(SKIPPED);
    } else if (call.hasOut(o) && &call.output(o) == call.out(o)) {
      recorded.outputs.push_back(GIVEN);
      node.reads.push_back(*given);
      node.writes.push_back(*given);
    } else {
      const NDArray& result = call.output(o);
      if (!table_.wasMadeAfter(result, frame.firstMade) && !result.isEmpty())
        forbidReplay("the op " + name + " reads values, and returns a view");
      if (call.hasOut(o) && call.declaration().readsOut && call.declaration().readsOut(call))
        forbidReplay("the op " + name + " reads an output that it cannot write directly");
      recorded.outputs.push_back(NEW);
      node.writes.push_back(table_.define(result, allocates ? Buffer::Kind::ADOPTED : Buffer::Kind::TEMPORARY));
    }
  }
  if (draw != nullptr) node.reads.push_back(draw->source);
  node.call = std::make_shared<RecordedCall>(std::move(recorded));
  graph_.nodes.push_back(std::move(node));
}

}  // namespace tandem::internal
