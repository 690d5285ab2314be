#pragma once

#include <cstdint>
#include <optional>

#include "Out.h"

namespace tandem::ops {

/// With no axis they run through all of x in C order, and keep its shape.
TND_API NDArray cumsum(const NDArray& x, std::optional<int64_t> axis = {}, bool exclusive = false, bool reverse = false,
                       Out out = {});
TND_API NDArray cumprod(const NDArray& x, std::optional<int64_t> axis = {}, bool exclusive = false,
                        bool reverse = false, Out out = {});

TND_API NDArray diff(const NDArray& x, int64_t n = 1, int64_t axis = -1, Out out = {});

}  // namespace tandem::ops
