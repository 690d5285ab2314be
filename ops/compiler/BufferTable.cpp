#include "ops/compiler/BufferTable.h"

#include <tandem/array/NDArrayFactory.h>

#include <algorithm>
#include <complex>

#include "array/Coherence.h"
#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/compiler/Tracer.h"
#include "ops/dispatch/InterceptorStack.h"
#include "ops/dispatch/launch.h"

namespace tandem::internal {
namespace {

using enum Buffer::Kind;

int64_t byteOffsetOf(const NDArray& array) { return array.offset() * sizeOf(array.dataType()); }

NDArray withOwnOwner(const NDArray& array) {
  const auto owner = std::make_shared<std::shared_ptr<DataBuffer>>(array.dataBuffer());
  const NDArray renamed({owner, owner->get()}, array.info(), array.offset());
  return array.isReadOnly() ? renamed.asReadOnly() : renamed;
}

NDArray copyOfNumber(const NDArray& number) {
  const uint64_t bits = bitsOfNumber(number);
  switch (number.dataType()) {
    case DataType::FLOAT64:
      return detail::bitCast<double>(bits);
    case DataType::COMPLEX128:
      return std::complex(detail::bitCast<double>(bits), detail::bitCast<double>(bitsOfNumber(number, 1)));
    case DataType::INT64:
      return static_cast<int64_t>(bits);
    case DataType::UINT64:
      return bits;
    default:
      return bits != 0;
  }
}

// The whole buffer, as a vector of the array's dtype if it can be one.
// It is real, as no launch has complex operands.
NDArray wholeBufferOf(const NDArray& array) {
  const int64_t bytes = array.dataBuffer()->bytes();
  const DataType type = bytes % sizeOf(array.dataType()) == 0 ? partTypeOf(array.dataType()) : DataType::UINT8;
  return {array.dataBuffer(), ShapeInfo(type, {bytes / sizeOf(type)})};
}

bool isBorrowed(const DataBuffer& buffer) { return buffer.isWrapped() || buffer.isExposedOnDevice(); }

}  // namespace

int BufferTable::add(Buffer buffer) {
  graph_.buffers.push_back(std::move(buffer));
  return static_cast<int>(graph_.buffers.size()) - 1;
}

NDArray BufferTable::addArgument(const NDArray& array, int input) {
  const Untraced untraced;
  NDArray given = array.isWeakScalar() ? copyOfNumber(array) : withOwnOwner(array);
  const int buffer = add({.kind = array.isWeakScalar() ? NUMBER : ARGUMENT, .input = input});
  byOwner_[given.dataBuffer()] = {buffer, byteOffsetOf(given)};
  local_.emplace_back(given.dataBuffer());
  return given;
}

std::optional<NDArray> BufferTable::addWindow(const NDArray& base, const NDArray& view, int input, int64_t position) {
  const View whole = varies(base) ? read(base) : write(base);
  const Buffer::Kind kind = graph_.buffers[whole.buffer].kind;
  if (kind == ADOPTED || kind == NUMBER) return {};
  graph_.buffers[whole.buffer].hasWindows = true;
  const int64_t step = sizeOf(view.dataType());
  const int64_t start = whole.offset + byteOffsetOf(view) - byteOffsetOf(base) - position * step;
  NDArray window = withOwnOwner(view);
  const int buffer = add({.kind = WINDOW, .input = input, .parent = whole.buffer, .start = start, .step = step});
  byOwner_[window.dataBuffer()] = {buffer, byteOffsetOf(view)};
  local_.emplace_back(window.dataBuffer());
  return window;
}

const BufferTable::Named* BufferTable::named(const NDArray& array) const {
  const auto found = byOwner_.find(array.dataBuffer());
  return found != byOwner_.end() ? &found->second : nullptr;
}

bool BufferTable::wasMadeAfter(const NDArray& array, int64_t serial) const {
  const auto found = made_.find(array.dataBuffer().get());
  return found != made_.end() && found->second.serial > serial;
}

void BufferTable::loseSince(int64_t serial) {
  for (const DataBuffer* buffer : std::span(order_).subspan(serial)) {
    if (const auto found = made_.find(buffer); found != made_.end() && found->second.serial > serial)
      found->second = {found->second.serial, -1, false};
  }
}

bool BufferTable::varies(const DataBuffer& buffer) const {
  const auto found = made_.find(&buffer);
  if (found == made_.end() || isBorrowed(buffer)) return buffer.bytes() > 0;
  const Made& made = found->second;
  return made.buffer >= 0 ? graph_.buffers[made.buffer].kind != CONSTANT : !made.isSeen;
}

bool BufferTable::varies(const NDArray& array) const {
  if (array.isEmpty()) return false;
  if (const Named* place = named(array)) return graph_.buffers[place->buffer].kind != CONSTANT;
  return varies(*array.dataBuffer());
}

int BufferTable::numberIn(const NDArray& array) const {
  const Named* place = named(array);
  return place != nullptr && graph_.buffers[place->buffer].kind == NUMBER ? graph_.buffers[place->buffer].input : -1;
}

bool BufferTable::isWindow(const NDArray& array) const {
  const Named* place = named(array);
  return place != nullptr && graph_.buffers[place->buffer].kind == WINDOW;
}

View BufferTable::viewIn(Named place, const NDArray& array) {
  View view{place.buffer, byteOffsetOf(array) - place.origin, array.info(), array.isWeakScalar(), array.isReadOnly()};
  ByteRange& used = graph_.buffers[place.buffer].used;
  if (const ByteRange range = rangeOf(view); range.begin != range.end)
    used = used.begin == used.end ? range : ByteRange{std::min(used.begin, range.begin), std::max(used.end, range.end)};
  return view;
}

int BufferTable::constantFrom(const NDArray& array) {
  const Untraced untraced;
  const InterceptorStack::StartAt unheard(nullptr);
  const int64_t bytes = array.dataBuffer()->bytes();
  const auto copied = [&] {
    if (array.isWeakScalar()) return copyOfNumber(array);
    const NDArray whole = wholeBufferOf(array);
    NDArray copy = NDArrayFactory::empty(whole.shape(), whole.dataType());
    const LaunchContext::Scope where(array.dataBuffer()->isPrimaryCurrent() ? LaunchContext::cpu()
                                                                            : LaunchContext::current());
    launchCopy(whole, whole.dataType(), copy);
    return copy;
  };
  const auto made = [&] {
    NDArray copy = copied();
    Tracer::showToOuterTracers(*copy.dataBuffer());
    return add({.kind = CONSTANT, .bytes = bytes, .array = std::move(copy)});
  };
  if (bytes != sizeOf(array.dataType()) || bytes > 8 || !array.dataBuffer()->isPrimaryCurrent()) return made();
  const auto [known, isNew] = scalars_.try_emplace({array.dataType(), array.isWeakScalar(), bitsOfNumber(array)}, -1);
  if (isNew) known->second = made();
  return known->second;
}

BufferTable::Named BufferTable::capture(const NDArray& array) {
  const std::shared_ptr<DataBuffer>& memory = array.dataBuffer();
  const bool isLocal = made_.contains(memory.get());
  if (isLocal && Coherence::borrowsUnowned(*memory))
    graph_.obstacle = "it wraps memory that may be gone after the call";
  if (keepsCaptured_) {
    const View wanted{0, 0, array.info(), array.isWeakScalar()};
    for (int number = 0; number < std::ssize(graph_.buffers); ++number) {
      const Buffer& known = graph_.buffers[number];
      if (known.kind != CAPTURED || !known.array || known.memory.owner_before(memory) ||
          memory.owner_before(known.memory))
        continue;
      if (known.array->offset() == array.offset() &&
          haveSameLayout(wanted, {0, 0, known.array->info(), known.array->isWeakScalar()}))
        return {number, byteOffsetOf(array)};
    }
    return {add({.kind = CAPTURED, .memory = memory, .array = array}), byteOffsetOf(array)};
  }
  if (array.isWeakScalar()) {
    graph_.capturedNumbers.emplace_back(memory);
    return {constantFrom(array), 0};
  }
  // Nothing else holds a buffer that the function made around memory from outside.
  const auto held = isLocal ? std::optional(array) : std::nullopt;
  return byOwner_[memory] = {add({.kind = CAPTURED, .memory = memory, .array = held}), 0};
}

View BufferTable::read(const NDArray& array) {
  if (const Named* place = named(array)) return viewIn(*place, array);
  if (array.isEmpty()) return {add({.kind = TEMPORARY}), 0, array.info()};
  const DataBuffer& memory = *array.dataBuffer();
  const auto found = made_.find(&memory);
  if (found == made_.end() || isBorrowed(memory)) return viewIn(capture(array), array);
  // Making a constant adds to the table, which leaves references to its entries valid.
  Made& made = found->second;
  if (made.buffer < 0) {
    if (!made.isSeen) graph_.obstacle = "it uses an array that was made where a trace cannot follow";
    made.buffer = Coherence::isUnallocated(memory) || !made.isSeen ? add({.kind = TEMPORARY, .bytes = memory.bytes()})
                                                                   : constantFrom(array);
    if (!array.isWeakScalar()) local_.emplace_back(array.dataBuffer());
  }
  return viewIn({made.buffer, 0}, array);
}

View BufferTable::write(const NDArray& array) {
  View view = read(array);
  const Buffer::Kind kind = graph_.buffers[view.buffer].kind;
  const auto made = made_.find(array.dataBuffer().get());
  if (kind == NUMBER || (kind == CONSTANT && made == made_.end())) graph_.obstacle = "it writes into a number";
  if (kind == CAPTURED && made != made_.end()) graph_.obstacle = "it writes into memory that it has wrapped itself";
  if (kind == CONSTANT && made != made_.end()) {
    const ShapeInfo whole = wholeBufferOf(array).info();
    const int temporary = add({.kind = TEMPORARY, .bytes = array.dataBuffer()->bytes()});
    graph_.nodes.push_back({.kind = Node::Kind::LAUNCH,
                            .name = "constant",
                            .device = LaunchContext::current().device(),
                            .reads = {{view.buffer, 0, whole}},
                            .writes = {{temporary, 0, whole}},
                            .launch = LaunchRecord::Kind::COPY,
                            .type = whole.dataType(),
                            .run = [](auto reads, auto writes, InputSource* /*source*/) {
                              launchCopy(*reads[0], reads[0]->dataType(), *writes[0]);
                            }});
    view.buffer = made->second.buffer = temporary;
  }
  view.isWeak = false;
  graph_.buffers[graph_.rootOf(view)].isWritten = true;
  return view;
}

View BufferTable::define(const NDArray& array, Buffer::Kind kind) {
  Made& made = made_[array.dataBuffer().get()];
  if (made.buffer < 0) {
    made.buffer = add({.kind = kind, .bytes = array.dataBuffer()->bytes(), .isWritten = true});
    local_.emplace_back(array.dataBuffer());
  }
  return viewIn({made.buffer, 0}, array);
}

void BufferTable::change(const DataBuffer& buffer) {
  if (const auto found = made_.find(&buffer); found != made_.end()) found->second.buffer = -1;
}

bool BufferTable::hasEscapes(List<NDArray> results) const {
  return std::ranges::any_of(local_, [&](const std::weak_ptr<DataBuffer>& local) {
    const auto isIt = [&](const NDArray& x) {
      return !local.owner_before(x.dataBuffer()) && !x.dataBuffer().owner_before(local);
    };
    return !local.expired() && local.use_count() > std::ranges::count_if(results, isIt);
  });
}

}  // namespace tandem::internal
