#pragma once

#include "ops/helpers/cpu/loops/Block.h"
#include "ops/helpers/params/scan.h"

namespace tandem::internal {

/// A carry is a state for each of the `inner` lines, in two planes of 8-byte slots.
/// They are selected by a member of TND_ACCUMULATED_TYPES.
struct ScanKernels {
  using Select = ScanKernels (*)(DataType, ScanOp);

  static constexpr int64_t kMaxInner = 512;

  /// Writes only the carry that follows the lines.
  void (*total)(const ScanParams&, std::byte* carry);
  /// Starts from the carry, unless it is null, and spoils it.
  void (*scan)(const ScanParams&, std::byte* carry);
  void (*merge)(std::byte* carry, std::byte* earlier, int64_t inner);
};

}  // namespace tandem::internal
