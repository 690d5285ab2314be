#include <tandem/array/ShapeInfo.h>

#include <algorithm>

#include "array/fail.h"
#include "array/layout.h"
#include "array/typeTable.h"

namespace tandem {

using internal::fail;

namespace {

constexpr int64_t kEmptyBit = 8;
constexpr int64_t kKnownExtras = ((int64_t{1} << 25) - 1) | internal::rowOf(DataType::COMPLEX64).extras |
                                 internal::rowOf(DataType::COMPLEX128).extras;
// Sizes and spans in bytes stay below this, so that sums and small multiples of them cannot overflow.
constexpr int64_t kMaxBytes = int64_t{1} << 60;

DataType typeFromExtras(int64_t extras) {
  // Bits below the dtype's describe storage (dense, empty), which the extents and strides already tell.
  const int64_t bits = extras & kKnownExtras & ~int64_t{0xff};
  for (const internal::TypeRow& row : internal::kTypeTable) {
    if (row.extras == bits) return row.type;
  }
  fail(Status::BAD_DATA_TYPE, "shapeInfo: extras ", extras, " name no supported dtype");
}

// As in NumPy, an empty array is refused too if its other extents overflow.
int64_t checkedLength(DataType type, const Shape& extents) {
  int64_t bytes = internal::rowOf(type).size;
  int64_t length = 1;
  for (const int64_t extent : extents) {
    if (extent < 0) fail(Status::BAD_SHAPE, "shape ", extents, " has a negative extent");
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes) || bytes > kMaxBytes) {
      fail(Status::BAD_SHAPE, "the size of ", type, " ", extents, " overflows the limit of 2^60 bytes");
    }
    length *= extent;
  }
  return length;
}

void checkOrder(char order) {
  if (order != 'c' && order != 'f') fail(Status::BAD_PARAMS, "order must be 'c' or 'f', not code ", int{order});
}

void checkSpan(DataType type, const Shape& extents, const Shape& strides) {
  int64_t room = kMaxBytes / internal::rowOf(type).size;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    int64_t span = 0;
    if (strides[axis] < -kMaxBytes || strides[axis] > kMaxBytes ||
        __builtin_mul_overflow(std::max<int64_t>(extents[axis] - 1, 0), std::abs(strides[axis]), &span) ||
        span > room) {
      fail(Status::BAD_SHAPE, "strides ", strides, " of shape ", extents, " overflow the limit of 2^60 bytes");
    }
    room -= span;
  }
}

}  // namespace

DataType shape::dataType(const int64_t* shapeInfo) { return typeFromExtras(extra(shapeInfo)); }

ShapeInfo::ShapeInfo(DataType type, const Shape& extents, char order) : length_(checkedLength(type, extents)) {
  checkOrder(order);
  Shape strides = extents;
  int64_t step = 1;
  for (size_t i = 0; i < extents.size(); ++i) {
    const size_t axis = order == 'f' ? i : extents.size() - 1 - i;
    strides[axis] = step;
    step *= std::max<int64_t>(extents[axis], 1);
  }
  fill(type, extents, strides, order, 1);
}

ShapeInfo ShapeInfo::strided(DataType type, const Shape& extents, const Shape& strides, char order) {
  checkOrder(order);
  if (extents.size() != strides.size()) fail(Status::BAD_RANK, "shape ", extents, " cannot have strides ", strides);
  ShapeInfo info;
  info.length_ = checkedLength(type, extents);
  checkSpan(type, extents, strides);
  int64_t step = internal::uniformStride(extents, strides, order);
  if (step == 0) {
    const char other = order == 'c' ? 'f' : 'c';
    step = internal::uniformStride(extents, strides, other);
    if (step != 0) order = other;
  }
  info.fill(type, extents, strides, order, step);
  return info;
}

ShapeInfo ShapeInfo::parse(List<int64_t> words) {
  if (words.empty()) fail(Status::BAD_SHAPE, "shapeInfo: there are no words");
  if (words[0] < 0 || words[0] > kMaxRank)
    fail(Status::BAD_RANK, "shapeInfo: rank ", words[0], " is not in 0..", kMaxRank);
  const auto rank = static_cast<int>(words[0]);
  const size_t expected = shape::shapeInfoLength(rank);
  if (words.size() != expected && (rank != 0 || words.size() != 4)) {
    fail(Status::BAD_SHAPE, "shapeInfo: rank ", rank, " takes ", expected, " words, not ", words.size());
  }
  const int64_t extras = words[words.size() - 3];
  const int64_t order = words.back();
  if (order != 'c' && order != 'f') fail(Status::BAD_PARAMS, "shapeInfo: order must be 99 or 102, not ", order);
  // ND4J writes an empty array without a shape as rank 0 with the empty bit.
  if (rank == 0 && (extras & kEmptyBit) != 0) return {typeFromExtras(extras), {0}};
  const Shape extents(List<int64_t>(words.subspan(1, rank)));
  const Shape strides(List<int64_t>(words.subspan(1 + rank, rank)));
  return strided(typeFromExtras(extras), extents, strides, static_cast<char>(order));
}

void ShapeInfo::fill(DataType type, const Shape& extents, const Shape& strides, char order, int64_t step) {
  const auto rank = static_cast<int>(extents.size());
  const int count = shape::shapeInfoLength(rank);
  if (count > kInlineWords) spilled_ = std::make_shared<int64_t[]>(count);
  int64_t* words = spilled_ ? spilled_.get() : inline_;
  words[0] = rank;
  for (int axis = 0; axis < rank; ++axis) {
    words[1 + axis] = extents[axis];
    words[1 + rank + axis] = strides[axis];
  }
  words[count - 3] = internal::rowOf(type).extras + (length_ == 0 ? kEmptyBit : 0);
  words[count - 2] = step;
  words[count - 1] = rank == 0 ? 'c' : order;
  type_ = type;
}

}  // namespace tandem
