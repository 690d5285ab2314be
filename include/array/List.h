#pragma once

#include <initializer_list>
#include <span>

namespace tandem {

/// A parameter that takes a braced list, a vector, an array or a span without copying it. Like a span, it must not
/// outlive what it was made from.
template <class T>
class List : public std::span<const T> {
 public:
  constexpr List() = default;
  constexpr List(std::initializer_list<T> items) : std::span<const T>(items.begin(), items.size()) {}
  template <class Range>
    requires std::is_constructible_v<std::span<const T>, const Range&>
  constexpr List(const Range& items) : std::span<const T>(items) {}
};

}  // namespace tandem
