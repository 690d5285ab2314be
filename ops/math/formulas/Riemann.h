#pragma once

#include "ops/math/InDouble.h"
#include "ops/math/riemannZeta.h"

namespace tandem::math {

// clang-format off
struct RiemannZeta : InDouble<RiemannZeta, 1, 128> { TND_WIDE(V x) { return riemannZeta<N>(x); } };
struct RiemannZetaBp : InDouble<RiemannZetaBp, 2, 256> { TND_WIDE(V x, V dOut) { return timesRiemannZetaSlope<N>(dOut, x); } };
// clang-format on

}  // namespace tandem::math
