// The steps of attention between its products. They work on a *strip*: a row for each key, and a column for each of a
// few queries. A query is then a lane, and no sum crosses a vector.
#pragma once

#include "blas/cpu/kernels.h"

namespace tandem::internal {

/// The columns of a strip, which is dense.
inline constexpr int64_t kStripCols = 64;

struct Strip {
  std::byte* data;
  int64_t rows;
  /// Those in use: a multiple of AttentionKernels::cols.
  int64_t cols;
};

/// They are selected by a member of TND_COMPUTE_FLOAT_TYPES.
struct AttentionKernels {
  using Select = AttentionKernels (*)(DataType);

  int cols;
  /// Adds a mask to scores, or with `isOfBools` makes them -inf where it is 0.
  void (*mask)(const Strip& scores, const std::byte* mask, bool isOfBools);
  /// One step of a running softmax. `state` is two rows: each query's greatest score so far, and its sum of weights.
  /// Scores become weights relative to the new greatest, and the sums of the earlier weights' products are rescaled.
  void (*weigh)(const Strip& scores, std::byte* state, const Strip& sums);
  /// Divides each column by its sum of weights, unless that is 0.
  void (*normalize)(const Strip& sums, const std::byte* state);
  /// Turns the gradient of normalised weights into that of the scores.
  void (*backward)(const Strip& weights, std::byte* gradients);
};

}  // namespace tandem::internal
