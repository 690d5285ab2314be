// What the helpers of a user's own op need, in host code and in CUDA kernels: the selectors, the index macros, the
// 16-bit types, loops, launches, and Tandem's formulas for float and double, such as math::exp and math::digamma. To
// get the library's own bits from those, give the file to tandem_add_kernels.
#pragma once

#include "../array/NDArray.h"
#include "../array/float16.h"
#include "../array/selectors.h"
#include "../array/shape.h"
#include "OpRegistry.h"
#include "formula.h"
#include "loops.h"
#include "plugin.h"

#ifdef __CUDACC__
#include "cuda.h"
#endif
