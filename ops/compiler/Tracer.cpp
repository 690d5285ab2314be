// How a tracer follows memory, numbers and launches. traceCalls.cpp has how it follows ops.
#include "ops/compiler/Tracer.h"
#include "ops/dispatch/partCopies.h"

#include <algorithm>
#include <ranges>

#include "array/fail.h"
#include "ops/dispatch/Call.h"
#include "ops/transforms/threadTapes.h"

namespace tandem::internal {
namespace {

// About a gigabyte of nodes.
constexpr size_t kMaxNodes = 1 << 20;

}  // namespace

Tracer::Tracer(Level level, const char* user)
    : level_(level),
      user_(user),
      table_(graph_, level == Level::OPS),
      outer_(threadListeners),
      pausesAtStart_(threadTapes()->pauses) {
  threadListeners = {this, this};
  ++activeInterceptors;
}

Tracer::~Tracer() {
  threadListeners = outer_;
  --activeInterceptors;
}

void Tracer::showToOuterTracers(const DataBuffer& buffer) {
  for (auto* tracer = static_cast<Tracer*>(threadListeners.innermost); tracer != nullptr;
       tracer = static_cast<Tracer*>(tracer->outer_.innermost))
    tracer->table_.addMade(buffer, true);
}

NDArray Tracer::addInput(const NDArray& array) {
  NDArray given = table_.addArgument(array, inputCount_++);
  // To a tracer inside this one, a number of ours is captured.
  for (auto* inner = static_cast<Tracer*>(threadListeners.innermost); inner != this && inner != nullptr;
       inner = static_cast<Tracer*>(inner->outer_.innermost))
    inner->table_.disown(*given.dataBuffer());
  return given;
}

std::optional<NDArray> Tracer::moveWith(const NDArray& base, const NDArray& view, const NDArray& number) {
  const int input = table_.numberIn(number);
  if (active() != this || input < 0 || view.isEmpty() || base.isWeakScalar() || isFollowed(base)) return {};
  guardNumber(number, {NumberGuard::Kind::SAME_TYPE, input, DataType::INT64});
  return table_.addWindow(base, view, input, static_cast<int64_t>(bitsOfNumber(number)));
}

void Tracer::varyArgument(std::string name, const NDArray& number) {
  if (active() == this) {
    varying_.emplace_back(std::move(name), number);
  } else {
    readOutsideOps(number);
  }
}

void Tracer::onBuffer(const DataBuffer& buffer) noexcept {
  for (Tracer* tracer = this; tracer != nullptr; tracer = static_cast<Tracer*>(tracer->outer_.innermost)) {
    try {
      tracer->table_.addMade(buffer, threadListeners.active == tracer);
    } catch (const std::bad_alloc&) {
      tracer->ranOutOfMemory_ = true;
    }
  }
}

bool Tracer::anyVaries(List<const NDArray*> arrays) const {
  return std::ranges::any_of(arrays, [&](const NDArray* array) { return array != nullptr && table_.varies(*array); });
}

// Returns false if it is no number of this trace, or of one around it.
bool Tracer::guardNumber(const NDArray& number, NumberGuard guard) {
  guard.input = table_.numberIn(number);
  if (guard.input < 0) {
    return level_ == Level::OPS && outer_.innermost != nullptr &&
           static_cast<Tracer*>(outer_.innermost)->guardNumber(number, guard);
  }
  if (std::ranges::count(graph_.numberGuards, guard) == 0) graph_.numberGuards.push_back(guard);
  return true;
}

bool Tracer::testNumber(NumberTest test, const NDArray& number, DataType type) {
  const Untraced untraced;
  const bool answer = test(number, type);
  if (!isSkipping() && table_.varies(number) &&
      !guardNumber(number, {NumberGuard::Kind::SAME_ANSWER, -1, type, 0, test, answer}) && number.isWeakScalar())
    table_.read(number);
  return answer;
}

void Tracer::refuseAccess(const std::string& what, bool writes) const {
  if (writes) {
    fail(Status::BAD_INPUT, user_, ": the function writes ", what, " by element or through a pointer, which a trace ",
         "cannot repeat. Use assign or put, or define an op with a helper");
  }
  fail(Status::BAD_INPUT, user_, ": the function reads the values of ", what, " on the host, and they may differ in ",
       "the next call. Return the array and read it outside, or choose between results with `where`");
}

// A number that the function reads becomes part of its signature.
void Tracer::readOutsideOps(const NDArray& array) {
  if (array.dataBuffer()->bytes() <= int64_t{sizeof(uint64_t)} && array.dataBuffer()->isPrimaryCurrent() &&
      guardNumber(array, {NumberGuard::Kind::SAME_VALUE, -1, array.dataType(), bitsOfNumber(array)}))
    return;
  if (table_.numberIn(array) >= 0) return forbidReplay("it reads the value of a complex number that it is given");
  const View view = table_.read(array);
  if (array.isWeakScalar()) return;
  const Buffer& buffer = graph_.buffers[graph_.rootOf(view)];
  std::string what = buffer.kind == Buffer::Kind::ARGUMENT ? text("argument ", buffer.input) : "a captured array";
  for (const Node& node : graph_.nodes) {
    if (std::ranges::count(node.writes, view.buffer, &View::buffer) > 0) what = "the result of " + node.name;
  }
  refuseAccess(what, false);
}

// A user's op that is recorded whole is given only its operands again.
void Tracer::checkIsOperand(const Frame& frame, const NDArray& array) {
  const auto isIt = [&](const NDArray* other) { return other != nullptr && other->dataBuffer() == array.dataBuffer(); };
  if (frame.call.isBuiltIn() || table_.wasMadeAfter(array, frame.firstMade) || !table_.varies(array) ||
      std::ranges::any_of(frame.call.inputs(), isIt) || std::ranges::any_of(frame.call.outs(), isIt))
    return;
  forbidReplay("the op " + frame.call.op().name() + " uses an array that is not among its inputs");
}

void Tracer::onUse(List<const NDArray*> writes, List<const NDArray*> reads) {
  if (!frames_.empty()) {
    Frame& frame = *frames_.back();
    // A kernel may take a number by value, so any kernel of an op with varying inputs counts.
    const bool varies = anyVaries(writes) || anyVaries(reads) || (!writes.empty() && anyVaries(frame.call.inputs()));
    frame.isWhole |= varies;
    frame.readsOnHost |=
        frame.isWhole && writes.empty() && !reads.empty() && reads[0] != nullptr && !reads[0]->isWeakScalar();
    for (const List<const NDArray*> arrays : {writes, reads}) {
      for (const NDArray* array : arrays) {
        if (array != nullptr && frame.isWhole) checkIsOperand(frame, *array);
      }
    }
    if (frame.isWhole) return;
  } else if (ruleDepth_ > 0 && !writes.empty()) {
    if (anyVaries(writes) || anyVaries(reads)) forbidReplay("a gradient rule launches a kernel that is not an op's");
  } else {
    if (anyVaries(writes)) refuseAccess("a traced array", true);
    for (const NDArray* array : reads) {
      if (array != nullptr && table_.varies(*array)) readOutsideOps(*array);
    }
  }
  for (const NDArray* array : writes) {
    if (array != nullptr) table_.change(*array->dataBuffer());
  }
}

void Tracer::onExposure(const DataBuffer& buffer) {
  if (!table_.varies(buffer)) return table_.change(buffer);
  if (frames_.empty()) refuseAccess("a traced array", false);
  frames_.back()->isWhole = frames_.back()->readsOnHost = true;
}

void Tracer::onWatch(const NDArray& array) {
  if (!isSkipping() && table_.varies(array)) graph_.buffers[graph_.rootOf(table_.read(array))].isWatched = true;
}

std::vector<View> Tracer::viewsToWrite(List<const NDArray*> arrays) {
  std::vector<View> views;
  for (const NDArray* array : arrays) {
    if (array == nullptr) continue;
    const View& view = views.emplace_back(table_.write(*array));
    if (level_ == Level::OPS && graph_.buffers[view.buffer].kind == Buffer::Kind::CAPTURED) {
      fail(Status::BAD_OUTPUT, user_, ": the function writes into a captured array. Pass the array in, and return it");
    }
  }
  return views;
}

void Tracer::launch(const LaunchRecord& record) {
  const auto isDescribed = [](const Frame* frame) { return frame->operands.has_value(); };
  const bool isKept = anyVaries(record.reads) || anyVaries(record.writes) ||
                      (level_ == Level::LAUNCHES && record.writes[0]->lengthOf() > kLargestFolded &&
                       std::ranges::all_of(frames_, isDescribed));
  if (isSkipping() || !isKept || level_ == Level::OPS) {
    onUse(isSkipping() || isKept ? record.writes : List<const NDArray*>(), record.reads);
    for (const NDArray* array : record.writes) {
      if (!isSkipping()) table_.change(*array->dataBuffer());
    }
  } else {
    if (graph_.nodes.size() >= kMaxNodes)
      fail(Status::BAD_INPUT, user_, ": the trace is above the limit of ", kMaxNodes, " kernels: use scan for a loop");
    Node node{.kind = Node::Kind::LAUNCH,
              .name = frames_.empty() ? "a copy" : frames_.back()->call.op().name(),
              .device = LaunchContext::current().device(),
              .launch = record.kind,
              .type = record.type,
              .formula = record.formula,
              .settings = record.settings,
              .run = record.run};
    for (const NDArray* array : record.reads) node.reads.push_back(table_.read(*array));
    node.writes = viewsToWrite(record.writes);
    graph_.nodes.push_back(std::move(node));
  }
  const Untraced untraced;
  record.run(record.reads, record.writes, nullptr);
}

void Tracer::addCheck(const NDArray& values, std::function<void(const NDArray&)> check) {
  addCheck(
      {.kind = Node::Kind::CHECK,
       .name = frames_.empty() ? user_ : frames_.back()->call.op().name(),
       .run = [check = std::move(check)](auto reads, auto /*writes*/, InputSource* /*source*/) { check(*reads[0]); },
       .takesBatches = true},
      {values});
}

void Tracer::addCheck(Node check, List<NDArray> arrays) {
  if (!anyVaries(listOf(pointersTo(arrays)))) return;
  if (isSkipping()) {
    frames_.back()->readsOnHost = true;
    return;
  }
  check.device = LaunchContext::current().device();
  check.reads.clear();
  for (const NDArray& array : arrays) check.reads.push_back(table_.read(array));
  graph_.nodes.push_back(std::move(check));
}

void Tracer::addHostStep(const std::function<void(const Arrays&)>& step, List<NDArray> arrays, size_t firstWritten,
                         bool takesDraws) {
  if (isSkipping()) {
    frames_.back()->readsOnHost = true;
    return;
  }
  if (firstWritten == arrays.size() && level_ == Level::OPS) {
    const auto run = [step](auto reads, auto /*writes*/, InputSource* /*source*/) {
      Arrays given(reads.size());
      std::ranges::transform(reads, given.begin(), [](const NDArray* array) { return *array; });
      step(given);
    };
    return addCheck({.kind = Node::Kind::CHECK, .name = user_, .run = run}, arrays);
  }
  if (level_ == Level::OPS && !takesDraws)
    fail(Status::BAD_INPUT, user_, ": the function cannot take an optimiser's step, or any other step on the host");
  Node node{.kind = Node::Kind::HOST_STEP, .name = "a step on the host", .device = LaunchContext::current().device()};
  node.writes = viewsToWrite(listOf(pointersTo(arrays.subspan(firstWritten))));
  for (const NDArray& array : arrays) node.reads.push_back(table_.read(array));
  node.hostStep = step;
  node.takesDraws = takesDraws;
  graph_.nodes.push_back(std::move(node));
}

void Tracer::addDraw(Draw draw, const NDArray& source, bool isKnown) {
  if (isSkipping() || !table_.varies(source)) return;
  // The function may go on to change the array, so the draw gets a copy.
  const LaunchContext::Scope onHost(LaunchContext::cpu());
  const View copy = table_.read(source.dup());
  for (const KnownDraw& known : draws_) {
    if (known.draw.seed == draw.seed && known.draw.counter == draw.counter && !isKnown)
      forbidReplay("two of its draws have the same seed and counter, so that they cannot be told apart");
  }
  draws_.push_back({draw, copy, isKnown});
}

Graph Tracer::finish(List<NDArray> results) {
  if (ranOutOfMemory_) throw std::bad_alloc();
  for (const NDArray& result : results) {
    if (level_ == Level::OPS) checkPartIsCurrent(result);
    // Each call returns arrays of its own.
    const bool isCopied = !table_.varies(result) && !result.isWeakScalar() && !result.isEmpty();
    graph_.results.push_back(isCopied ? table_.write(result) : table_.read(result));
  }
  for (const KnownDraw& draw : draws_) {
    if (draw.uses == 0 && !draw.isKnown) forbidReplay("it takes a draw that no random op gets as it is");
  }
  threadListeners.active = nullptr;
  return std::move(graph_);
}

}  // namespace tandem::internal
