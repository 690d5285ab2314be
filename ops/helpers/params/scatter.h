#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

#include "ops/helpers/params/index.h"

namespace tandem::internal {

/// Combines updates[i, j, k] into target[i, indices[j], k], for each j in turn.
struct ScatterParams {
  enum Mode : uint8_t { REPLACE, ADD, MAX };

  Mode mode;
  /// The updates' dtype, which is arithmetic. The target has the same, or with `widens` float64 for float32.
  DataType type;
  bool widens;
  std::byte* target;
  Strides targetStrides;
  /// That of the target's indexed axis.
  int64_t extent;
  const int64_t* indices;
  const std::byte* updates;
  Strides updateStrides;
  /// The updates' extents.
  IndexGrid grid;
};

}  // namespace tandem::internal
