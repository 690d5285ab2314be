#pragma once

#include <cstdint>
#include <memory>

#include "DataType.h"
#include "List.h"
#include "shape.h"

namespace tandem {

/// Owns a valid shapeInfo. Up to rank 6 the words are inside the object. Making one throws BAD_SHAPE for a negative
/// extent or a span of more than 2^60 bytes.
class TND_API ShapeInfo {
 public:
  /// Describes float32 [0].
  ShapeInfo() = default;
  /// Describes a dense layout in order 'c' or 'f'.
  ShapeInfo(DataType type, const Shape& extents, char order = 'c');
  /// Returns any layout, with strides in elements. `order` is kept where the strides leave it open.
  static ShapeInfo strided(DataType type, const Shape& extents, const Shape& strides, char order = 'c');
  /// Returns a copy of words that came from outside, and throws if they are malformed. ND4J's four-word form of rank 0
  /// is accepted.
  static ShapeInfo parse(List<int64_t> words);

  /// Returns the flattened descriptor that shape.h reads.
  const int64_t* words() const { return spilled_ ? spilled_.get() : inline_; }
  /// Returns the number of axes.
  int rank() const { return shape::rank(words()); }
  /// Returns the number of elements.
  int64_t length() const { return length_; }
  /// Returns the type of the elements.
  DataType dataType() const { return type_; }
  /// Each returns a list that is valid while this object is. Strides count elements.
  List<int64_t> extents() const { return std::span(shape::shapeOf(words()), rank()); }
  List<int64_t> strides() const { return std::span(shape::stride(words()), rank()); }

 private:
  static constexpr int kInlineWords = 16;

  void fill(DataType type, const Shape& extents, const Shape& strides, char order, int64_t step);

  int64_t inline_[kInlineWords] = {1, 0, 1, 8192 + 8, 1, 'c'};
  std::shared_ptr<int64_t[]> spilled_;
  int64_t length_ = 0;
  DataType type_ = DataType::FLOAT32;
};

}  // namespace tandem
