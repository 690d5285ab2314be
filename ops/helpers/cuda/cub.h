// The back end's few calls of CUB. They queue work on the context's stream, and inputs and outputs must not overlap.
#pragma once

#include "array/cuda/runtime.h"

namespace tandem::internal::cuda {

/// Sorts each of `rows` dense rows of uint32_t or uint64_t keys, stably. The values move with them, unless they are
/// null. Only the bits from `lowBit` up to `highBit` need be compared, as the others change no order.
template <class Key>
void sortRows(const LaunchContext& context, const Key* keys, Key* sortedKeys, const int64_t* values,
              int64_t* sortedValues, int64_t rows, int64_t length, int lowBit, int highBit);

void inclusiveSum(const LaunchContext& context, const uint64_t* from, uint64_t* to, int64_t length);

}  // namespace tandem::internal::cuda
