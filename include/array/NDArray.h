#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <memory>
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
#include "ShapeInfo.h"
#include "shape.h"

namespace tandem {

/// An N-dimensional array: a shared DataBuffer, an element offset and a shapeInfo. Copies and views share the buffer,
/// so `const` protects the handle and not the elements; dup() copies the data.
class TND_API NDArray {
 public:
  /// An empty float32 array of shape [0]. An array that was moved from is one too.
  NDArray() noexcept;
  /// A view of `buffer` whose element [0,...,0] is `offset` elements in. Every element must lie inside the buffer.
  NDArray(std::shared_ptr<DataBuffer> buffer, ShapeInfo shapeInfo, int64_t offset = 0);
  /// A weak scalar: like a literal in NumPy, it takes the dtype of the arrays that it is combined with.
  template <class T>
    requires Element<T> && std::is_arithmetic_v<T>
  NDArray(T value) : NDArray(weakScalar(dataTypeOf<T>, &value)) {}

  NDArray(const NDArray&) = default;
  NDArray(NDArray&& other) noexcept;
  // Only variables can be rebound: `a.slice(...) = b` would write nothing. Use assign().
  NDArray& operator=(const NDArray&) & = default;
  NDArray& operator=(NDArray&& other) & noexcept;
  ~NDArray() = default;

  // Description

  const int64_t* shapeInfo() const { return info_.words(); }
  const ShapeInfo& info() const { return info_; }
  int rankOf() const { return info_.rank(); }
  int64_t lengthOf() const { return info_.length(); }
  Shape shape() const { return info_.extents(); }
  Shape strides() const { return info_.strides(); }
  int64_t sizeAt(int64_t axis) const { return info_.extents()[shape::normalizeAxis(axis, rankOf())]; }
  int64_t strideAt(int64_t axis) const { return info_.strides()[shape::normalizeAxis(axis, rankOf())]; }
  DataType dataType() const { return info_.dataType(); }
  char ordering() const { return shape::order(shapeInfo()); }
  bool isEmpty() const { return lengthOf() == 0; }
  /// Whether the elements are dense in order 'c' or 'f'.
  bool isContiguous(char order = 'c') const;
  bool isReadOnly() const { return readOnly_; }
  /// A scalar stops being weak when it is written.
  bool isWeakScalar() const { return weak_ && buffer_->writeCount() == 0; }
  const std::shared_ptr<DataBuffer>& dataBuffer() const { return buffer_; }
  int64_t offset() const { return offset_; }

  // Elements. One index counts elements in C order, and several are coordinates. Negative ones count from the end.

  /// Reads an element as a T. With no index, the array must have exactly one element.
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

  /// Writes an element: `a.p(row, column, value)`, or `a.p(indices, value)`.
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

  /// All the elements in C order, converted to T.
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

  /// The text that NumPy's `print` gives.
  std::string toString() const;

  // Views

  /// NumPy's basic indexing: `a.slice({1, Slice{0, 4, 2}})` is `a[1, 0:4:2]`.
  NDArray slice(List<Index> indices) const;
  NDArray permute(List<int64_t> axes) const;
  /// Reverses the axes.
  NDArray transpose() const;
  /// The elements in C order under a new shape, of which one extent may be -1. It is a view where the strides allow
  /// one, and otherwise a copy.
  NDArray reshape(const Shape& extents) const;
  /// The view is read-only if it repeats elements.
  NDArray broadcastTo(const Shape& extents) const;
  NDArray asReadOnly() const;
  /// Any other view of the same buffer and dtype; `offset` counts from the buffer's start. All views are made here.
  NDArray view(ShapeInfo shapeInfo, int64_t offset) const;

  // Calls of ops

  /// A copy in this array's memory order, or in order 'c' or 'f'.
  NDArray dup() const;
  NDArray dup(char order) const;
  /// A copy in another dtype.
  NDArray cast(DataType type) const;
  /// Writes `source`, broadcast and converted, into this array's elements.
  const NDArray& assign(const NDArray& source) const;
  const NDArray& operator+=(const NDArray& other) const;
  const NDArray& operator-=(const NDArray& other) const;
  const NDArray& operator*=(const NDArray& other) const;
  const NDArray& operator/=(const NDArray& other) const;

  // Raw memory. Put code that uses it between the prepare and register calls of its side.

  /// Element [0,...,0] of the host copy. Between this thread's preparePrimaryUse and registerPrimaryUse, or in an op's
  /// helper, it is valid until that use ends. Elsewhere it stays valid, so the buffer is exposed from then on.
  void* buffer() const;
  /// buffer(), checked to hold T.
  template <Element T>
  T* bufferAsT() const {
    requireType(dataTypeOf<T>);
    return static_cast<T*>(buffer());
  }
  /// Element [0,...,0] of the copy on the current context's device, in a use that was prepared there.
  void* specialBuffer() const;
  /// shapeInfo() on the current context's device, valid until the work queued before registerSpecialUse is done.
  const int64_t* specialShapeInfo() const;

  /// Brings the host copies of the arrays up to date. Null entries are skipped.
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

TND_API NDArray operator+(const NDArray& x, const NDArray& y);
TND_API NDArray operator-(const NDArray& x, const NDArray& y);
TND_API NDArray operator*(const NDArray& x, const NDArray& y);
TND_API NDArray operator/(const NDArray& x, const NDArray& y);
TND_API NDArray operator-(const NDArray& x);
TND_API std::ostream& operator<<(std::ostream& stream, const NDArray& array);

}  // namespace tandem
