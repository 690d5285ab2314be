#include "ops/compiler/GraphedSteps.h"

#include <algorithm>
#include <map>

#include "array/DeviceBackend.h"
#include "array/typeTable.h"
#include "ops/dispatch/launch.h"
#include "ops/schema/BoundCall.h"

namespace tandem::internal {
namespace {

constexpr size_t kFewestSteps = 3;
constexpr size_t kMostKnown = 8;

bool suitsGraphs(const Program& program, const Program::Step& step) {
  if (step.device < 0 || step.node == nullptr) return step.device >= 0;
  const Node& node = *step.node;
  const auto isAdopted = [&](const View& view) {
    return program.graph.buffers[view.buffer].kind == Buffer::Kind::ADOPTED;
  };
  if (node.kind != Node::Kind::CALL) return node.kind == Node::Kind::LAUNCH;
  return !node.call->readsOnHost && !node.call->hasDraw && node.call->varying.empty() &&
         std::ranges::none_of(node.writes, isAdopted);
}

}  // namespace

std::vector<GraphedSteps> GraphedSteps::of(const Program& program) {
  std::vector<GraphedSteps> runs;
  for (size_t step = 0; step < program.steps.size(); ++step) {
    if (!suitsGraphs(program, program.steps[step])) continue;
    if (runs.empty() || runs.back().end != step || program.steps[step - 1].device != program.steps[step].device)
      runs.emplace_back().first = step;
    runs.back().add(program, step);
  }
  std::erase_if(runs, [](const GraphedSteps& run) { return run.end - run.first < kFewestSteps; });
  return runs;
}

void GraphedSteps::add(const Program& program, size_t number) {
  const Program::Step& step = program.steps[number];
  end = number + 1;
  const size_t readCount = step.node != nullptr ? step.node->reads.size() : step.loopReads;
  const size_t count = readCount + (step.node != nullptr ? step.node->writes.size() : step.loopWrites);
  for (size_t at = 0; at < count; ++at) {
    const int used = program.operands[step.firstOperand + at];
    const View& view = program.views[used];
    const Buffer& buffer = program.graph.buffers[view.buffer];
    if (buffer.kind == Buffer::Kind::NUMBER) numbers_.insert(buffer.input);
    if (!view.isWeak && view.info.length() > 0) (at < readCount ? reads_ : writes_).insert(used);
  }
  for (const Fusion::Scalar& scalar : step.scalars) {
    if (scalar.input >= 0) numbers_.insert(scalar.input);
  }
}

// The steps get buffers of their own around the same device memory. The graph holds those, and not the caller's.
std::unique_ptr<DeviceGraph> GraphedSteps::capture(Arrays& arrays, const std::function<void()>& runSteps) const {
  const LaunchContext context = LaunchContext::current();
  std::map<const DataBuffer*, std::shared_ptr<DataBuffer>> standIns;
  Arrays swapped = arrays;
  for (const std::set<int>* views : {&reads_, &writes_}) {
    for (const int view : *views) {
      const NDArray& array = arrays[view];
      std::shared_ptr<DataBuffer>& standIn = standIns[array.dataBuffer().get()];
      std::byte* start = dataOf(context, array) - array.offset() * rowOf(array.dataType()).size;
      if (standIn == nullptr) standIn = DeviceCopies::wrap(context, start, array.dataBuffer()->bytes(), false, [] {});
      swapped[view] = NDArray(standIn, array.info(), array.offset());
    }
  }
  std::unique_ptr<DeviceGraph> graph;
  std::ranges::swap_ranges(arrays, swapped);
  try {
    const std::function<void(const LaunchContext&)> work = [&](const LaunchContext& capturing) {
      const LaunchContext::Scope scope(capturing);
      runSteps();
    };
    runKernel(context, CaptureParams{work, graph});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): one by one, the steps will run or will say why not
  } catch (...) {
    std::ranges::swap_ranges(arrays, swapped);
    throw;
  }
  std::ranges::swap_ranges(arrays, swapped);
  return graph;
}

bool GraphedSteps::launch(Arrays& arrays, const Arrays& inputs, const std::function<void()>& runSteps) {
  if (!canBeCaptured_) return false;
  const LaunchContext context = LaunchContext::current();
  ArrayPointers reads;
  ArrayPointers writes;
  for (const int view : reads_) reads.push_back(&arrays[view]);
  for (const int view : writes_) writes.push_back(&arrays[view]);
  // Each use of such a buffer copies it.
  const auto isExposed = [](const NDArray* array) { return array->dataBuffer()->isExposed(); };
  if (std::ranges::any_of(reads, isExposed) || std::ranges::any_of(writes, isExposed)) return false;

  Coherence::prepareSpecialUse(context, listOf(writes), listOf(reads), User::LIBRARY);
  Known* found = nullptr;
  try {
    std::vector<uint64_t> key;
    for (const ArrayPointers* some : {&reads, &writes}) {
      for (const NDArray* array : *some) key.push_back(reinterpret_cast<uintptr_t>(dataOf(context, *array)));
    }
    for (const int input : numbers_)
      key.insert(key.end(), {bitsOfNumber(inputs[input]), bitsOfNumber(inputs[input], 1),
                             static_cast<uint64_t>(inputs[input].dataType())});
    if (const auto at = std::ranges::find(known_, key, &Known::key); at != known_.end()) {
      std::rotate(at, at + 1, known_.end());
      found = &known_.back();
      if (found->graph == nullptr) found->graph = capture(arrays, runSteps);
      canBeCaptured_ = found->graph != nullptr;
    } else {
      if (known_.size() == kMostKnown) known_.erase(known_.begin());
      known_.push_back({std::move(key)});
    }
    if (found != nullptr && canBeCaptured_) deviceBackend().runOn(context, [&] { found->graph->launch(context); });
  } catch (...) {
    Coherence::abandon(context, listOf(writes), listOf(reads), User::LIBRARY, Outcome::FAILED);
    throw;
  }
  if (found == nullptr || !canBeCaptured_) {
    Coherence::abandon(context, listOf(writes), listOf(reads), User::LIBRARY, Outcome::UNSTARTED);
    return false;
  }
  Coherence::registerSpecialUse(context, listOf(writes), listOf(reads), User::LIBRARY);
  return true;
}

}  // namespace tandem::internal
