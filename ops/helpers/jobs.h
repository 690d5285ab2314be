// What the loops of Helpers are given, beside plans. Pointers are to the memory of the context's side, and strides
// count elements.
#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

enum class Fold : uint8_t {
  MAX,
  MIN,
  ARGMAX,
  ARGMIN,
  REACH,
  ANY,
  ALL,
  COUNT,
  PRODUCT,
  MEAN,
  NORM1,
  NORM2,
  VARIANCE,
  LOGSUMEXP
};

/// Inclusive running sums or products of float32, float64 or 64-bit integers, or on a device of 16-bit floats.
/// `inner` neighbouring lines advance together.
struct Scan {
  DataType type;
  bool product;
  const std::byte* from;
  std::byte* to;
  int64_t outer;
  int64_t length;
  int64_t inner;
  int64_t outerStride;
  /// `inner`, or to scan backwards its negative.
  int64_t step;
  /// For the CPU's kernels: write past the cache.
  bool stream = false;
};

/// A normalisation of dense rows, or its gradient. They are float32 or float64, and on a device may have 16 bits.
struct Rows {
  enum Kind : uint8_t { SOFTMAX, LOG_SOFTMAX, LAYER_NORM };

  Kind kind;
  /// Then `to` takes the gradient of the input. `from` is that input for LAYER_NORM, and otherwise the result.
  bool isGradient;
  int64_t rows;
  int64_t length;
  double epsilon = 0;
  DataType type = DataType::FLOAT32;
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  const std::byte* dOut = nullptr;
  /// For LAYER_NORM, a row each. Its gradient has no bias.
  const std::byte* gain = nullptr;
  const std::byte* bias = nullptr;
  /// Unless it is null, [parts, 2, length]: the gradients of the gain and of the bias, over each part of the rows.
  double* parameterSums = nullptr;
  int64_t parts = 0;
};

/// A stable sort of each of some dense rows of 32-bit or 64-bit elements, or on a device of 16-bit floats. The first
/// `kept` are written.
struct Sort {
  DataType type;
  bool descending;
  const std::byte* from;
  /// Either may be null.
  std::byte* values;
  int64_t* indices;
  int64_t rows;
  int64_t length;
  int64_t kept;
};

/// Combines row i of the updates into row indices[i] of a dense target, for each i in turn.
struct Scatter {
  enum Mode : uint8_t { REPLACE, ADD, MAX };

  Mode mode;
  /// The updates' dtype, which is arithmetic. The target has the same, or with `widens` float64 for float32.
  DataType type;
  bool widens;
  std::byte* target;
  const int64_t* indices;
  const std::byte* updates;
  int64_t count;
  int64_t rows;
  int64_t inner;
  int64_t rowStride;
  int64_t colStride;
};

/// The coordinates that a task runs at.
struct TaskGrid {
  int64_t i = 1;
  int64_t j = 1;
  int64_t k = 1;

  int64_t length() const { return i * j * k; }
};

/// The position that an index names on an axis. Indices are checked before they are used, but another thread may change
/// them after that, so this keeps any value on the axis.
TND_INLINE int64_t positionOf(int64_t index, int64_t extent) {
  const auto position = static_cast<uint64_t>(index < 0 ? index + extent : index);
  return position < static_cast<uint64_t>(extent) ? static_cast<int64_t>(position) : extent - 1;
}

}  // namespace tandem::internal
