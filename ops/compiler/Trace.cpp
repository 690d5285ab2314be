#include "ops/compiler/Trace.h"

#include <algorithm>
#include <complex>
#include <numeric>

#include "array/fail.h"
#include "array/layout.h"
#include "array/overlap.h"
#include "array/typeTable.h"
#include "ops/dispatch/Call.h"
#include "ops/transforms/TapeMark.h"
#include "ops/transforms/threadTapes.h"

namespace tandem::internal {
namespace {

// A replay's temporaries are kept for the next call if they are small. Larger ones come from the cache of freed blocks.
constexpr int64_t kMostKeptBytes = 8 << 20;
constexpr size_t kMostKeptReplays = 8;

template <class... Parts>
bool refuse(std::string* why, const Parts&... parts) {
  if (why != nullptr) *why = text(parts...);
  return false;
}

bool isSignedNumber(DataType type) { return type == DataType::INT64 || type == DataType::FLOAT64; }

}  // namespace

Trace::Trace(Graph graph, List<NDArray> arguments, detail::Form form, int device)
    : form_(std::move(form)),
      device_(device),
      numberGuards_(std::move(graph.numberGuards)),
      livingObjects_(std::move(graph.livingObjects)),
      capturedNumbers_(std::move(graph.capturedNumbers)),
      obstacle_(graph.obstacle) {
  for (const NDArray& argument : arguments)
    arguments_.push_back({argument.info(), argument.isWeakScalar(), argument.isReadOnly()});
  for (int number = 0; number < std::ssize(graph.buffers); ++number) {
    const Buffer& buffer = graph.buffers[number];
    if (!buffer.isExternal()) continue;
    externals_.push_back({buffer.input, buffer.memory, buffer.used, buffer.isWritten || buffer.isWatched});
    externalBuffers_.push_back(number);
  }
  addShapeGuards(graph);
  checkEffectsFollowShapes(graph);
  if (obstacle_.empty()) graph_ = std::move(graph);
}

void Trace::forbidReplay(std::string reason) {
  obstacle_ = std::move(reason);
  graph_ = {};
}

void Trace::addShapeGuards(const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (node.call == nullptr || node.call->varying.empty()) continue;
    ShapeGuard& guard = shapeGuards_.emplace_back(ShapeGuard{node.call, {}, node.writes});
    for (const View& view : std::span(node.reads).first(node.call->inputCount)) {
      const auto [begin, end] = rangeOf(view);
      const NDArray anyNumber = isComplex(view.type())          ? NDArray(std::complex(1.0))
                                : isFloat(view.type())          ? NDArray(1.0)
                                : view.type() == DataType::BOOL ? NDArray(true)
                                                                : NDArray(1);
      guard.inputs.push_back(
          view.isWeak ? anyNumber
                      : view.on(DataBuffer::withoutStorage(end - begin), begin == end ? -view.offset : -begin));
    }
  }
}

// A replay that meets another shape is abandoned, so it must not have done anything by then.
void Trace::checkEffectsFollowShapes(const Graph& graph) {
  bool hasEffects = false;
  for (const Node& node : graph.nodes) {
    const auto isExternal = [&](const View& view) { return graph.buffers[graph.rootOf(view)].isExternal(); };
    hasEffects |= node.kind == Node::Kind::HOST_STEP || std::ranges::any_of(node.writes, isExternal);
    if (hasEffects && node.call != nullptr && node.call->mayChangeShape)
      obstacle_ = "it has effects before " + node.name + ", whose shape depends on values";
  }
}

bool Trace::Argument::fits(const NDArray& array) const {
  if (array.isWeakScalar() != isWeak || array.isReadOnly() != isReadOnly || array.rankOf() != info.rank()) return false;
  if (isWeak && isSignedNumber(info.dataType())) return isSignedNumber(array.dataType());
  return std::equal(info.words(), info.words() + shape::shapeInfoLength(info.rank()), array.shapeInfo());
}

std::string Trace::Argument::describe() const {
  if (isWeak) return "a number";
  const bool isPlain = sameValues(info.strides(), ShapeInfo(info.dataType(), info.extents()).strides());
  return text(isReadOnly ? "read-only " : "", info.dataType(), ' ', Shape(info.extents()),
              isPlain ? "" : text(" with strides ", Shape(info.strides())));
}

bool Trace::hasSignature(List<NDArray> arguments, const detail::Form& form, int device, std::string* why) const {
  if (device != device_) return refuse(why, "it runs on another device");
  if (arguments.size() != arguments_.size() || form != form_)
    return refuse(why, "the arguments are nested differently, or one that is no array or number has changed");
  for (size_t i = 0; i < arguments.size(); ++i) {
    const NDArray& given = arguments[i];
    if (arguments_[i].fits(given)) continue;
    return why != nullptr && refuse(why, "argument ", i, " was ", arguments_[i].describe(), ", and is ",
                                    Argument{given.info(), given.isWeakScalar(), given.isReadOnly()}.describe());
  }
  return true;
}

bool Trace::ShapeGuard::holds(const Arrays& numbers) const try {
  const OwnedArguments changed = argumentsOf(*call, numbers);
  const Arguments arguments = changed.view();
  BoundCall bound(*call->op, listOf(pointersTo(inputs)), arguments);
  bound.bind();
  bound.infer();
  return std::ranges::equal(bound.specs(), outputs, [](const OutputSpec& spec, const View& view) {
    return spec.type == view.type() && sameValues(spec.extents, view.info.extents());
  });
} catch (const Error&) {
  // The function will meet the error itself.
  return false;
}

bool Trace::suitsNumbers(const Arrays& inputs, std::string* why) const {
  for (const NumberGuard& guard : numberGuards_) {
    const NDArray& number = inputs[guard.input];
    const auto name = [&] {
      return std::cmp_less(guard.input, arguments_.size()) ? text("argument ", guard.input) : "a number";
    };
    if (guard.kind == NumberGuard::Kind::SAME_ANSWER) {
      if (guard.test(number, guard.type) != guard.answer)
        return refuse(why, name(), " has entered or left the range of ", guard.type);
    } else if (number.dataType() != guard.type) {
      return refuse(why, name(), " was of ", guard.type, ", and is of ", number.dataType());
    } else if (guard.kind == NumberGuard::Kind::SAME_VALUE && bitsOfNumber(number) != guard.bits) {
      return refuse(why, name(), " has changed, and the function reads its value");
    }
  }
  for (const ShapeGuard& guard : shapeGuards_) {
    if (!guard.holds(inputs))
      return refuse(why, "a number changes the shape of the result of ", guard.call->op->name());
  }
  return true;
}

bool Trace::sharesMemory(const Places& places) const {
  const auto bytesOf = [&](size_t i) {
    const auto [begin, end] = externals_[i].used;
    return NDArray(places[i].memory, ShapeInfo(DataType::UINT8, {end - begin}), places[i].origin + begin);
  };
  for (size_t i = 0; i < externals_.size(); ++i) {
    if (!externals_[i].isExclusive) continue;
    const DataBuffer* own = places[i].memory.get();
    const bool isExposed = own->isExposed();
    for (size_t j = 0; j < externals_.size(); ++j) {
      const DataBuffer* other = places[j].memory.get();
      if (j != i && (own == other || (isExposed && other->isExposed())) && overlap(bytesOf(i), bytesOf(j))) return true;
    }
  }
  return false;
}

Verdict Trace::findExternals(const Arrays& inputs, Places& places, std::string* why) const {
  const auto hasGone = [](const auto& object) { return object.expired(); };
  const auto hasChanged = [](const std::weak_ptr<DataBuffer>& number) {
    const auto alive = number.lock();
    return alive == nullptr || alive->writeCount() != 0;
  };
  bool isStale = std::ranges::any_of(livingObjects_, hasGone) || std::ranges::any_of(capturedNumbers_, hasChanged);
  places.clear();
  for (const External& external : externals_) {
    const NDArray* given = external.input >= 0 ? &inputs[external.input] : nullptr;
    places.push_back(given != nullptr ? Place{given->dataBuffer(), given->offset() * rowOf(given->dataType()).size}
                                      : Place{external.memory.lock()});
    isStale |= places.back().memory == nullptr;
  }
  if (isStale) return refuse(why, "something that it captures has been replaced"), Verdict::STALE;
  if (sharesMemory(places))
    return refuse(why, "it writes or watches an array that shares memory with another"), Verdict::OVERLAPS;
  return Verdict::SERVES;
}

const Program& Trace::program() {
  if (const Program* built = program_.load(std::memory_order_acquire)) return *built;
  const std::scoped_lock lock(building_);
  // The graph is copied, so that it is still there if this fails.
  if (built_ == nullptr) built_ = std::make_unique<Program>(graph_);
  graph_ = {};
  program_.store(built_.get(), std::memory_order_release);
  return *built_;
}

Arrays Trace::replay(const Arrays& inputs, const Places& places) {
  const Program& steps = program();
  std::unique_ptr<Replay> replay;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    replay = std::move(idle_.back());
    idle_.pop_back();
  }
  if (replay == nullptr) replay = std::make_unique<Replay>(steps);
  Arrays results = replay->run(inputs, externalBuffers_, std::span(places.data(), places.size()));
  if (std::accumulate(steps.slotBytes.begin(), steps.slotBytes.end(), int64_t{0}) <= kMostKeptBytes) {
    const std::scoped_lock lock(mutex_);
    if (idle_.size() < kMostKeptReplays) idle_.push_back(std::move(replay));
  }
  if (openTapeCount.load(std::memory_order_relaxed) == 0) return results;
  // Another thread's tape must learn that these come of its arrays.
  Arrays read;
  Arrays written = results;
  for (size_t i = 0; i < places.size(); ++i) {
    read.emplace_back(places[i].memory, ShapeInfo(DataType::FLOAT32, {0}));
    if (externals_[i].isExclusive) written.push_back(read.back());
  }
  markRawWritesAsLost(listOf(pointersTo(written)), listOf(pointersTo(read)));
  return results;
}

std::string Trace::describe() {
  std::string signature;
  for (const Argument& argument : arguments_) signature += (signature.empty() ? "" : ", ") + argument.describe();
  const std::string head = text('(', signature, ") on ", device_ < 0 ? "the CPU" : text("cuda:", device_), '\n');
  return head + (obstacle_.empty() ? program().describe() : "  it runs eagerly, as " + obstacle_ + '\n');
}

}  // namespace tandem::internal
