#pragma once

#include <tandem/array/List.h>

#include <cstddef>
#include <cstdint>

namespace tandem::internal {

/// Fills each row of a dense matrix of bytes with that row of each part in turn. Only a device has this kernel.
struct JoinParams {
  /// A dense matrix, of less than 2 GiB.
  struct Part {
    const std::byte* data;
    int64_t rowBytes;
  };

  List<Part> parts;
  std::byte* to;
  int64_t rows;
  int64_t rowBytes;
};

}  // namespace tandem::internal
