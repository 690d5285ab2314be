#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// Combines row i of the updates into row indices[i] of a dense target, for each i in turn. Strides count elements.
struct ScatterParams {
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

}  // namespace tandem::internal
