#include <tandem/array/NDArray.h>

#include <cstring>
#include <utility>

#include "array/Coherence.h"
#include "array/MemoryListener.h"
#include "array/fail.h"
#include "array/layout.h"
#include "array/overlap.h"
#include "array/typeTable.h"

namespace tandem {

using internal::Coherence;
using internal::fail;
using internal::rowOf;

namespace {

// The buffer of default arrays. The pointers to it own nothing, so making one costs no atomic operation.
std::shared_ptr<DataBuffer> noBuffer() noexcept {
  static const auto* const owner =
      new std::shared_ptr(DataBuffer::create(0));  // NOLINT(bugprone-unhandled-exception-at-new)
  return {std::shared_ptr<void>(), owner->get()};
}

// Made at load time, so that it never shows as a change in the count of live buffers.
[[maybe_unused]] const bool noBufferExists = noBuffer() != nullptr;

// Copying this is faster than clearing a new one. `used` keeps it a copy.
[[gnu::used]] constinit ShapeInfo noInfo;

int64_t checkedIndex(int64_t index, int64_t extent, const NDArray& array) {
  if (index < -extent || index >= extent) {
    fail(Status::BAD_INPUT, "index ", index, " is out of range for ", extent, " elements, in an array of shape ",
         array.shape());
  }
  return index < 0 ? index + extent : index;
}

}  // namespace

NDArray::NDArray() noexcept : buffer_(noBuffer()) {}

NDArray::NDArray(std::shared_ptr<DataBuffer> buffer, ShapeInfo shapeInfo, int64_t offset)
    : buffer_(std::move(buffer)), offset_(offset), info_(std::move(shapeInfo)) {
  if (!buffer_) fail(Status::BAD_INPUT, "an array cannot have a null buffer");
  readOnly_ = buffer_->isReadOnly();
  const int size = rowOf(dataType()).size;
  const int64_t capacity = buffer_->bytes() >> __builtin_ctz(size);
  const internal::Reach reach =
      isEmpty() ? internal::Reach{0, -1} : internal::reachOf(info_.extents(), info_.strides());
  if (offset < -reach.lowest || offset > capacity - 1 - reach.highest) {
    fail(Status::BAD_SHAPE, dataType(), " ", shape(), " with strides ", strides(), " at offset ", offset,
         " does not fit in a buffer of ", buffer_->bytes(), " bytes");
  }
  if ((reinterpret_cast<uintptr_t>(Coherence::hostAddress(*buffer_)) & (size - 1)) != 0) {
    fail(Status::BAD_INPUT, "the memory is not aligned to the ", size, " bytes of ", dataType());
  }
}

NDArray::NDArray(NDArray&& other) noexcept
    : buffer_(std::exchange(other.buffer_, noBuffer())),
      offset_(std::exchange(other.offset_, 0)),
      info_(std::move(other.info_)),
      readOnly_(std::exchange(other.readOnly_, false)),
      weak_(std::exchange(other.weak_, false)) {
  other.info_ = noInfo;
}

NDArray& NDArray::operator=(NDArray&& other) & noexcept {
  if (this == &other) return *this;
  buffer_ = std::exchange(other.buffer_, noBuffer());
  offset_ = std::exchange(other.offset_, 0);
  info_ = std::move(other.info_);
  other.info_ = noInfo;
  readOnly_ = std::exchange(other.readOnly_, false);
  weak_ = std::exchange(other.weak_, false);
  return *this;
}

NDArray NDArray::weakScalar(DataType type, const void* value) {
  DataType widest = internal::isInexact(type) ? internal::doubleTypeOf(type)
                    : type == DataType::BOOL  ? type
                                              : DataType::INT64;
  if (type == DataType::UINT64) {
    uint64_t magnitude = 0;
    internal::convertElement(type, value, type, &magnitude);
    if (magnitude > INT64_MAX) widest = type;
  }
  NDArray scalar(DataBuffer::create(rowOf(widest).size), ShapeInfo(widest, {}));
  internal::convertElement(type, value, widest, scalar.newMemory());
  scalar.weak_ = true;
  return scalar;
}

bool NDArray::isContiguous(char order) const {
  if (order != 'c' && order != 'f') fail(Status::BAD_PARAMS, "order must be 'c' or 'f', not code ", int{order});
  if (order == ordering() && shape::elementWiseStride(shapeInfo()) == 1) return true;
  return isEmpty() || internal::uniformStride(info_.extents(), info_.strides(), order) == 1;
}

void* NDArray::newMemory() const { return buffer_->primary(); }

void NDArray::requireType(DataType type) const {
  if (type != dataType()) fail(Status::BAD_DATA_TYPE, "the array holds ", dataType(), ", not ", type);
}

void NDArray::requireDense(bool forWriting) const {
  if (!isContiguous()) fail(Status::BAD_SHAPE, "span: the array is not C-contiguous: take dup('c') first");
  if (forWriting && isReadOnly()) fail(Status::BAD_OUTPUT, "span: the array is read-only, so its elements are const");
}

NDArray::operator bool() const {
  if (lengthOf() != 1)
    fail(Status::BAD_SHAPE, "an array of shape ", shape(),
         " is neither true nor false: use all(), any() or equalsTo()");
  return e<bool>();
}

int64_t NDArray::offsetOf(List<int64_t> indices) const {
  int64_t coords[kMaxRank];
  if (indices.empty()) {
    if (lengthOf() != 1) fail(Status::BAD_SHAPE, "an array of shape ", shape(), " is not one element");
    return 0;
  }
  if (indices.size() == 1) {
    shape::index2coords(checkedIndex(indices[0], lengthOf(), *this), rankOf(), info_.extents().data(), coords);
  } else if (std::cmp_equal(indices.size(), rankOf())) {
    for (int axis = 0; axis < rankOf(); ++axis)
      coords[axis] = checkedIndex(indices[axis], info_.extents()[axis], *this);
  } else {
    fail(Status::BAD_RANK, indices.size(), " indices do not address an array of shape ", shape());
  }
  return shape::coords2index(rankOf(), info_.strides().data(), coords);
}

NDArray NDArray::elementAt(List<int64_t> indices) const {
  return view(ShapeInfo(dataType(), {}), offset_ + offsetOf(indices));
}

void NDArray::readElement(List<int64_t> indices, DataType type, void* value) const {
  const auto read = [&](const std::byte* element) {
    if (!internal::convertIfItFits(dataType(), element, type, value)) internal::failToFit(dataType(), element, type);
  };
  if (internal::MemoryListener* listener = internal::memoryListener()) listener->onUse({}, {this});
  if (const std::byte* memory = Coherence::hostOnlyAddress(*buffer_))
    return read(memory + (offset_ + offsetOf(indices)) * rowOf(dataType()).size);
  const NDArray element = elementAt(indices);
  const NDArray* const reads[] = {&element};
  Coherence use(LaunchContext::cpu(), {}, reads);
  read(Coherence::address(LaunchContext::cpu(), element));
  use.commit();
}

void NDArray::writeElement(List<int64_t> indices, DataType type, const void* value) const {
  const NDArray element = elementAt(indices);
  if (internal::overlapsItself(*this))
    fail(Status::BAD_OUTPUT, "the array overlaps itself: it has shape ", shape(), " and strides ", strides());
  uint64_t bits[2] = {};
  if (!internal::convertIfItFits(type, value, dataType(), bits)) internal::failToFit(type, value, dataType());
  const NDArray* const writes[] = {&element};
  Coherence use(LaunchContext::cpu(), writes, {});
  std::memcpy(Coherence::address(LaunchContext::cpu(), element), bits, rowOf(dataType()).size);
  use.commit();
}

}  // namespace tandem
