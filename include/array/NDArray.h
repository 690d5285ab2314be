#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "DataBuffer.h"
#include "DataType.h"
#include "Error.h"
#include "Index.h"
#include "LaunchContext.h"
#include "List.h"
#include "PrintOptions.h"
#include "ShapeInfo.h"
#include "shape.h"

namespace tandem {

/// An N-dimensional array: a shared DataBuffer, an element offset and a shapeInfo. Copies and views share the buffer,
/// so `const` protects the handle and not the elements; dup() copies the data.
class TND_API NDArray {
 public:
  /// Makes an empty float32 array of shape [0]. An array that was moved from is one too.
  NDArray() noexcept;
  /// Makes a view of `buffer` whose element [0,...,0] is `offset` elements in. Throws BAD_SHAPE if an element would lie
  /// outside the buffer, and BAD_INPUT if the buffer is null or misaligned.
  NDArray(std::shared_ptr<DataBuffer> buffer, ShapeInfo shapeInfo, int64_t offset = 0);
  /// Makes a weak scalar: like a literal in NumPy, it takes the dtype of the arrays that it is combined with.
  template <class T>
    requires(Element<T> && std::is_arithmetic_v<T>) || ComplexNumber<T>
  NDArray(T value) : NDArray(weakScalar(dataTypeOf<T>, &value)) {}

  NDArray(const NDArray&) = default;
  NDArray(NDArray&& other) noexcept;
  // Only variables can be rebound: `a.slice(...) = b` would write nothing. Use assign().
  NDArray& operator=(const NDArray&) & = default;
  NDArray& operator=(NDArray&& other) & noexcept;
  // `x = 5.0` would turn a matrix into a scalar. Fill it with assign(), or rebind it to `NDArray(5.0)`.
  template <class T>
    requires std::is_arithmetic_v<T> || ComplexNumber<T>
  NDArray& operator=(T) = delete;
  ~NDArray() = default;

  // Description

  /// Returns the flattened descriptor that shape.h reads. It is valid while this handle is unchanged.
  const int64_t* shapeInfo() const { return info_.words(); }
  /// Returns the object that owns that descriptor.
  const ShapeInfo& info() const { return info_; }
  /// Returns the number of axes.
  int rankOf() const { return info_.rank(); }
  /// Returns the number of elements.
  int64_t lengthOf() const { return info_.length(); }
  /// Returns the extent of each axis.
  Shape shape() const { return info_.extents(); }
  /// Returns the stride of each axis, in elements.
  Shape strides() const { return info_.strides(); }
  /// Each returns that of one axis, where a negative axis counts from the end. It throws BAD_PARAMS if there is no such
  /// axis.
  int64_t sizeAt(int64_t axis) const { return info_.extents()[shape::normalizeAxis(axis, rankOf())]; }
  int64_t strideAt(int64_t axis) const { return info_.strides()[shape::normalizeAxis(axis, rankOf())]; }
  /// Returns the type of the elements.
  DataType dataType() const { return info_.dataType(); }
  /// Returns 'c' or 'f'. It is a hint, as the strides decide the layout.
  char ordering() const { return shape::order(shapeInfo()); }
  /// Returns whether there are no elements.
  bool isEmpty() const { return lengthOf() == 0; }
  /// Returns whether the extents are the same.
  bool isSameShape(const NDArray& other) const { return shape() == other.shape(); }
  /// Returns whether the elements are dense in order 'c' or 'f'. Throws BAD_PARAMS for any other order.
  bool isContiguous(char order = 'c') const;
  /// Returns whether writing through this view throws.
  bool isReadOnly() const { return readOnly_; }
  /// Returns whether this was made from a plain number. A scalar stops being weak when it is written.
  bool isWeakScalar() const { return weak_ && buffer_->writeCount() == 0; }
  /// Returns the storage that this array shares with its copies and views.
  const std::shared_ptr<DataBuffer>& dataBuffer() const { return buffer_; }
  /// Returns the distance in elements from the buffer's start to element [0,...,0].
  int64_t offset() const { return offset_; }

  // Elements. One index counts elements in C order, and several are coordinates. Negative ones count from the end.

  /// Returns an element as a T. With no index, the array must have exactly one element. Throws if an index is out of
  /// range, if T is an integer type that cannot hold the value, or if the array is complex and T is a real number.
  template <Element T, std::integral... Indices>
  T e(Indices... indices) const {
    const std::array<int64_t, sizeof...(indices)> positions{Index(indices).position_...};
    return e<T>(positions);
  }
  template <Element T>
  T e(List<int64_t> indices) const {
    T value;
    readElement(indices, dataTypeOf<T>, &value);
    return value;
  }

  /// Writes an element: `a.p(row, column, value)`, or `a.p(indices, value)`. Throws if an index is out of range, the
  /// array is read-only, or its dtype is an integer that cannot hold the value.
  template <Element T>
  void p(List<int64_t> indices, T value) const {
    writeElement(indices, dataTypeOf<T>, &value);
  }
  template <Element... IndicesThenValue>
    requires(sizeof...(IndicesThenValue) > 0)
  void p(IndicesThenValue... arguments) const {
    constexpr size_t kIndices = sizeof...(arguments) - 1;
    const std::tuple all(arguments...);
    auto value = std::get<kIndices>(all);
    [&]<size_t... kAt>(std::index_sequence<kAt...>) {
      writeElement({Index(std::get<kAt>(all)).position_...}, dataTypeOf<decltype(value)>, &value);
    }(std::make_index_sequence<kIndices>());
  }

  /// Returns all the elements in C order, converted to T. Throws as e() does for a value that does not fit.
  template <Element T>
  std::vector<T> toVector() const {
    const NDArray dense = denseAs(dataTypeOf<T>);
    std::vector<T> values;
    values.reserve(lengthOf());
    preparePrimaryUse({}, {&dense});
    const T* first = dense.bufferAsT<T>();
    values.assign(first, first + lengthOf());
    registerPrimaryUse({}, {&dense});
    return values;
  }

  /// Returns the elements of a C-contiguous array, with no copy. They are valid as buffer() is. Throws for another
  /// dtype or layout, and for a read-only array unless T is const.
  template <class T>
    requires Element<std::remove_const_t<T>>
  std::span<T> span() const {
    requireDense(!std::is_const_v<T>);
    return {bufferAsT<std::remove_const_t<T>>(), static_cast<size_t>(lengthOf())};
  }

  /// Returns whether the one element is not zero. Throws BAD_SHAPE for any other length, so that `if (x == y)` never
  /// guesses: use equalsTo(), all() or any().
  explicit operator bool() const;

  /// Returns the text that NumPy's `print` would write.
  std::string toString(const PrintOptions& options = printOptions()) const;

  // Indexing by NumPy's rules, with any kind of Index. Each throws for a position out of range, a mask that does not
  // fit, or too many indices.

  /// Returns `a[1, rows, ::2]` for `a.get({1, rows, Slice{.step = 2}})`. It is a view unless an index is an array.
  NDArray get(List<Index> indices) const;
  NDArray operator[](const Index& index) const { return get(std::span(&index, 1)); }
  /// Does `a[indices] = values`, converted as by assign(), and returns this array. At a repeated index the last stays.
  const NDArray& put(List<Index> indices, const NDArray& values) const;
  /// Does `a[indices] += values`, once for each time that an index occurs, as NumPy's `add.at` does.
  const NDArray& addAt(List<Index> indices, const NDArray& values) const;

  /// A range-based `for` visits a view of each slice along the first axis. end() throws for a 0-d array.
  class Iterator;
  Iterator begin() const;
  Iterator end() const;

  // Views

  /// Returns a view by NumPy's basic indexing: `a.slice({1, Slice{0, 4, 2}})` is `a[1, 0:4:2]`. Throws for a position
  /// out of range, a step of 0, too many indices, or one that is an array.
  NDArray slice(List<Index> indices) const;
  /// Returns a view with the axes in this order. Throws unless each axis is named once.
  NDArray permute(List<int64_t> axes) const;
  /// Returns a view with the axes reversed.
  NDArray transpose() const;
  /// Returns the elements in C order under a new shape, of which one extent may be -1. It is a view where the strides
  /// allow one, and otherwise a copy. Throws BAD_SHAPE if the number of elements would change.
  NDArray reshape(const Shape& extents) const;
  /// Returns a view of this shape, which is read-only if it repeats elements. Throws BAD_SHAPE if the array does not
  /// broadcast to it.
  NDArray broadcastTo(const Shape& extents) const;
  /// Returns a view that cannot be written through.
  NDArray asReadOnly() const;
  /// Returns any other view of the same buffer and dtype; `offset` counts from the buffer's start. Throws if the dtype
  /// differs or an element would lie outside the buffer.
  NDArray view(ShapeInfo shapeInfo, int64_t offset) const;

  // Calls of ops. They throw as typed calls do: see ops/Out.h.

  /// Returns a copy in this array's memory order, or in order 'c' or 'f'.
  NDArray dup() const;
  NDArray dup(char order) const;
  /// Returns a copy in another dtype, with each element converted as convert() does.
  NDArray cast(DataType type) const;
  /// Writes `source`, broadcast and converted, into this array, and returns this array. Throws if a value does not fit
  /// in an integer dtype.
  const NDArray& assign(const NDArray& source) const;
  /// Each computes in place, and returns this array. It throws if the result has another shape or a higher kind of
  /// dtype.
  const NDArray& operator+=(const NDArray& other) const;
  const NDArray& operator-=(const NDArray& other) const;
  const NDArray& operator*=(const NDArray& other) const;
  const NDArray& operator/=(const NDArray& other) const;
  const NDArray& operator%=(const NDArray& other) const;
  const NDArray& operator&=(const NDArray& other) const;
  const NDArray& operator|=(const NDArray& other) const;
  const NDArray& operator^=(const NDArray& other) const;

  /// Returns whether the shapes and dtypes are the same, and the elements equal. As in libnd4j, floats may differ by
  /// `tolerance`, or by that fraction of the larger. A NaN equals nothing.
  bool equalsTo(const NDArray& other, double tolerance = 1e-5) const;

  /// Each returns what the op of its name does, so that calls can be chained: `(x - x.mean({0})).square().sum()`.
  NDArray abs() const;
  NDArray sqrt() const;
  NDArray square() const;
  NDArray exp() const;
  NDArray log() const;
  NDArray tanh() const;
  NDArray pow(const NDArray& exponent) const;
  NDArray clip(const NDArray& low, const NDArray& high) const;
  NDArray matmul(const NDArray& other) const;
  NDArray dot(const NDArray& other) const;
  NDArray cumsum(std::optional<int64_t> axis = {}) const;
  NDArray argsort(int64_t axis = -1) const;
  NDArray squeeze(List<int64_t> axes = {}) const;
  NDArray swapaxes(int64_t first, int64_t second) const;
  /// The reductions are over the axes, or without any, over all.
  NDArray sum(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray prod(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray mean(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray var(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray std(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray max(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray min(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray argmax(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray argmin(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray all(List<int64_t> axes = {}, bool keepDims = false) const;
  NDArray any(List<int64_t> axes = {}, bool keepDims = false) const;

  // Raw memory. Put code that uses it between the prepare and register calls for the host or the device.

  /// Returns the address of element [0,...,0] of the host copy. Between this thread's preparePrimaryUse and
  /// registerPrimaryUse, or in an op's helper, it is valid until that use ends. Elsewhere it stays valid, so the buffer
  /// is exposed from then on.
  void* buffer() const;
  /// Returns buffer() as a T*. Throws BAD_DATA_TYPE if the array holds another type.
  template <Element T>
  T* bufferAsT() const {
    requireType(dataTypeOf<T>);
    return static_cast<T*>(buffer());
  }
  /// Returns the address of element [0,...,0] on the current context's device. Throws unless the array was prepared
  /// there.
  void* specialBuffer() const;
  /// Returns a copy of shapeInfo() on that device, valid until the work queued before registerSpecialUse is done.
  const int64_t* specialShapeInfo() const;

  /// Brings the host copies of the arrays up to date. Null entries are skipped. Throws if an array in `writes` is
  /// read-only.
  static void preparePrimaryUse(List<const NDArray*> writes, List<const NDArray*> reads);
  /// Records that the host copies of `writes` are now the only current ones.
  static void registerPrimaryUse(List<const NDArray*> writes, List<const NDArray*> reads);
  /// The same pair for a kernel on the current context's stream. Neither waits for the device.
  static void prepareSpecialUse(List<const NDArray*> writes, List<const NDArray*> reads);
  static void registerSpecialUse(List<const NDArray*> writes, List<const NDArray*> reads);

 private:
  friend class NDArrayFactory;

  static NDArray weakScalar(DataType type, const void* value);
  // The memory of a new array, which no device has seen.
  void* newMemory() const;
  void requireType(DataType type) const;
  void requireDense(bool forWriting) const;
  NDArray elementAt(List<int64_t> indices) const;
  int64_t offsetOf(List<int64_t> indices) const;
  void readElement(List<int64_t> indices, DataType type, void* value) const;
  void writeElement(List<int64_t> indices, DataType type, const void* value) const;
  NDArray denseAs(DataType type) const;

  std::shared_ptr<DataBuffer> buffer_;
  int64_t offset_ = 0;
  ShapeInfo info_;
  bool readOnly_ = false;
  bool weak_ = false;
};

class NDArray::Iterator {
 public:
  using value_type = NDArray;
  using difference_type = int64_t;

  Iterator() = default;
  Iterator(const NDArray& array, int64_t position) : array_(&array), position_(position) {}

  NDArray operator*() const { return array_->slice({position_}); }
  Iterator& operator++() { return ++position_, *this; }
  Iterator operator++(int) { return {*array_, position_++}; }
  bool operator==(const Iterator& other) const = default;

 private:
  const NDArray* array_ = nullptr;
  int64_t position_ = 0;
};

inline NDArray::Iterator NDArray::begin() const { return {*this, 0}; }
inline NDArray::Iterator NDArray::end() const { return {*this, sizeAt(0)}; }

/// Each works element by element as NumPy's operator does, returns a new array, and throws as the typed call of the
/// same operation does. So `%` has the divisor's sign, and a comparison returns bools.
TND_API NDArray operator+(const NDArray& x, const NDArray& y);
TND_API NDArray operator-(const NDArray& x, const NDArray& y);
TND_API NDArray operator*(const NDArray& x, const NDArray& y);
TND_API NDArray operator/(const NDArray& x, const NDArray& y);
TND_API NDArray operator%(const NDArray& x, const NDArray& y);
TND_API NDArray operator==(const NDArray& x, const NDArray& y);
TND_API NDArray operator!=(const NDArray& x, const NDArray& y);
TND_API NDArray operator<(const NDArray& x, const NDArray& y);
TND_API NDArray operator<=(const NDArray& x, const NDArray& y);
TND_API NDArray operator>(const NDArray& x, const NDArray& y);
TND_API NDArray operator>=(const NDArray& x, const NDArray& y);
TND_API NDArray operator&(const NDArray& x, const NDArray& y);
TND_API NDArray operator|(const NDArray& x, const NDArray& y);
TND_API NDArray operator^(const NDArray& x, const NDArray& y);
TND_API NDArray operator-(const NDArray& x);
TND_API NDArray operator~(const NDArray& x);
TND_API NDArray operator!(const NDArray& x);
namespace detail {
TND_API NDArray logical(const NDArray& x, const NDArray& y, bool needsBoth);
}
/// These take two arrays and no plain bool, so `!x.isEmpty() && x.max() > 0` still stops at the first.
template <std::same_as<NDArray> Array>
NDArray operator&&(const Array& x, const Array& y) {
  return detail::logical(x, y, true);
}
template <std::same_as<NDArray> Array>
NDArray operator||(const Array& x, const Array& y) {
  return detail::logical(x, y, false);
}
/// Writes toString(), and returns the stream.
TND_API std::ostream& operator<<(std::ostream& stream, const NDArray& array);

}  // namespace tandem
