#include "ops/compiler/Graph.h"

#include <algorithm>
#include <cstring>

#include "array/Coherence.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/overlap.h"
#include "array/typeTable.h"

namespace tandem::internal {

NDArray View::on(const std::shared_ptr<DataBuffer>& memory, int64_t origin) const {
  const int shift = __builtin_ctz(rowOf(type()).size);
  const int64_t elements = (origin + offset) >> shift;
  if (elements << shift != origin + offset) fail(Status::BAD_INPUT, "a view is not aligned to its ", type());
  return {memory, info, elements};
}

ByteRange rangeOf(const View& view) {
  if (view.info.length() == 0) return {};
  const Reach reach = reachOf(view.info.extents(), view.info.strides());
  const int size = sizeOf(view.type());
  return {view.offset + reach.lowest * size, view.offset + (reach.highest + 1) * size};
}

bool haveSameLayout(const View& a, const View& b) {
  return a.offset == b.offset && a.type() == b.type() && a.isWeak == b.isWeak &&
         sameValues(a.info.extents(), b.info.extents()) && sameValues(a.info.strides(), b.info.strides());
}

bool Graph::isWholeTemporary(const View& view) const {
  const Buffer& buffer = buffers[view.buffer];
  if (buffer.kind != Buffer::Kind::TEMPORARY || buffer.hasWindows || view.offset != 0 ||
      view.info.length() * sizeOf(view.type()) != buffer.bytes)
    return false;
  return rangeOf(view).end == buffer.bytes && !overlapsItself(view.on(DataBuffer::withoutStorage(buffer.bytes)));
}

bool Graph::mayOverlap(const View& a, const View& b) const {
  return a.buffer == b.buffer ? rangeOf(a).meets(rangeOf(b)) : rootOf(a) == rootOf(b);
}

void runCheck(const Node& check, List<const NDArray*> arrays) try {
  check.run(arrays, {}, nullptr);
} catch (const Error& error) {
  fail(error.status(), check.name, ": ", error.what());
}

// Nothing has written a weak scalar, so its host copy is current.
uint64_t bitsOfNumber(const NDArray& number, int word) {
  uint64_t bits = 0;
  const int bytes = std::min(rowOf(number.dataType()).size - 8 * word, 8);
  if (bytes > 0) std::memcpy(&bits, Coherence::hostAddress(*number.dataBuffer()) + ptrdiff_t{8} * word, bytes);
  return bits;
}

}  // namespace tandem::internal
