#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "Out.h"

namespace tandem::ops {

TND_API NDArray concat(List<NDArray> arrays, int64_t axis = 0, Out out = {});
TND_API NDArray stack(List<NDArray> arrays, int64_t axis = 0, Out out = {});
TND_API NDArray tile(const NDArray& x, List<int64_t> counts, Out out = {});
/// With no axis, these two take all of x's elements in C order.
TND_API NDArray repeat(const NDArray& x, const NDArray& counts, std::optional<int64_t> axis = {}, Out out = {});
TND_API NDArray roll(const NDArray& x, int64_t shift, std::optional<int64_t> axis = {}, Out out = {});
/// There is a width before and one after each axis. The mode is "constant", "reflect" or "symmetric".
TND_API NDArray pad(const NDArray& x, List<int64_t> widths, const std::string& mode = "constant",
                    const NDArray& value = 0, Out out = {});

}  // namespace tandem::ops
