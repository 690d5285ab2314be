#pragma once

#include <cstdint>
#include <memory>

#include "DataType.h"
#include "List.h"
#include "shape.h"

namespace tandem {

/// Owns a valid shapeInfo. Up to rank 6 the words are inside the object.
class TND_API ShapeInfo {
 public:
  /// float32 [0].
  ShapeInfo() = default;
  /// A dense layout in order 'c' or 'f'.
  ShapeInfo(DataType type, const Shape& extents, char order = 'c');
  /// Any layout, with strides in elements. `order` is kept where the strides leave it open.
  static ShapeInfo strided(DataType type, const Shape& extents, const Shape& strides, char order = 'c');
  /// Checks and copies words that came from outside. ND4J's four-word form of rank 0 is accepted.
  static ShapeInfo parse(List<int64_t> words);

  const int64_t* words() const { return spilled_ ? spilled_.get() : inline_; }
  int rank() const { return shape::rank(words()); }
  int64_t length() const { return length_; }
  DataType dataType() const { return type_; }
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
