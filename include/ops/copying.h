#pragma once

#include "../array/NDArray.h"

namespace tandem::ops {

/// x in another dtype. Floats round once and integers wrap; a float saturates as an integer, and NaN gives 0.
TND_API NDArray cast(const NDArray& x, DataType type);
TND_API void cast(const NDArray& x, DataType type, const NDArray& out);

/// y, broadcast to x's shape and cast to its dtype. NDArray::assign passes x as `out`.
TND_API NDArray assign(const NDArray& x, const NDArray& y);
TND_API void assign(const NDArray& x, const NDArray& y, const NDArray& out);

}  // namespace tandem::ops
