#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// A stable sort of each of some dense rows of 32-bit or 64-bit elements, or on a device of 16-bit floats. The first
/// `kept` are written.
struct SortParams {
  DataType type;
  bool descending;
  const std::byte* from;
  /// Either may be null.
  std::byte* values;
  int64_t* indices;
  int64_t rows;
  int64_t length;
  int64_t kept;
  /// If the span is not 0, the elements are int32, private to the call, and from `least` to below least + span.
  int32_t least = 0;
  int32_t span = 0;
};

}  // namespace tandem::internal
