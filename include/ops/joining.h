// Joining and padding. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns the arrays, one after the other along the axis. It takes complex numbers.
TND_API NDArray concat(List<NDArray> arrays, int64_t axis = 0, Out out = {});

/// Returns the arrays, side by side: along axis 1, or for vectors along axis 0. It takes complex numbers.
TND_API NDArray hstack(List<NDArray> arrays, Out out = {});

/// Returns x with margins, of one width before each axis and one after it. They hold the value, which is 0 by default.
/// In mode 'reflect' they hold x's mirror image without its edge, and in mode 'symmetric' with it. Mode 'edge' repeats
/// the edge, and 'wrap' all of x. It takes complex numbers.
TND_API NDArray pad(const NDArray& x, List<int64_t> widths, const std::string& mode = "constant",
    const std::optional<NDArray>& value = {}, Out out = {});

/// Returns x with each slice along the axis repeated. Without an axis, each element is, and the result is a vector.
/// There is one count, or one for each. Throws if one is negative. It takes complex numbers. Throws unless counts holds
/// integers.
TND_API NDArray repeat(const NDArray& x, const NDArray& counts, std::optional<int64_t> axis = {}, Out out = {});

/// Returns the arrays, which have one shape, along a new axis. It takes complex numbers.
TND_API NDArray stack(List<NDArray> arrays, int64_t axis = 0, Out out = {});

/// Returns the array of copies of x, with `counts` of them along each of the last axes. It takes complex numbers.
TND_API NDArray tile(const NDArray& x, List<int64_t> counts = {}, Out out = {});

/// Returns the arrays, one below the other. A vector is a row. It takes complex numbers.
TND_API NDArray vstack(List<NDArray> arrays, Out out = {});

}  // namespace tandem::ops
