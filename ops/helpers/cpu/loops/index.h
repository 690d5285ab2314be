#pragma once

#include "ops/helpers/cpu/loops/Block.h"
#include "ops/helpers/params/index.h"

namespace tandem::internal {

/// The loop around an index kernel. It selects the element type itself, from the kernel's struct.
struct IndexLoop {
  using Select = IndexLoop (*)();

  /// Runs the points numbered [begin, end), with k fastest.
  void (*run)(const void* arguments, IndexGrid grid, int64_t begin, int64_t end);
  int cost;
};

}  // namespace tandem::internal
