// Nests of arrays: an array, a number, or a vector, std::array, pair or tuple of nests. Transforms of functions take
// them apart into flat lists, and put them together again.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "../array/NDArray.h"

namespace tandem {

using Arrays = std::vector<NDArray>;

namespace detail {

/// The length of each vector in a nest, in the order in which they are met.
using Form = std::vector<int64_t>;

template <class T>
inline constexpr bool kIsVector = false;
template <class T>
inline constexpr bool kIsVector<std::vector<T>> = true;

template <class T>
struct Tree {
  static_assert(std::is_convertible_v<T, NDArray>,
                "pass arrays, numbers, and vectors, arrays, pairs and tuples of them");
  using Type = NDArray;
};
/// A nest's type, with an array in place of each number.
template <class T>
using TreeOf = typename Tree<std::decay_t<T>>::Type;

template <class T>
struct Tree<std::vector<T>> {
  using Type = std::vector<TreeOf<T>>;
};
template <class T, size_t kCount>
struct Tree<std::array<T, kCount>> {
  using Type = std::array<TreeOf<T>, kCount>;
};
template <class First, class Second>
struct Tree<std::pair<First, Second>> {
  using Type = std::pair<TreeOf<First>, TreeOf<Second>>;
};
template <class... Parts>
struct Tree<std::tuple<Parts...>> {
  using Type = std::tuple<TreeOf<Parts>...>;
};

struct Flat {
  template <class... Nests>
  explicit Flat(const Nests&... nests) {
    (add(nests), ...);
  }

  template <class T>
  void add(const T& nest) {
    if constexpr (std::is_same_v<TreeOf<T>, NDArray>) {
      arrays.emplace_back(nest);
    } else if constexpr (kIsVector<T>) {
      form.push_back(std::ssize(nest));
      for (const auto& part : nest) add(part);
    } else {
      std::apply([&](const auto&... parts) { (add(parts), ...); }, nest);
    }
  }

  Arrays arrays;
  Form form;
};

template <class T>
void refill(T& nest, const NDArray*& array, const int64_t*& length) {
  if constexpr (std::is_same_v<T, NDArray>) {
    nest = *array++;
  } else if constexpr (kIsVector<T>) {
    nest.resize(*length++);
    for (auto& part : nest) refill(part, array, length);
  } else {
    std::apply([&](auto&... parts) { (refill(parts, array, length), ...); }, nest);
  }
}

template <class T>
T rebuilt(List<NDArray> arrays, const Form& form) {
  static_assert(std::is_same_v<T, TreeOf<T>>, "return arrays, or vectors, arrays, pairs and tuples of them");
  T nest;
  const NDArray* array = arrays.data();
  const int64_t* length = form.data();
  refill(nest, array, length);
  return nest;
}

template <class Function, class Arguments>
Flat flatResultOf(Function& function, Arguments& arguments) {
  if constexpr (std::is_void_v<decltype(std::apply(function, arguments))>) {
    std::apply(function, arguments);
    return Flat();
  } else {
    return Flat(std::apply(function, arguments));
  }
}

}  // namespace detail
}  // namespace tandem
