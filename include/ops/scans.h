// Scans. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the greatest element so far along the axis, or NaN from the first NaN on. Without an axis it runs through
/// all of x in C order, and keeps its shape.
TND_API NDArray cummax(const NDArray& x, std::optional<int64_t> axis = {}, Out out = {});

/// Returns the least element so far along the axis, or NaN from the first NaN on. Without an axis it runs through all
/// of x in C order, and keeps its shape.
TND_API NDArray cummin(const NDArray& x, std::optional<int64_t> axis = {}, Out out = {});

/// Returns the running products along the axis. Without one they run through all of x in C order, and keep its shape.
/// Exclusive ones leave out each element itself. Bools and small integers widen to 64 bits. It takes complex numbers.
TND_API NDArray cumprod(const NDArray& x, std::optional<int64_t> axis = {}, bool exclusive = false,
    bool reverse = false, Out out = {});

/// Returns the running sums along the axis. Without one they run through all of x in C order, and keep its shape.
/// Exclusive ones leave out each element itself. Bools and small integers widen to 64 bits. It takes complex numbers.
TND_API NDArray cumsum(const NDArray& x, std::optional<int64_t> axis = {}, bool exclusive = false, bool reverse = false,
    Out out = {});

/// Returns the differences of neighbours along the axis, taken n times, after prepend and append have been joined to x.
/// For bools it is whether they differ. It takes complex numbers.
TND_API NDArray diff(const NDArray& x, int64_t n = 1, int64_t axis = -1, Out out = {});

}  // namespace tandem::ops
