#pragma once

#include "ops/helpers/cpu/loops/Block.h"

namespace tandem::internal {

/// Contiguous operands, as a whole number of a kernel's chunks.
struct Run {
  static constexpr int kMaxInputs = 4;
  static constexpr int kMaxOutputs = 3;
  static constexpr int kMaxChunkBytes = 256;

  const std::byte* in[kMaxInputs];
  /// The bytes of a chunk, or 0 for an input that repeats its one chunk.
  int64_t step[kMaxInputs];
  std::byte* out[kMaxOutputs];
  int64_t chunks;
  /// The run is repeated for this many rows, which are so many bytes apart in the inputs and then in the outputs.
  int64_t rows = 1;
  int64_t rowStride[kMaxInputs + kMaxOutputs];
  /// Write past the cache. The outputs are then aligned to a cache line.
  bool stream;
};

/// The loop around a formula. It is selected by a member of TND_COMPUTE_TYPES, and `run` is null if the formula lacks
/// it.
struct MapKernel {
  using Select = MapKernel (*)(DataType);

  void (*run)(const Run&);
  int inputs;
  int outputs;
  int elementBytes;
  int chunkBytes;  ///< A power of two.
  int cost;
};

}  // namespace tandem::internal
