#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "Out.h"

namespace tandem::detail {
TND_API NDArray range(List<double> reals, List<int64_t> integers, DataType type, ops::Out out);
}

namespace tandem::ops {

/// `num` powers of `base`, with exponents evenly spaced from `start` to `stop`. The dtype is a float, int32 or int64;
/// integers are truncated last, and one that does not fit is an error.
TND_API NDArray logspace(double start, double stop, int64_t num, double base = 10, DataType type = DataType::FLOAT32);
/// The dtype is out's.
TND_API void logspace(double start, double stop, int64_t num, double base, const NDArray& out);

TND_API NDArray lin_space(const NDArray& start, const NDArray& stop, int64_t num, DataType type = DataType::FLOAT32,
                          bool endpoint = true, Out out = {});

/// start, start + step and so on, short of `limit`. Integers are exact and give int64; with any float it is float32.
template <Element Start, Element Limit, Element Step = int>
NDArray range(Start start, Limit limit, Step step = 1, std::optional<DataType> type = {}, Out out = {}) {
  if constexpr (std::is_integral_v<decltype(start + limit + step)>) {
    // e() refuses an unsigned number that is too large.
    return detail::range({}, {NDArray(start).e<int64_t>(), NDArray(limit).e<int64_t>(), NDArray(step).e<int64_t>()},
                         type.value_or(DataType::INT64), out);
  } else {
    return detail::range({convert<double>(start), convert<double>(limit), convert<double>(step)}, {},
                         type.value_or(DataType::FLOAT32), out);
  }
}
TND_API NDArray range(int64_t limit);

/// Without a dtype, these take the value's or x's.
TND_API NDArray fill(const Shape& extents, const NDArray& value, std::optional<DataType> type = {}, Out out = {});
TND_API NDArray zeros_as(const NDArray& x, std::optional<DataType> type = {}, Out out = {});
TND_API NDArray ones_as(const NDArray& x, std::optional<DataType> type = {}, Out out = {});

/// `k` counts diagonals above the main one.
TND_API NDArray eye(int64_t rows, std::optional<int64_t> columns = {}, int64_t k = 0, DataType type = DataType::FLOAT32,
                    Out out = {});
TND_API NDArray tril(const NDArray& x, int64_t k = 0, Out out = {});
TND_API NDArray triu(const NDArray& x, int64_t k = 0, Out out = {});

/// `cartesian` is NumPy's 'xy' indexing.
TND_API std::vector<NDArray> meshgrid(List<NDArray> vectors, bool cartesian = true);
TND_API NDArray onehot(const NDArray& indices, int64_t depth, int64_t axis = -1, double on = 1, double off = 0,
                       DataType type = DataType::FLOAT32, Out out = {});

}  // namespace tandem::ops
