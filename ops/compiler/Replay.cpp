#include "ops/compiler/Replay.h"

#include <tandem/array/NDArrayFactory.h>

#include <algorithm>

#include "array/layout.h"
#include "array/typeTable.h"
#include "ops/dispatch/Call.h"
#include "ops/dispatch/launch.h"

namespace tandem::internal {
namespace {

template <class T>
T valueOf(const NDArray& number) {
  const uint64_t bits = bitsOfNumber(number);
  T value{};
  convertElement(number.dataType(), &bits, dataTypeOf<T>, &value);
  return value;
}

// A reduction plans its loop on this, and never reads it.
NDArray standInFor(const View& view) {
  alignas(64) static std::byte nothing[64];
  return view.on(DataBuffer::wrapImmutable(nothing, view.info.length() * sizeOf(view.type())));
}

}  // namespace

OwnedArguments argumentsOf(const RecordedCall& call, const Arrays& inputs) {
  OwnedArguments arguments = call.arguments;
  for (const auto& [isInteger, position, input] : call.varying)
    isInteger ? arguments.set(position, valueOf<int64_t>(inputs[input]))
              : arguments.set(position, valueOf<double>(inputs[input]));
  return arguments;
}

Replay::Replay(const Program& program)
    : program_(program),
      graphed_(GraphedSteps::of(program)),
      places_(program.graph.buffers.size()),
      arrays_(program.views.size()) {
  std::vector<std::shared_ptr<DataBuffer>> slots;
  slots.reserve(program.slotBytes.size());
  for (const int64_t bytes : program.slotBytes) slots.push_back(DataBuffer::create(bytes));
  for (size_t number = 0; number < places_.size(); ++number) {
    const Buffer& buffer = program.graph.buffers[number];
    if (program.slotOfBuffer[number] >= 0) places_[number].memory = slots[program.slotOfBuffer[number]];
    if (buffer.kind == Buffer::Kind::CONSTANT && buffer.array) places_[number].memory = buffer.array->dataBuffer();
  }
  for (size_t view = 0; view < arrays_.size(); ++view) {
    if (places_[program.views[view].buffer].memory != nullptr) arrays_[view] = arrayOf(program.views[view], {});
  }
  for (const int view : program.operands) operands_.push_back(&arrays_[view]);
}

NDArray Replay::arrayOf(const View& view, const Arrays& inputs) const {
  const Buffer& buffer = program_.graph.buffers[view.buffer];
  if (view.isWeak) return buffer.array ? *buffer.array : inputs[buffer.input];
  if (buffer.kind == Buffer::Kind::NUMBER) return view.on(inputs[buffer.input].dataBuffer());
  return view.on(places_[view.buffer].memory, places_[view.buffer].origin);
}

void Replay::bind(const Arrays& inputs) {
  const std::vector<Buffer>& buffers = program_.graph.buffers;
  for (const int buffer : program_.resultBuffers) {
    boundBuffers_.push_back(buffer);
    places_[buffer] = {DataBuffer::create(buffers[buffer].bytes)};
  }
  for (const int number : program_.windows) {
    const Buffer& window = buffers[number];
    const Place& parent = places_[window.parent];
    boundBuffers_.push_back(number);
    places_[number] = {parent.memory,
                       parent.origin + window.start + valueOf<int64_t>(inputs[window.input]) * window.step};
  }
  for (const int view : program_.changingViews) arrays_[view] = arrayOf(program_.views[view], inputs);
}

void Replay::release() {
  for (const int buffer : boundBuffers_) places_[buffer].memory.reset();
  for (const int view : program_.changingViews) std::ignore = NDArray(std::move(arrays_[view]));
  for (const int view : adoptedViews_) arrays_[view] = NDArray();
  boundBuffers_.clear();
  adoptedViews_.clear();
}

Arrays Replay::run(const Arrays& inputs, List<int> buffers, List<Place> externals) try {
  boundBuffers_.assign(buffers.begin(), buffers.end());
  for (size_t i = 0; i < buffers.size(); ++i) places_[buffers[i]] = externals[i];
  bind(inputs);
  runSteps(inputs);
  Arrays results;
  results.reserve(program_.graph.results.size());
  for (const View& view : program_.graph.results) {
    results.push_back(arrayOf(view, inputs));
    if (view.isReadOnly) results.back() = results.back().asReadOnly();
  }
  release();
  return results;
} catch (...) {
  release();
  throw;
}

void Replay::runSteps(const Arrays& inputs) {
  const std::vector<Program::Step>& steps = program_.steps;
  const int device = LaunchContext::current().device();
  auto graphed = graphed_.begin();
  for (size_t at = 0; at < steps.size();) {
    std::optional<LaunchContext::Scope> elsewhere;
    if (const int own = steps[at].device; own != device)
      elsewhere.emplace(own < 0 ? LaunchContext::cpu() : LaunchContext::cuda(own));
    if (graphed == graphed_.end() || graphed->first != at) {
      runStep(steps[at++], inputs);
      continue;
    }
    const auto runEach = [&] {
      for (size_t step = graphed->first; step < graphed->end; ++step) runStep(steps[step], inputs);
    };
    if (!graphed->launch(arrays_, inputs, runEach)) runEach();
    at = graphed++->end;
  }
}

void Replay::runStep(const Program::Step& step, const Arrays& inputs) {
  if (step.kernel != nullptr) return runLoop(step, inputs);
  const Node& node = *step.node;
  const List<const NDArray*> reads = std::span(operands_).subspan(step.firstOperand, node.reads.size());
  const List<const NDArray*> writes =
      std::span(operands_).subspan(step.firstOperand + reads.size(), node.writes.size());
  if (node.kind == Node::Kind::CALL) return runCall(node, reads, writes, inputs);
  if (node.kind == Node::Kind::LAUNCH) return node.run(reads, writes, nullptr);
  if (node.kind == Node::Kind::CHECK) return runCheck(node, reads);
  Arrays arrays;
  arrays.reserve(reads.size());
  for (const NDArray* array : reads) arrays.push_back(*array);
  node.hostStep(arrays);
}

void Replay::runLoop(const Program::Step& step, const Arrays& inputs) {
  const List<const NDArray*> arrays = std::span(operands_).subspan(step.firstOperand, step.loopReads + step.loopWrites);
  boost::container::small_vector<uint64_t, 16> scalars;
  for (const auto& [type, input, bits] : step.scalars) {
    scalars.push_back(bits);
    if (input < 0) continue;
    const uint64_t given = bitsOfNumber(inputs[input]);
    convertElement(inputs[input].dataType(), &given, type, &scalars.back());
  }
  std::function<void(InputSource&)> reduce;
  if (step.node != nullptr) {
    reduce = [&](InputSource& source) {
      const NDArray standIn = standInFor(step.node->reads[0]);
      step.node->run({&standIn}, {operands_[step.firstOperand + arrays.size()]}, &source);
    };
  }
  launch(arrays.subspan(step.loopReads), arrays.first(step.loopReads), [&](const Launch& kernels) {
    boost::container::small_vector<std::byte*, 16> data;
    for (const NDArray* array : arrays) data.push_back(kernels.data(*array));
    step.kernel->run(kernels.context, {data.data(), scalars.data()}, reduce);
  });
}

void Replay::runCall(const Node& node, List<const NDArray*> reads, List<const NDArray*> writes, const Arrays& inputs) {
  using enum RecordedCall::Output;
  const RecordedCall& recorded = *node.call;
  std::optional<OwnedArguments> changed;
  if (recorded.hasDraw || !recorded.varying.empty()) changed = argumentsOf(recorded, inputs);
  for (size_t at = 0; changed && recorded.hasDraw && at < 2; ++at) changed->set(at, reads.back()->e<int64_t>(at));
  Arguments arguments = (changed ? *changed : recorded.arguments).view();
  arguments.isTyped = true;

  ArrayPointers outs;
  ArrayPointers planned;
  for (size_t written = 0; const RecordedCall::Output output : recorded.outputs) {
    const bool isPlanned =
        output == NEW && program_.graph.buffers[node.writes[written].buffer].kind != Buffer::Kind::ADOPTED;
    outs.push_back(output == GIVEN ? writes[written] : nullptr);
    planned.push_back(isPlanned ? writes[written] : nullptr);
    written += output == SKIPPED ? 0 : 1;
  }
  const bool hasOuts = std::ranges::count(recorded.outputs, GIVEN) > 0;
  Call call(*recorded.op, reads.first(recorded.inputCount), arguments, hasOuts ? listOf(outs) : Outs());
  call.planOutputs(listOf(planned));
  if (recorded.prefersComposite) call.preferComposite();
  for (int o = 0; o < std::ssize(recorded.outputs); ++o) {
    if (recorded.outputs[o] == SKIPPED) call.skipOutput(o);
  }
  call.run();
  if (std::cmp_not_equal(call.outputCount(), recorded.outputs.size())) throw ShapeChanged{node.name};

  for (int o = 0, written = 0; o < call.outputCount(); written += recorded.outputs[o++] == SKIPPED ? 0 : 1) {
    if (recorded.outputs[o] != NEW || &call.output(o) == planned[o]) continue;
    const NDArray& result = call.output(o);
    const auto isViewed = [&](const NDArray* input) { return input->dataBuffer() == result.dataBuffer(); };
    if (planned[o] != nullptr) {
      launchCopy(result, result.dataType(), *planned[o]);
    } else {
      adopt(node, node.writes[written], std::ranges::any_of(reads, isViewed) ? result.dup() : result);
    }
  }
}

void Replay::adopt(const Node& node, const View& view, const NDArray& result) {
  if (result.dataType() != view.type() || !sameValues(extentsOf(result), view.info.extents()))
    throw ShapeChanged{node.name};
  Place& place = places_[view.buffer];
  const int64_t origin = result.offset() * sizeOf(view.type()) - view.offset;
  const bool isAsTraced = sameValues(stridesOf(result), view.info.strides());
  if (place.memory == nullptr) {
    boundBuffers_.push_back(view.buffer);
    place = isAsTraced ? Place{result.dataBuffer(), origin}
                       : Place{DataBuffer::create(program_.graph.buffers[view.buffer].bytes)};
    for (int number = 0; number < std::ssize(arrays_); ++number) {
      if (program_.views[number].buffer != view.buffer) continue;
      adoptedViews_.push_back(number);
      arrays_[number] = program_.views[number].on(place.memory, place.origin);
    }
  }
  // What follows was chosen for the layout that it had.
  if (!isAsTraced || place.memory != result.dataBuffer() || place.origin != origin)
    launchCopy(result, view.type(), view.on(place.memory, place.origin));
}

}  // namespace tandem::internal
