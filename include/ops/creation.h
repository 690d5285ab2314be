#pragma once

#include <cstdint>

#include "../array/NDArray.h"

namespace tandem::ops {

/// `num` powers of `base`, with exponents evenly spaced from `start` to `stop`. The dtype is a float, int32 or int64;
/// integers are truncated last, and one that does not fit is an error.
TND_API NDArray logspace(double start, double stop, int64_t num, double base = 10, DataType type = DataType::FLOAT32);
/// The dtype is out's.
TND_API void logspace(double start, double stop, int64_t num, double base, const NDArray& out);

}  // namespace tandem::ops
