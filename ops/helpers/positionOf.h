#pragma once

#include <tandem/array/platform.h>

#include <cstdint>

namespace tandem::internal {

/// Returns the position that an index names on an axis. Indices are checked before they are used, but another thread
/// may change them after that, so this keeps any value on the axis.
TND_INLINE int64_t positionOf(int64_t index, int64_t extent) {
  const auto position = static_cast<uint64_t>(index < 0 ? index + extent : index);
  return position < static_cast<uint64_t>(extent) ? static_cast<int64_t>(position) : extent - 1;
}

}  // namespace tandem::internal
