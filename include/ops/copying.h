// Copies. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns y, broadcast to x's shape and in its dtype. A fraction is dropped. Throws if a value is out of an integer
/// dtype's range. It takes complex numbers.
TND_API NDArray assign(const NDArray& x, const NDArray& y, Out out = {});

/// Returns x in another dtype. Floats round once and integers wrap. A float saturates as an integer, and NaN becomes 0.
/// Throws if complex numbers would become real ones. It takes complex numbers.
TND_API NDArray cast(const NDArray& x, DataType dtype, Out out = {});

}  // namespace tandem::ops
