#pragma once

#include <cstdint>
#include <utility>

#include "Out.h"

/// In these NaN is above every number.
namespace tandem::ops {

TND_API NDArray sort(const NDArray& x, int64_t axis = -1, bool descending = false, Out out = {});
/// It is stable.
TND_API NDArray argsort(const NDArray& x, int64_t axis = -1, bool descending = false, Out out = {});
/// The values, best first, and their positions.
TND_API std::pair<NDArray, NDArray> top_k(const NDArray& x, int64_t k, int64_t axis = -1, bool largest = true,
                                          Out values = {}, Out indices = {});
TND_API NDArray searchsorted(const NDArray& sorted, const NDArray& values, bool right = false, Out out = {});
TND_API NDArray isin(const NDArray& x, const NDArray& values, bool invert = false, Out out = {});

struct Unique {
  NDArray values;   ///< In order.
  NDArray indices;  ///< Where each first occurs.
  NDArray inverse;  ///< For each element of x, its place among the values.
  NDArray counts;
};
TND_API Unique unique(const NDArray& x, bool equalNan = true);

}  // namespace tandem::ops
