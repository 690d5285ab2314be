#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>

#include "ops/math/logspace.h"

namespace tandem::internal {

/// Rounds the series to `type`, and writes it to a vector of `outType` with `stride` bytes between its elements.
struct LogspaceParams {
  math::Logspace series;
  DataType type;
  std::byte* out;
  DataType outType;
  int64_t stride;
};

}  // namespace tandem::internal
