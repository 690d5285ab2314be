#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "platform.h"

namespace tandem {

class NDArray;

namespace internal {
class Selection;
}

/// Python's `start:stop:step`. `Slice{}` is a whole axis, and `Slice{.step = -1}` reverses one.
struct Slice {
  std::optional<int64_t> start{};
  std::optional<int64_t> stop{};
  int64_t step = 1;
};

/// One entry of what NumPy has between brackets: a position, a Slice, `Index::newAxis()`, `Index::ellipsis()`, an array
/// of integers or a mask of bools.
class TND_API Index {
 public:
  template <std::integral T>
  Index(T position) : kind_(Kind::POSITION), position_(std::in_range<int64_t>(position) ? position : INT64_MAX) {}
  Index(const Slice& slice) : kind_(Kind::SLICE), slice_(slice) {}
  Index(const NDArray& array);

  /// Returns NumPy's `None`, which inserts an axis of extent 1.
  static Index newAxis() { return Index(Kind::NEW_AXIS); }
  /// Returns NumPy's `...`, which stands for all the axes that are not named.
  static Index ellipsis() { return Index(Kind::ELLIPSIS); }

  /// Returns the entries of a text in Python's notation, such as "1:3, ::-1, None, [0, 2], ...". Each `?` in it stands
  /// for the next of the arrays. Throws BAD_PARAMS, naming the entry that it cannot read.
  static std::vector<Index> parse(std::string_view text);
  static std::vector<Index> parse(std::string_view text, const std::vector<NDArray>& arrays);

 private:
  friend class NDArray;
  friend class internal::Selection;
  enum class Kind : uint8_t { POSITION, SLICE, NEW_AXIS, ELLIPSIS, ARRAY };

  explicit Index(Kind kind) : kind_(kind) {}

  Kind kind_;
  int64_t position_ = 0;
  Slice slice_;
  std::shared_ptr<const NDArray> array_;
};

}  // namespace tandem
