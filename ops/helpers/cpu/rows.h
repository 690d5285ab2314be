#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// A normalisation of dense rows of float32 or float64, which the CPU does a row at a time.
struct RowJob {
  enum Kind : uint8_t { SOFTMAX, LOG_SOFTMAX, LAYER_NORM };

  /// A shorter row is mostly overhead, and a longer one does not stay in the cache.
  static bool suits(int64_t length) { return length >= 16 && length <= 1 << 17; }

  Kind kind;
  const std::byte* from;
  std::byte* to;
  int64_t length;
  /// For LAYER_NORM, a row each.
  const std::byte* gain = nullptr;
  const std::byte* bias = nullptr;
  double epsilon = 0;

  /// Set for the kernel: room for a row in whole cache lines, and whether to write past the cache.
  std::byte* work = nullptr;
  bool stream = false;
};

void normalizeRows(const RowJob& job, DataType type, int64_t rows);

}  // namespace tandem::internal
