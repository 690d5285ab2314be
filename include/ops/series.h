// Series. Out.h says what all typed calls have in common.
// `./dev generate` writes this file from the declarations in ops/declarable/.
// clang-format off
#pragma once

#include "Out.h"

namespace tandem::ops {

/// Returns num evenly spaced values from start to stop, which is left out unless endpoint is set. Both ends are exact,
/// and integers are floored. Throws if an end is not finite, or does not fit in the dtype. It takes complex numbers.
TND_API NDArray lin_space(const NDArray& start, const NDArray& stop, int64_t num, DataType dtype = DataType::FLOAT32,
    bool endpoint = true, Out out = {});

}  // namespace tandem::ops
