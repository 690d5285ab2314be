#pragma once

#include "ops/helpers/cpu/loops/Block.h"
#include "ops/helpers/params/sort.h"

namespace tandem::internal {

__extension__ using Uint128 = unsigned __int128;

/// They are selected by a member of TND_WIDE_BITS_TYPES, and by the size of a key: 1 or 2 elements, or 16 bytes.
struct SortKernels {
  using Select = SortKernels (*)(DataType, int keyBytes);

  /// The unsigned keys of `count` elements of a row.
  void (*makeKeys)(const SortParams&, int64_t row, int64_t first, int64_t count, void* keys);
  /// Writes the results that a row's sorted keys [begin, end) stand for.
  void (*write)(const SortParams&, int64_t row, const void* keys, int64_t begin, int64_t end);
  /// Sorts rows [begin, end), as many at once as a cache line has elements. It needs two lines for each of a row's.
  void (*shortRows)(const SortParams&, int64_t begin, int64_t end, std::byte* scratch);
};

}  // namespace tandem::internal
