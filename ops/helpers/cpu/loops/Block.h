#pragma once

#include <tandem/array/DataType.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

inline constexpr int kCacheLine = 64;

/// A rectangle of elements, with strides in bytes.
struct Block {
  std::byte* data;
  DataType type;
  int64_t rowStride;
  int64_t colStride;
};

TND_INLINE Block transposed(const Block& block) { return {block.data, block.type, block.colStride, block.rowStride}; }

struct BlockSize {
  int64_t rows;
  int64_t cols;

  friend bool operator==(const BlockSize&, const BlockSize&) = default;
};

/// Copies a block to another of the same dtype. It is selected by a member of TND_BITS_TYPES.
struct MoveKernel {
  using Select = MoveKernel (*)(DataType);

  void (*run)(const Block& to, const Block& from, BlockSize size);
};

/// Converts a contiguous run of elements. It is selected by the dtypes of the source and the target.
struct ConvertKernel {
  using Select = ConvertKernel (*)(DataType, DataType);

  void (*run)(std::byte* to, const std::byte* from, int64_t count, bool prefetch);
};

}  // namespace tandem::internal
