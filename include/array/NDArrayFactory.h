#pragma once

#include <algorithm>
#include <vector>

#include "NDArray.h"

namespace tandem {

/// Makes new arrays. `order` is the memory order, 'c' or 'f'. Each function throws BAD_SHAPE for a negative extent or
/// more than 2^60 bytes, and OUT_OF_MEMORY if it cannot allocate.
class TND_API NDArrayFactory {
 public:
  NDArrayFactory() = delete;

  /// Returns an array of `values`, which are listed in C order: `create<double>({2}, {1.0, 2.0})`. Throws BAD_SHAPE if
  /// their count does not match.
  template <Element T>
  static NDArray create(const Shape& extents, const std::vector<T>& values) {
    NDArray array = forValues(extents, dataTypeOf<T>, values.size());
    std::copy(values.begin(), values.end(), static_cast<T*>(array.newMemory()));
    return array;
  }

  /// The same from any sized range, such as a std::array, a std::span or a view. Without extents it is a vector.
  template <std::ranges::sized_range Range, Element T = std::ranges::range_value_t<Range>>
  static NDArray fromRange(const Shape& extents, Range&& values) {
    NDArray array = forValues(extents, dataTypeOf<T>, std::ranges::size(values));
    std::ranges::copy(values, static_cast<T*>(array.newMemory()));
    return array;
  }
  template <std::ranges::sized_range Range>
  static NDArray fromRange(Range&& values) {
    return fromRange({std::ranges::ssize(values)}, values);
  }

  /// Returns a 0-d array. Unlike a weak scalar, it has a dtype of its own.
  template <Element T>
  static NDArray scalar(T value) {
    return full(Shape(), value);
  }

  /// Returns an array of dtype T in which every element is `value`.
  template <Element T>
  static NDArray full(const Shape& extents, T value, char order = 'c') {
    NDArray array = empty(extents, dataTypeOf<T>, order);
    std::fill_n(static_cast<T*>(array.newMemory()), array.lengthOf(), value);
    return array;
  }

  /// Returns an array of zeros.
  static NDArray zeros(const Shape& extents, DataType type = DataType::FLOAT32, char order = 'c');
  /// Returns an array of ones.
  static NDArray ones(const Shape& extents, DataType type = DataType::FLOAT32, char order = 'c');
  /// Returns an array with unspecified elements. Its memory is allocated where and when it is first used.
  static NDArray empty(const Shape& extents, DataType type = DataType::FLOAT32, char order = 'c');

  /// Returns a C-ordered array on the caller's memory, which must outlive it. It is read-only if T is const. Throws
  /// BAD_INPUT if the memory is null or misaligned.
  template <class T>
    requires Element<std::remove_const_t<T>>
  static NDArray wrap(T* data, const Shape& extents) {
    using Mutable = std::remove_const_t<T>;
    const ShapeInfo info(dataTypeOf<Mutable>, extents);
    return {DataBuffer::wrap(const_cast<Mutable*>(data), info.length() * int64_t{sizeof(T)}, std::is_const_v<T>), info};
  }
  /// The same for a span, which must have exactly that many elements.
  template <class T, size_t kExtent>
  static NDArray wrap(std::span<T, kExtent> data, const Shape& extents) {
    checkCount(extents, data.size());
    return wrap(data.data(), extents);
  }

 private:
  static void checkCount(const Shape& extents, size_t valueCount);
  static NDArray forValues(const Shape& extents, DataType type, size_t valueCount);
};

}  // namespace tandem
