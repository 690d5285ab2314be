// What the helpers of a user's own op need, in host code and in CUDA kernels: the selectors, the index macros, the
// 16-bit types, the stream (Context::launchContext), prepare and register (on NDArray), and Tandem's formulas for float
// and double: math::exp, log, lgamma, digamma, trigamma and polygamma. Nothing else in tandem::math is public. To get
// the library's own bits from them, compile with -ffp-contract=off, and with -fmad=false under nvcc.
#pragma once

#include "../array/NDArray.h"
#include "../array/float16.h"
#include "../array/selectors.h"
#include "../array/shape.h"
#include "OpRegistry.h"
#include "math/lgamma.h"
#include "math/polygamma.h"
#include "plugin.h"
