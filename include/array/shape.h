#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <vector>

#include "DataType.h"
#include "List.h"
#include "platform.h"

namespace tandem {

inline constexpr int kMaxRank = 32;

/// Up to kMaxRank extents, strides or axes, held by value. It reads like a std::vector. Making a longer one throws
/// BAD_RANK.
class TND_API Shape {
 public:
  Shape() {}  // NOLINT(modernize-use-equals-default): `Shape{}` must not zero the storage
  Shape(std::initializer_list<int64_t> values) : Shape(List<int64_t>(values)) {}
  Shape(const std::vector<int64_t>& values) : Shape(List<int64_t>(values)) {}
  Shape(List<int64_t> values) {
    for (const int64_t value : values) push_back(value);
  }
  Shape(const Shape& other) : Shape(List<int64_t>(other)) {}
  Shape& operator=(const Shape& other) {
    if (this == &other) return *this;
    size_ = other.size_;
    for (size_t i = 0; i < size_; ++i) values_[i] = other.values_[i];
    return *this;
  }

  size_t size() const { return size_; }
  const int64_t* data() const { return values_; }
  const int64_t* begin() const { return values_; }
  const int64_t* end() const { return values_ + size_; }
  int64_t* begin() { return values_; }
  int64_t* end() { return values_ + size_; }
  int64_t operator[](size_t axis) const { return values_[axis]; }
  int64_t& operator[](size_t axis) { return values_[axis]; }

  void push_back(int64_t value) {
    if (size_ == kMaxRank) failRank();
    values_[size_++] = value;
  }

  friend bool operator==(const Shape& a, const Shape& b) { return std::equal(a.begin(), a.end(), b.begin(), b.end()); }

 private:
  [[noreturn]] static void failRank();

  size_t size_ = 0;
  int64_t values_[kMaxRank];
};

/// Prints as `[2,3]`.
TND_API std::ostream& operator<<(std::ostream& stream, const Shape& shape);

/// Readers of a shapeInfo, the flattened descriptor of libnd4j: rank, extents, strides in elements, extras (the dtype),
/// element-wise stride and order. They trust the words; an NDArray's are always valid.
namespace shape {

/// Returns the number of axes.
TND_INLINE int rank(const int64_t* shapeInfo) { return static_cast<int>(shapeInfo[0]); }
/// Returns the number of words in a shapeInfo. Rank 0 has one unused extent and stride.
TND_INLINE int shapeInfoLength(int rank) { return 2 * (rank == 0 ? 1 : rank) + 4; }
/// Returns the address of the extents.
TND_INLINE const int64_t* shapeOf(const int64_t* shapeInfo) { return shapeInfo + 1; }
/// Returns the address of the strides.
TND_INLINE const int64_t* stride(const int64_t* shapeInfo) { return shapeInfo + 1 + rank(shapeInfo); }
/// Returns the word of flags that holds the dtype.
TND_INLINE int64_t extra(const int64_t* shapeInfo) { return shapeInfo[shapeInfoLength(rank(shapeInfo)) - 3]; }
/// Returns the stride between consecutive elements in the array's order, or 0 when there is no single positive one.
TND_INLINE int64_t elementWiseStride(const int64_t* shapeInfo) {
  return shapeInfo[shapeInfoLength(rank(shapeInfo)) - 2];
}
/// Returns 'c' or 'f'. It is a hint, as the strides decide.
TND_INLINE char order(const int64_t* shapeInfo) {
  return static_cast<char>(shapeInfo[shapeInfoLength(rank(shapeInfo)) - 1]);
}

/// Returns the number of elements.
TND_INLINE int64_t length(const int64_t* shapeInfo) {
  int64_t product = 1;
  for (int axis = 0; axis < rank(shapeInfo); ++axis) product *= shapeOf(shapeInfo)[axis];
  return product;
}

/// Returns whether there are no elements.
TND_INLINE bool isEmpty(const int64_t* shapeInfo) { return length(shapeInfo) == 0; }

/// Writes the coordinates of the element at `index` in C order.
TND_INLINE void index2coords(int64_t index, int rank, const int64_t* extents, int64_t* coords) {
  for (int axis = rank - 1; axis > 0; --axis) {
    coords[axis] = index % extents[axis];
    index /= extents[axis];
  }
  if (rank > 0) coords[0] = index;
}

/// Returns the distance in elements from element [0,...,0] to the one at `coords`.
TND_INLINE int64_t coords2index(int rank, const int64_t* strides, const int64_t* coords) {
  int64_t offset = 0;
  for (int axis = 0; axis < rank; ++axis) offset += coords[axis] * strides[axis];
  return offset;
}

/// Returns that distance for the element at `index` in C order. With `skippedAxis`, the index counts over the other
/// axes.
TND_INLINE int64_t offsetOf(int64_t index, int rank, const int64_t* extents, const int64_t* strides,
                            int skippedAxis = -1) {
  const int outermost = skippedAxis == 0 ? 1 : 0;
  int64_t offset = 0;
  for (int axis = rank - 1; axis > outermost; --axis) {
    if (axis == skippedAxis) continue;
    offset += index % extents[axis] * strides[axis];
    index /= extents[axis];
  }
  return outermost < rank ? offset + index * strides[outermost] : offset;
}

TND_INLINE int64_t offsetOf(int64_t index, const int64_t* shapeInfo) {
  return offsetOf(index, rank(shapeInfo), shapeOf(shapeInfo), stride(shapeInfo));
}

/// Returns the offset of the first element of a row. Rows run along `axis`, which counts from the end if it is
/// negative, and are numbered in C order. These are libnd4j's TAD offsets.
TND_INLINE int64_t rowOffset(int64_t row, const int64_t* shapeInfo, int axis = -1) {
  const int axes = rank(shapeInfo);
  return offsetOf(row, axes, shapeOf(shapeInfo), stride(shapeInfo), axis < 0 ? axis + axes : axis);
}

/// Coordinates for TND_INDEX2COORDS and TND_COORDS2INDEX that stay in a kernel's registers, where an array of kMaxRank
/// integers would be 256 bytes of local memory. They can be read and not written, and refer to the extents.
class Coords {
 public:
  TND_INLINE int64_t operator[](int axis) const {
    const int fromEnd = rank_ - 1 - axis;
    if (fromEnd < kKept) return fromEnd == 0 ? last_[0] : fromEnd == 1 ? last_[1] : last_[2];
    int64_t index = rest_;
    for (int later = rank_ - 1 - kKept; later > axis; --later) index /= extents_[later];
    return axis > 0 ? index % extents_[axis] : index;
  }

  TND_INLINE void set(int64_t index, int rank, const int64_t* extents) {
    rank_ = rank;
    extents_ = extents;
    for (int k = 0; k < kKept; ++k) {
      const int64_t next = rank - 1 - k > 0 ? index / extents[rank - 1 - k] : 0;
      last_[k] = rank - 1 - k > 0 ? index - next * extents[rank - 1 - k] : index;
      index = next;
    }
    rest_ = index;
  }

  /// Returns the offset over the first `rank` axes.
  TND_INLINE int64_t offset(int rank, const int64_t* strides) const {
    int64_t sum = 0;
    for (int k = 0; k < kKept; ++k) {
      if (const int axis = rank_ - 1 - k; axis >= 0 && axis < rank) sum += last_[k] * strides[axis];
    }
    int64_t index = rest_;
    int axes = rank_ - kKept;
    for (; axes > rank; --axes) index /= extents_[axes - 1];
    return sum + offsetOf(index, axes, extents_, strides);
  }

 private:
  // The coordinates of the last axes are kept, and the others are worked out from their own linear index.
  static constexpr int kKept = 3;

  int64_t last_[kKept];
  int64_t rest_;
  const int64_t* extents_;
  int rank_;
};

TND_INLINE void index2coords(int64_t index, int rank, const int64_t* extents, Coords& coords) {
  coords.set(index, rank, extents);
}

TND_INLINE int64_t coords2index(int rank, const int64_t* strides, const Coords& coords) {
  return coords.offset(rank, strides);
}

/// Returns the dtype. Throws BAD_DATA_TYPE if the flags name none that Tandem has.
TND_API DataType dataType(const int64_t* shapeInfo);

/// Returns the shape that `a` and `b` broadcast to. Throws BAD_SHAPE if they do not.
TND_API Shape broadcast(const Shape& a, const Shape& b);

/// Returns `axis` as a number from 0 to rank - 1, where a negative one counts from the end. Throws BAD_PARAMS if it is
/// out of range.
TND_API int normalizeAxis(int64_t axis, int rank);

}  // namespace shape
}  // namespace tandem

#define TND_INDEX2COORDS(index, rank, extents, coords) ::tandem::shape::index2coords(index, rank, extents, coords)
#define TND_COORDS2INDEX(rank, strides, coords, offset) \
  ((offset) = ::tandem::shape::coords2index(rank, strides, coords))
