#include "ops/dispatch/smallSelections.h"

#include <tandem/array/NDArrayFactory.h>

#include <algorithm>
#include <cstring>

#include "array/Coherence.h"
#include "array/layout.h"
#include "array/overlap.h"
#include "array/typeTable.h"
#include "array/viewListener.h"
#include "ops/helpers/FloatEnvironment.h"
#include "ops/helpers/typeLists.h"
#include "ops/schema/axes.h"

namespace tandem::internal {
namespace {

constexpr int64_t kFew = 1024;

// Returns the address of the first element, or null if a device has used the buffer.
std::byte* hostElements(const NDArray& x) {
  std::byte* memory = Coherence::hostOnlyAddress(*x.dataBuffer());
  return memory != nullptr && !x.isEmpty() ? memory + x.offset() * rowOf(x.dataType()).size : nullptr;
}

bool isUnheard() { return activeInterceptors.load(std::memory_order_relaxed) == 0; }

// The offsets of the elements of some axes, in C order.
template <int64_t kCapacity>
class Offsets {
 public:
  bool list(List<int64_t> extents, List<int64_t> strides) {
    count = 1;
    at[0] = 0;
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      const int64_t extent = extents[axis];
      const int64_t stride = strides[axis];
      if (extent > kCapacity || count * extent > kCapacity) return false;
      for (int64_t outer = count - 1; outer >= 0; --outer) {
        const int64_t start = at[outer];
        for (int64_t k = 0; k < extent; ++k) at[outer * extent + k] = start + k * stride;
      }
      count *= extent;
    }
    return true;
  }

  std::span<const int64_t> all() const { return {at, static_cast<size_t>(count)}; }

  int64_t count;
  int64_t at[kCapacity];
};

// What an index addresses: the sums of an offset from before its axes, one from them, and one from after them.
class Places {
 public:
  bool find(const NDArray& x, int axis, List<const NDArray*> indices) {
    const bool isMask = indices[0]->dataType() == DataType::BOOL;
    const int end = axis + (isMask ? indices[0]->rankOf() : static_cast<int>(indices.size()));
    if (!isUnheard() || hostElements(x) == nullptr || x.isWeakScalar() || !LaunchContext::current().isCpu() ||
        end == axis || x.dataType() == DataType::COMPLEX128)
      return false;
    const List<int64_t> extents = extentsOf(x);
    const List<int64_t> strides = stridesOf(x);
    if (!outer_.list(extents.subspan(0, axis), strides) || !inner_.list(extents.subspan(end), strides.subspan(end)))
      return false;
    Shape picked;
    if (isMask ? indices.size() > 1 || !pickWhere(*indices[0], strides.subspan(axis), picked)
               : !pickAt(indices, extents.subspan(axis), strides.subspan(axis), picked))
      return false;
    if (outer_.count * picks_.count * inner_.count > kFew || x.rankOf() + picked.size() > kMaxRank) return false;
    shape = replaceDims(x.shape(), axis, end - axis, picked);
    return true;
  }

  template <class T>
  void copy(const std::byte* from, std::byte* to) const {
    forEach([&](int64_t offset) { to = std::copy_n(from + offset * int64_t{sizeof(T)}, sizeof(T), to); });
  }

  template <class T>
  void fill(std::byte* to, uint64_t bits) const {
    forEach([&](int64_t offset) { std::memcpy(to + offset * int64_t{sizeof(T)}, &bits, sizeof(T)); });
  }

  Shape shape;

 private:
  template <class Visitor>
  void forEach(const Visitor& visit) const {
    if (outer_.count * inner_.count == 1) {
      for (const int64_t pick : picks_.all()) visit(pick);
      return;
    }
    for (const int64_t outer : outer_.all()) {
      for (const int64_t pick : picks_.all()) {
        for (const int64_t inner : inner_.all()) visit(outer + pick + inner);
      }
    }
  }

  bool pickWhere(const NDArray& mask, List<int64_t> strides, Shape& picked) {
    const std::byte* flags = hostElements(mask);
    Offsets<kFew / 4> inMask;
    if (flags == nullptr || !inMask.list(extentsOf(mask), stridesOf(mask))) return false;
    picks_.list(extentsOf(mask), strides);
    int64_t count = 0;
    for (int64_t k = 0; k < inMask.count; ++k) {
      picks_.at[count] = picks_.at[k];
      count += flags[inMask.at[k]] != std::byte{0} ? 1 : 0;
    }
    picked.push_back(picks_.count = count);
    return true;
  }

  bool pickAt(List<const NDArray*> indices, List<int64_t> extents, List<int64_t> strides, Shape& picked) {
    for (const NDArray* index : indices) {
      if (index->dataType() != DataType::INT64 || hostElements(*index) == nullptr ||
          !broadcastInto(picked, extentsOf(*index)))
        return false;
    }
    picks_.count = 1;
    for (const int64_t extent : picked) {
      if (extent > kFew || picks_.count * extent > kFew) return false;
      picks_.count *= extent;
    }
    std::fill_n(picks_.at, picks_.count, 0);
    for (size_t axis = 0; axis < indices.size(); ++axis) {
      const NDArray& index = *indices[axis];
      const auto* positions = reinterpret_cast<const int64_t*>(hostElements(index));
      if (index.lengthOf() == picks_.count && index.isContiguous()) {
        if (!addPicks(extents[axis], strides[axis], [&](int64_t k) { return positions[k]; })) return false;
        continue;
      }
      Offsets<kFew / 4> places;
      if (!places.list(picked, stridesOf(index.broadcastTo(picked))) ||
          !addPicks(extents[axis], strides[axis], [&](int64_t k) { return positions[places.at[k]]; }))
        return false;
    }
    return true;
  }

  template <class Positions>
  bool addPicks(int64_t extent, int64_t stride, const Positions& positionAt) {
    for (int64_t k = 0, count = picks_.count; k < count; ++k) {
      const int64_t position = positionAt(k);
      if (position < -extent || position >= extent) return false;
      picks_.at[k] += (position < 0 ? position + extent : position) * stride;
    }
    return true;
  }

  Offsets<64> outer_;
  Offsets<kFew> picks_;
  Offsets<64> inner_;
};

// Calls `write(elements)`, if x may be written.
template <class Writer>
bool tryWrite(const NDArray& x, const Writer& write) {
  std::byte* elements = hostElements(x);
  if (elements == nullptr || x.isReadOnly() || x.isWeakScalar() || overlapsItself(x) ||
      !Coherence::beginUnlockedWrite(*x.dataBuffer()))
    return false;
  write(elements);
  Coherence::endUnlockedWrite(x);
  return true;
}

std::byte* elementAt(const NDArray& x, List<int64_t> coordinates) {
  std::byte* first = std::cmp_equal(coordinates.size(), x.rankOf()) && isUnheard() ? hostElements(x) : nullptr;
  if (first == nullptr) return nullptr;
  int64_t offset = 0;
  for (int axis = 0; const int64_t position : coordinates) {
    const int64_t extent = extentsOf(x)[axis];
    if (position < -extent || position >= extent) return nullptr;
    offset += (position < 0 ? position + extent : position) * stridesOf(x)[axis++];
  }
  return first + offset * rowOf(x.dataType()).size;
}

// Returns the bytes of an array that one thread should copy as they are, or else none. Other bytes than 0 and 1 in an
// array of bools are left to the op.
std::span<const std::byte> bytesToCopy(const NDArray& x) {
  constexpr int64_t kMostBytes = 128 << 10;
  const std::byte* first = hostElements(x);
  const int64_t bytes = x.lengthOf() * rowOf(x.dataType()).size;
  if (first == nullptr || bytes > kMostBytes || x.dataType() == DataType::BOOL || !x.isContiguous() || !isUnheard() ||
      !LaunchContext::current().isCpu())
    return {};
  return {first, static_cast<size_t>(bytes)};
}

std::optional<NDArray> newArrayOf(std::span<const std::byte> bytes, ShapeInfo&& info) {
  std::optional<NDArray> copy(std::in_place, DataBuffer::create(std::ssize(bytes)), std::move(info));
  std::memcpy(Coherence::address(LaunchContext::cpu(), *copy), bytes.data(), bytes.size());
  return copy;
}

// Returns a number's bits in another dtype, if that holds it.
std::optional<uint64_t> bitsAs(DataType target, DataType type, const void* number) {
  const FloatEnvironment environment;
  uint64_t bits = 0;
  if (std::cmp_greater(rowOf(target).size, sizeof bits)) return {};
  return convertIfItFits(type, number, target, &bits) ? std::optional(bits) : std::nullopt;
}

}  // namespace

std::optional<NDArray> tryGetFew(const NDArray& x, int axis, List<const NDArray*> indices) {
  Places places;
  const std::byte* from = hostElements(x);
  if (from == nullptr || !places.find(x, axis, indices)) return {};
  NDArray result = NDArrayFactory::empty(places.shape, x.dataType());
  // Taking the address allocates the memory.
  Coherence::address(LaunchContext::cpu(), result);
  tryWrite(result, [&](std::byte* to) {
    TND_BUILD_SINGLE_SELECTOR(bitsTypeOf(x.dataType()), places.template copy, (from, to), TND_BITS_TYPES);
  });
  return result;
}

bool tryFillFew(const NDArray& x, int axis, List<const NDArray*> indices, const NDArray& value) {
  Places places;
  const std::byte* number = hostElements(value);
  if (value.rankOf() != 0 || number == nullptr || !places.find(x, axis, indices)) return false;
  const std::optional<uint64_t> bits = bitsAs(x.dataType(), value.dataType(), number);
  return bits && tryWrite(x, [&](std::byte* to) {
           TND_BUILD_SINGLE_SELECTOR(bitsTypeOf(x.dataType()), places.template fill, (to, *bits), TND_BITS_TYPES);
         });
}

bool tryCopyFew(const NDArray& from, const NDArray& to) {
  const std::span<const std::byte> bytes = bytesToCopy(from);
  if (bytes.empty() || from.dataType() != to.dataType() || !sameValues(extentsOf(from), extentsOf(to)) ||
      !to.isContiguous())
    return false;
  return tryWrite(to, [&](std::byte* target) { std::memmove(target, bytes.data(), bytes.size()); });
}

std::optional<NDArray> tryDupFew(const NDArray& x, char order) {
  const std::span<const std::byte> bytes = order == 'c' ? bytesToCopy(x) : std::span<const std::byte>();
  if (bytes.empty()) return {};
  return newArrayOf(bytes, ShapeInfo(x.dataType(), x.shape()));
}

std::optional<NDArray> tryGetElement(const NDArray& x, List<int64_t> coordinates) {
  const std::byte* element = elementAt(x, coordinates);
  if (element == nullptr) return {};
  return newArrayOf({element, static_cast<size_t>(rowOf(x.dataType()).size)}, ShapeInfo(x.dataType(), {}));
}

bool tryPutNumber(const NDArray& x, List<int64_t> coordinates, DataType type, const void* number) {
  std::byte* element = elementAt(x, coordinates);
  const std::optional<uint64_t> bits = element != nullptr ? bitsAs(x.dataType(), type, number) : std::nullopt;
  return bits && tryWrite(x, [&](std::byte* /*first*/) { std::memcpy(element, &*bits, rowOf(x.dataType()).size); });
}

}  // namespace tandem::internal
