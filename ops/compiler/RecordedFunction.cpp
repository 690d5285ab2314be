#include "ops/compiler/RecordedFunction.h"

#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/Tape.h>
#include <tandem/ops/joining.h>

#include <algorithm>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/compiler/Tracer.h"
#include "ops/compiler/batching.h"
#include "ops/compiler/hostSteps.h"
#include "ops/compiler/simplify.h"
#include "ops/dispatch/Call.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {

RecordedFunction::RecordedFunction(const char* user, const ArrayFunction& function, List<NDArray> examples)
    : argumentCount_(examples.size()) {
  if (!function) fail(Status::BAD_ARGUMENTS, user, ": the function is empty");
  {
    // The run on examples is no part of any program that is being traced around this one.
    const Untraced untraced;
    Arrays copies;
    for (const NDArray& example : examples) copies.push_back(example.isWeakScalar() ? example : example.dup('c'));
    Tracer tracer(Tracer::Level::OPS, user);
    for (NDArray& copy : copies) copy = tracer.addInput(copy);
    graph_ = tracer.finish(function(copies));
  }
  if (!graph_.obstacle.empty()) fail(Status::BAD_INPUT, user, ": the function cannot be traced, as ", graph_.obstacle);
  std::ranges::for_each(graph_.livingObjects, replayWhileAlive);
  removeDeadNodes(graph_);
  for (size_t argument = 0; argument < argumentCount_; ++argument) inputBuffers_.push_back(static_cast<int>(argument));
  for (const Node& node : graph_.nodes) {
    if (node.call != nullptr && node.call->op->declaration().valueDependentShape)
      fail(Status::BAD_INPUT, user, ": the shape of the result of ", node.name,
           " depends on values: use `where` instead");
    if (!node.takesDraws) continue;
    drawSteps_.push_back(node);
    for (const View& view : node.writes) {
      inputBuffers_.push_back(view.buffer);
      graph_.buffers[view.buffer].isWritten = false;
    }
  }
  std::erase_if(graph_.nodes, [](const Node& node) { return node.takesDraws; });
  for (int number = 0; number < std::ssize(graph_.buffers); ++number) {
    Buffer& buffer = graph_.buffers[number];
    if (buffer.kind != Buffer::Kind::CAPTURED) continue;
    inputBuffers_.push_back(number);
    captured_.push_back(std::exchange(buffer.array, {}).value_or(NDArray()));
  }
}

// A buffer that differs between the members of a batch holds theirs one after the other, each laid out as it was in the
// trace. So a view of it needs only one more axis, and no rule of its own.
class RecordedFunction::Interpreter {
 public:
  /// `batch` is -1 for none.
  Interpreter(const RecordedFunction& function, int64_t batch)
      : function_(function), graph_(function.graph_), batch_(batch), cells_(graph_.buffers.size()) {
    for (size_t argument = 0; batch >= 0 && argument < function.argumentCount_; ++argument)
      cells_[argument].isBatched = true;
    // A write in place can make a buffer differ that was the same for all when it was made.
    for (bool hasChanged = batch >= 0; std::exchange(hasChanged, false);) {
      for (const Node& node : graph_.nodes) {
        if (!anyBatched(node.reads)) continue;
        for (const View& view : node.writes) hasChanged |= !std::exchange(cells_[view.buffer].isBatched, true);
      }
    }
    for (size_t at = 0; at < graph_.nodes.size(); ++at) {
      for (const auto* views : {&graph_.nodes[at].reads, &graph_.nodes[at].writes}) {
        for (const View& view : *views) cells_[view.buffer].lastUse = at;
      }
    }
    for (const View& result : graph_.results) cells_[result.buffer].lastUse = SIZE_MAX;
  }

  Arrays run(List<NDArray> inputs, size_t ownCount) {
    for (size_t i = 0; i < inputs.size(); ++i) bindInput(function_.inputBuffers_[i], inputs[i], i < ownCount);
    for (size_t at = 0; at < graph_.nodes.size(); ++at) {
      const Node& node = graph_.nodes[at];
      std::optional<LaunchContext::Scope> elsewhere;
      if (node.device != LaunchContext::current().device())
        elsewhere.emplace(node.device < 0 ? LaunchContext::cpu() : LaunchContext::cuda(node.device));
      runNode(node);
      for (const auto* views : {&node.reads, &node.writes}) {
        for (const View& view : *views) {
          if (cells_[view.buffer].lastUse == at) cells_[view.buffer].base.reset();
        }
      }
    }
    Arrays results;
    for (const View& view : graph_.results) {
      const NDArray result = arrayOf(view);
      results.push_back(batch_ >= 0 && !cells_[view.buffer].isBatched ? withBatchAxis(result, batch_).dup('c')
                                                                      : result);
    }
    return results;
  }

 private:
  struct Cell {
    std::optional<NDArray> base;
    // In bytes.
    int64_t origin = 0;
    int64_t batchStride = 0;
    bool isBatched = false;
    size_t lastUse = 0;
  };

  bool anyBatched(const std::vector<View>& views) const {
    return std::ranges::any_of(views, [&](const View& view) { return cells_[view.buffer].isBatched; });
  }

  void place(Cell& cell, const NDArray& array, int64_t offset) const {
    const int size = sizeOf(array.dataType());
    cell.base = array;
    cell.origin = array.offset() * size - offset;
    cell.batchStride = cell.isBatched ? array.strideAt(0) * size : 0;
  }

  void bindInput(int buffer, const NDArray& given, bool isOwn) {
    Cell& cell = cells_[buffer];
    if (graph_.buffers[buffer].kind == Buffer::Kind::CAPTURED) return place(cell, given, 0);
    const bool isDense = (cell.isBatched && batch_ > 0 ? given.slice({0}) : given).isContiguous();
    place(cell, isDense && (isOwn || !graph_.buffers[buffer].isWritten) ? given : given.dup('c'), 0);
  }

  NDArray arrayOf(const View& view) {
    const Buffer& buffer = graph_.buffers[view.buffer];
    Cell& cell = cells_[view.buffer];
    if (buffer.kind == Buffer::Kind::CONSTANT) cell.base = buffer.array;
    if (!cell.base) {
      cell.base = NDArrayFactory::empty({(cell.isBatched ? batch_ : 1) * buffer.bytes}, DataType::UINT8);
      cell.origin = 0;
      cell.batchStride = buffer.bytes;
    }
    if (view.isWeak || buffer.kind == Buffer::Kind::CAPTURED) return *cell.base;
    View whole = view;
    if (cell.isBatched) {
      whole.info = ShapeInfo::strided(view.type(), replaceDims(view.info.extents(), 0, 0, {batch_}),
                                      replaceDims(view.info.strides(), 0, 0, {cell.batchStride / sizeOf(view.type())}));
    }
    if (whole.info.length() == 0) return NDArrayFactory::empty(whole.info.extents(), view.type());
    const NDArray array = whole.on(cell.base->dataBuffer(), cell.origin);
    return view.isReadOnly || cell.base->isReadOnly() ? array.asReadOnly() : array;
  }

  // Makes a new result the contents of its buffer: as it is, if it has the layout, and otherwise by a copy.
  void store(const Node& node, const View& view, const NDArray& result, bool isBatched) {
    Cell& cell = cells_[view.buffer];
    bool fits = isBatched == cell.isBatched && std::ranges::count(node.writes, view.buffer, &View::buffer) == 1;
    NDArray source = isBatched || !cell.isBatched ? result : withBatchAxis(result, batch_);
    const int first = cell.isBatched ? 1 : 0;
    for (int axis = 0; axis < view.info.rank(); ++axis)
      fits = fits && (view.info.extents()[axis] == 1 || view.info.strides()[axis] == source.strideAt(first + axis));
    if (fits) return place(cell, result, view.offset);
    View distinct = view;
    distinct.isReadOnly = false;
    for (int axis = 0; axis < view.info.rank() && !result.isEmpty(); ++axis) {
      if (view.info.strides()[axis] != 0) continue;
      source = narrowed(source, first + axis, 0, 1);
      distinct.info =
          ShapeInfo::strided(view.type(), withExtent(distinct.info.extents(), axis, 1), view.info.strides());
    }
    castInto(arrayOf(distinct), source);
  }

  Arrays membersOf(const std::vector<View>& views, const Arrays& arrays, int64_t member) const {
    Arrays members = arrays;
    for (size_t i = 0; i < views.size(); ++i) {
      if (cells_[views[i].buffer].isBatched) members[i] = arrays[i].slice({member});
    }
    return members;
  }

  void runNode(const Node& node) {
    Arrays reads;
    for (const View& view : node.reads) reads.push_back(arrayOf(view));
    const bool isBatched = anyBatched(node.reads);
    if (node.kind == Node::Kind::LAUNCH)
      return castInto(arrayOf(node.writes[0]), broadcastLike(reads[0], node.writes[0]));
    if (node.kind == Node::Kind::CALL) return runCall(node, reads, isBatched);
    const auto check = [&](const Arrays& arrays) {
      if (Tracer* tracer = Tracer::active()) tracer->addCheck(node, arrays);
      const Untraced untraced;
      runCheck(node, listOf(pointersTo(arrays)));
    };
    if (!isBatched || node.takesBatches) return check(reads);
    for (int64_t member = 0; member < batch_; ++member) check(membersOf(node.reads, reads, member));
  }

  NDArray broadcastLike(const NDArray& constant, const View& view) const {
    return cells_[view.buffer].isBatched ? withBatchAxis(constant, batch_) : constant;
  }

  // Returns each output that is not skipped.
  static Arrays callOnce(const RecordedCall& recorded, const Arrays& reads) {
    OwnedArguments changed = recorded.arguments;
    if (recorded.hasDraw) {
      const Draw draw = drawOfNextOp(reads.back());
      changed.set(0, draw.seed);
      changed.set(1, draw.counter);
    }
    return callAgain(recorded, std::span(reads).first(recorded.inputCount), changed,
                     std::span(reads).subspan(recorded.inputCount));
  }

  void runCall(const Node& node, const Arrays& reads, bool isBatched) {
    const RecordedCall& recorded = *node.call;
    std::optional<Tape::Pause> pause;
    if (recorded.isPaused) pause.emplace();
    std::optional<Arrays> results;
    if (isBatched) {
      std::vector<bool> whichAreBatched;
      whichAreBatched.reserve(node.reads.size());
      for (const View& view : node.reads) whichAreBatched.push_back(cells_[view.buffer].isBatched);
      results = callOnBatch(node, reads, whichAreBatched, batch_);
    }
    // A rule returns new arrays, and the other ways have written those that were given.
    const bool hasWritten = !results;
    if (!results) results = isBatched ? callOnEachMember(node, reads) : callOnce(recorded, reads);
    for (size_t written = 0, given = recorded.inputCount; const RecordedCall::Output output : recorded.outputs) {
      if (output == RecordedCall::Output::SKIPPED) continue;
      if (output == RecordedCall::Output::NEW) store(node, node.writes[written], (*results)[written], isBatched);
      if (output == RecordedCall::Output::GIVEN && !hasWritten) castInto(reads[given++], (*results)[written]);
      ++written;
    }
  }

  Arrays callOnEachMember(const Node& node, const Arrays& reads) const {
    std::vector<Arrays> parts(node.writes.size());
    for (int64_t member = 0; member < batch_; ++member) {
      const Arrays results = callOnce(*node.call, membersOf(node.reads, reads, member));
      for (size_t o = 0; o < parts.size(); ++o) parts[o].push_back(results[o]);
    }
    Arrays results;
    for (size_t o = 0; o < parts.size(); ++o) {
      const ShapeInfo& info = node.writes[o].info;
      results.push_back(batch_ > 0 ? ops::stack(parts[o])
                                   : NDArrayFactory::empty(replaceDims(info.extents(), 0, 0, {0}), info.dataType()));
    }
    return results;
  }

  const RecordedFunction& function_;
  const Graph& graph_;
  int64_t batch_;
  std::vector<Cell> cells_;
};

Arrays RecordedFunction::run(List<NDArray> inputs, size_t ownCount) const {
  return Interpreter(*this, -1).run(inputs, ownCount);
}

Arrays RecordedFunction::runOnBatch(List<NDArray> inputs, int64_t batch) const {
  return Interpreter(*this, batch).run(inputs, 0);
}

}  // namespace tandem::internal
