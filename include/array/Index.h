#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

namespace tandem {

/// Python's `start:stop:step`. `Slice{}` is a whole axis, and `Slice{.step = -1}` reverses one.
struct Slice {
  std::optional<int64_t> start{};
  std::optional<int64_t> stop{};
  int64_t step = 1;
};

/// One entry of NDArray::slice: a position, a Slice, `Index::newAxis()` or `Index::ellipsis()`.
class Index {
 public:
  template <std::integral T>
  Index(T position) : kind_(Kind::POSITION), position_(std::in_range<int64_t>(position) ? position : INT64_MAX) {}
  Index(const Slice& slice) : kind_(Kind::SLICE), slice_(slice) {}

  /// Returns NumPy's `None`, which inserts an axis of extent 1.
  static Index newAxis() { return Index(Kind::NEW_AXIS); }
  /// Returns NumPy's `...`, which stands for all the axes that are not named.
  static Index ellipsis() { return Index(Kind::ELLIPSIS); }

 private:
  friend class NDArray;
  enum class Kind : uint8_t { POSITION, SLICE, NEW_AXIS, ELLIPSIS };

  explicit Index(Kind kind) : kind_(kind) {}

  Kind kind_;
  int64_t position_ = 0;
  Slice slice_;
};

}  // namespace tandem
